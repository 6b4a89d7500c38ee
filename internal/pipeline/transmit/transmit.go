// Package transmit gathers an account's payments into remessas, and hands each over to its bank at most once.
package transmit

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

const (
	findAccountsEvery = 500 * time.Millisecond
	serveEvery        = 200 * time.Millisecond
	// gatherFor is the longest that a payment waits for others that are still on the queue, so that they share a file.
	gatherFor = time.Minute
)

// A Transmitter makes and hands over files. Any number of them may share a journal: every step is a
// compare-and-set there, or a rename that only one can win.
type Transmitter struct {
	Journal *journal.Journal
	Folders Folders
	// Hours are the daemon's, and may be nil.
	Hours     *account.Hours
	Sandbox   bool
	WithLease loop.WithLease
	Now       func() time.Time
	Log       *slog.Logger

	// making has a *sync.Mutex for each account, so that this process does not write two files that only one NSA is there for.
	making sync.Map
}

// Run serves the accounts whose channel is a folder until ctx ends. Each has a loop of its own, so that one bank's trouble delays no other.
func (t *Transmitter) Run(ctx context.Context) {
	var loops sync.WaitGroup
	defer loops.Wait()
	served := map[account.Name]bool{}
	loop.Loop{Name: "list the bank accounts", Every: findAccountsEvery, Log: t.Log}.Run(ctx, func(ctx context.Context) error {
		all, err := t.Journal.BankAccounts(ctx)
		for _, a := range all {
			if a.Channel == account.Folder && !served[a.Name] {
				served[a.Name] = true
				own := &accountLoop{Transmitter: t, name: a.Name}
				loops.Go(func() {
					loop.Loop{Name: "send an account's files", Every: serveEvery, Log: t.Log.With("account", a.Name)}.Run(ctx, own.step)
				})
			}
		}
		return err
	})
}

type accountLoop struct {
	*Transmitter
	name account.Name
	// gatheringSince is when payments were first seen waiting for the next file.
	gatheringSince time.Time
}

func (l *accountLoop) step(ctx context.Context) error {
	a, err := l.Journal.BankAccount(ctx, l.name)
	if err != nil || a.Channel != account.Folder {
		return err
	}
	// A node that cannot hand a file over does not make one either, so the payments can still be cancelled.
	root, err := l.Folders.Open(ctx, a.Name)
	if err != nil {
		return err
	}
	defer root.Close()
	due, err := l.isFileDue(ctx, a)
	if err != nil {
		return err
	}
	waiting, err := l.Journal.WaitingFiles(ctx, a.Name)
	if err != nil || !due && len(waiting) == 0 {
		return err
	}
	err = l.WithLease(ctx, "transmit "+string(a.Name), func(ctx context.Context) error {
		if err := l.handOverAll(ctx, root, a.Name); err != nil || !due {
			return err
		}
		// A pending payment that no worker has marked is on the queue, or rests since its file was voided.
		marked := func(e *payment.Entry) bool { return e.AwaitsFile || e.State == payment.Scheduled }
		_, err := l.makeAll(ctx, a.Name, l.Through(a), marked, payment.Cause{Actor: payment.ActorSystem})
		l.gatheringSince = time.Time{}
		return errors.Join(err, l.handOverAll(ctx, root, a.Name))
	})
	if errors.Is(err, payment.ErrFilesPaused) {
		return nil
	}
	return err
}

func (l *accountLoop) isFileDue(ctx context.Context, a *account.Saved) (bool, error) {
	ready, err := l.Journal.AnyAwaitsFile(ctx, a.Name, l.Through(a))
	if err != nil || !ready {
		l.gatheringSince = time.Time{}
		return false, err
	}
	if paused, err := l.isPaused(ctx, a); err != nil || paused {
		return false, err
	}
	if l.gatheringSince.IsZero() {
		l.gatheringSince = time.Now()
	}
	more, err := l.Journal.AnyOnTheQueue(ctx, a.Name, l.Now())
	return !more || time.Since(l.gatheringSince) > gatherFor, err
}

// isPaused only saves work. The transactions that make a file and hand it over check for themselves.
func (t *Transmitter) isPaused(ctx context.Context, a *account.Saved) (bool, error) {
	controls, err := t.Journal.Controls(ctx)
	if err != nil {
		return false, err
	}
	payers, err := t.Journal.PayerControls(ctx)
	return a.Paused || a.Restoring() || controls.Paused || payers[a.Payer].Stopped, err
}

// Through is the last date of the payments that go in an account's files today, unless a person names another.
func (t *Transmitter) Through(a *account.Saved) splitter.Date {
	return a.Through(t.Hours, t.Now())
}
