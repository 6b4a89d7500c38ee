// Package retention removes what is no longer needed: personal data past its
// time, and what crashes have left lying about.
package retention

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/kit/loop"
)

// leftoverAge is far longer than any file takes to be written and then referred to.
const leftoverAge = time.Hour

// requestLife is how long an action that is sent again gets its first result.
const requestLife = 24 * time.Hour

// Journal is the journal, as the keeper uses them.
type Journal interface {
	DropLooseBlobs(ctx context.Context, before time.Time) error
	DropRequests(ctx context.Context, before time.Time) error
	Purge(ctx context.Context, before time.Time) (int, error)
}

// DeadLetters is the dead-letter queue.
type DeadLetters interface {
	DropDeadLetters(ctx context.Context, before time.Time, seen func(broker.Message)) error
}

// A Cleaner tidies up at start and then every hour.
type Cleaner struct {
	Journal Journal
	Queue   DeadLetters
	// DropRejected and SweepOutbox are nil in a process with no such folder.
	DropRejected, SweepOutbox func(before time.Time) error
	// Days is how long personal data is kept. Zero is for ever.
	Days      int
	WithLease loop.WithLease
	Now       func() time.Time
	Log       *slog.Logger
}

// Run tidies until ctx ends.
func (k *Cleaner) Run(ctx context.Context) {
	loop.Loop{Name: "apply retention", Every: time.Hour, Log: k.Log}.Run(ctx, k.clean)
}

func (k *Cleaner) clean(ctx context.Context) error {
	stale := time.Now().Add(-leftoverAge)
	err := errors.Join(k.Journal.DropLooseBlobs(ctx, stale), k.Journal.DropRequests(ctx, time.Now().Add(-requestLife)))
	if k.SweepOutbox != nil {
		err = errors.Join(err, k.SweepOutbox(stale))
	}
	if k.Days == 0 {
		return err
	}
	expired := k.Now().AddDate(0, 0, -k.Days)
	if k.DropRejected != nil {
		err = errors.Join(err, k.DropRejected(expired))
	}
	return errors.Join(err, k.WithLease(ctx, "retention", func() error {
		letters := 0
		batches, err := k.Journal.Purge(ctx, expired)
		err = errors.Join(err, k.Queue.DropDeadLetters(ctx, expired, func(broker.Message) { letters++ }))
		if batches+letters > 0 {
			k.Log.Info("personal data past retention was removed", "batches", batches, "deadLetters", letters)
		}
		return err
	}))
}
