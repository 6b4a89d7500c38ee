package settlement

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/loop"
)

// WatchBooks is the journal, as the watcher uses it.
type WatchBooks interface {
	Books
	WatchedUntil(ctx context.Context) (time.Time, error)
	SetWatchedUntil(ctx context.Context, until time.Time) error
	Entry(ctx context.Context, number int64) (*lifecycle.Entry, error)
}

// A Watcher reads a provider's news, in pages, and records the outcomes and
// the money that comes back. It goes on while sending is paused.
type Watcher struct {
	Books    WatchBooks
	Provider Provider
	Every    time.Duration
	Lead     loop.Lead
	Now      func() time.Time
	Log      *slog.Logger

	lookedBackAt [len(lookBacks)]time.Time
}

// A provider's lists lag. Each poll reads a little of the last one again, and
// now and then one reads more.
const overlap = time.Minute

var lookBacks = [...]struct{ every, span time.Duration }{{5 * time.Minute, 15 * time.Minute}, {time.Hour, 6 * time.Hour}}

// Run watches until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	loop.Loop{Name: "read the rail's news", Every: w.Every, Log: w.Log}.Run(ctx, func(ctx context.Context) error {
		return w.Lead(ctx, "watch", func() error { return w.Poll(ctx) })
	})
}

// Poll reads the news since the last poll.
func (w *Watcher) Poll(ctx context.Context) error {
	now := w.Now()
	since, err := w.Books.WatchedUntil(ctx)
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
	for record, err := range w.Provider.News(ctx, since.Add(-back)) {
		if err == nil {
			err = w.take(ctx, &record)
		}
		if err != nil && !errors.Is(err, lifecycle.ErrNotFound) {
			return err
		}
	}
	w.lookedBackAt = lookedBackAt
	return w.Books.SetWatchedUntil(ctx, now)
}

func (w *Watcher) take(ctx context.Context, r *Record) error {
	number, err := w.Books.Locate(ctx, r.PaymentID)
	if err != nil {
		return err
	}
	// Most of what a poll reads is known already, and should not cost a commit.
	known, err := w.Books.Entry(ctx, number)
	if err != nil {
		return err
	}
	was := known.Status
	if hear(known, r, w.Now()); known.Status == was {
		return nil
	}
	halted := false
	e, err := w.Books.Change(ctx, number, func(e *lifecycle.Entry, controls *lifecycle.Controls) error {
		now, attempt := w.Now(), e.Attempt
		hear(e, r, now)
		halted = e.Attempt > attempt && controls.Trip(noFunds, now)
		return nil
	})
	if err != nil {
		return err
	}
	if e.State != was.State && (e.State != lifecycle.Settled || !was.State.Open()) {
		w.Log.Warn("payment "+string(e.State), "paymentId", r.PaymentID, "batchId", e.Batch.ID, "code", e.Code, "was", was.State)
	}
	if halted {
		w.Log.Error("sending is paused until the rail answers well again", "fault", noFunds)
	}
	return nil
}

// hear applies a provider's word. That money moved is always believed. That it
// did not is believed only of the very order that the books are waiting for,
// since a copy of it may fail while the order itself is paid.
func hear(e *lifecycle.Entry, r *Record, now time.Time) {
	failed := r.Status == Refused || r.Status == Unfunded
	awaited := e.State.Open() && e.Sent() && r.Attempt == e.Attempt && !e.InCall(now)
	switch {
	case r.Status == Settled, r.Status == Returned && (r.RailID == e.RailID || r.Attempt >= e.Attempt):
		conclude(e, &r.Outcome, now)
	case failed && e.State == lifecycle.Settled && r.RailID == e.RailID && r.At.After(e.SettledAt):
		e.Return(r.RailID, lifecycle.Cause{At: now, Actor: lifecycle.ActorRail, Reason: r.Reason})
	case failed && awaited && (r.RailID == e.RailID || e.State == lifecycle.Held):
		if conclude(e, &r.Outcome, now); e.OwesLetter {
			e.DueAt = now
		}
	case awaited && e.State == lifecycle.Pending && r.Status != Accepted && r.RailID == e.RailID && e.DueAt.After(now.Add(overlap)):
		e.Wait(now, now) // Such as a duplicate: a worker looks for the original.
	}
}
