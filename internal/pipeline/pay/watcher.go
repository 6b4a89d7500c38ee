package pay

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// WatcherJournal is the journal, as the watcher uses it.
type WatcherJournal interface {
	WorkerJournal
	WatchedUntil(ctx context.Context) (time.Time, error)
	SetWatchedUntil(ctx context.Context, until time.Time) error
	EntryByID(ctx context.Context, id splitter.PaymentID) (*payment.Entry, error)
}

// A Watcher reads a provider's status updates, in pages, and records the outcomes and
// the money that comes back. It goes on while sending is paused.
type Watcher struct {
	Journal   WatcherJournal
	Provider  settlement.Provider
	Every     time.Duration
	WithLease loop.WithLease
	// Now is the journal's time. ProviderNow is real time, which the provider keeps even if a sandbox's clock is moved.
	Now, ProviderNow func() time.Time
	Log              *slog.Logger

	lookedBackAt [len(lookBacks)]time.Time
}

// A provider's lists lag. So each poll overlaps the previous one, and at the
// intervals in lookBacks a poll reads further back.
const overlap = time.Minute

var lookBacks = [...]struct{ every, span time.Duration }{{5 * time.Minute, 15 * time.Minute}, {time.Hour, 6 * time.Hour}}

// Run watches until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	loop.Loop{Name: "read the rail's status updates", Every: w.Every, Log: w.Log}.Run(ctx, func(ctx context.Context) error {
		return w.WithLease(ctx, "watch", w.Poll)
	})
}

// Poll reads the status updates since the last poll.
func (w *Watcher) Poll(ctx context.Context) error {
	now := w.ProviderNow()
	since, err := w.Journal.WatchedUntil(ctx)
	if err != nil {
		return err
	}
	if since.IsZero() {
		since = now
	}
	back, lookedBackAt := overlap, w.lookedBackAt
	for i, look := range lookBacks {
		if now.Sub(lookedBackAt[i]) >= look.every {
			back, lookedBackAt[i] = look.span, now
		}
	}
	for update, err := range w.Provider.Updates(ctx, since.Add(-back)) {
		if err == nil {
			err = w.apply(ctx, &update)
		}
		if err != nil && !errors.Is(err, payment.ErrNotFound) {
			return err
		}
	}
	w.lookedBackAt = lookedBackAt
	return w.Journal.SetWatchedUntil(ctx, now)
}

func (w *Watcher) apply(ctx context.Context, update *settlement.Update) error {
	// Most updates in a poll are already recorded, and should not cost a commit.
	known, err := w.Journal.EntryByID(ctx, update.PaymentID)
	if err != nil {
		return err
	}
	response, was := ResponseOf(&update.Response, update.Attempt), known.Status
	known.ApplyUpdate(&response, &account.Controls{}, w.Now())
	if known.Equal(&was) {
		return nil
	}
	var before, after faults
	e, err := w.Journal.Change(ctx, known.Number, func(e *payment.Entry, controls *account.Controls) error {
		before = faultsOf(controls)
		e.ApplyUpdate(&response, controls, w.Now())
		after = faultsOf(controls)
		return nil
	})
	if err != nil {
		return err
	}
	logChange(w.Log, e, standing{was.State, was.Attention})
	logControls(w.Log, e.Batch, before, after)
	return nil
}
