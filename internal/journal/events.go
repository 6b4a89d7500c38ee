package journal

import (
	"context"
	"iter"
	"time"

	"github.com/remessa/remessa/internal/lifecycle"
)

type eventRow struct {
	lifecycle.Event
	revision, position, batch, payment int64
}

const selectEvents = `SELECT revision, position, batch, payment, at, actor, verb, code, reason FROM events `

func eventTargets(e *eventRow) []any {
	return []any{&e.revision, &e.position, &e.batch, &e.payment, (*instant)(&e.At), &e.Actor, &e.Verb, &e.Code, &e.Reason}
}

func (t *tx) addEvent(batch, payment int64, e lifecycle.Event) error {
	t.events++
	return t.exec(`INSERT INTO events VALUES (`+placeholders(9)+`)`,
		t.revision, t.events, batch, payment, millis(e.At), e.Actor, string(e.Verb), string(e.Code), e.Reason)
}

// Events returns what was recorded about a payment, oldest first.
func (j *Journal) Events(ctx context.Context, e *lifecycle.Entry) ([]lifecycle.Event, error) {
	rows, err := all(ctx, j, eventTargets, selectEvents+`WHERE batch = ? AND payment = ? ORDER BY revision, position`,
		e.Batch.First, e.Number)
	events := make([]lifecycle.Event, len(rows))
	for i, row := range rows {
		events[i] = row.Event
	}
	return events, err
}

// LastAction returns the revision at which a person, or a payer's file, last did something to a batch.
func (j *Journal) LastAction(ctx context.Context, b *lifecycle.Identity) (int64, error) {
	return first(column[int64](ctx, j, `SELECT COALESCE(MAX(revision), 0) FROM events WHERE batch = ? AND actor NOT IN (?, ?)`,
		b.First, lifecycle.ActorSystem, lifecycle.ActorRail))
}

// Actions yields what people and payers' files did in a span of time.
func (j *Journal) Actions(ctx context.Context, from, to time.Time) iter.Seq2[lifecycle.Event, error] {
	return func(yield func(lifecycle.Event, error) bool) {
		last := &eventRow{Event: lifecycle.Event{Cause: lifecycle.Cause{At: from}}}
		for {
			page, err := all(ctx, j, eventTargets, selectEvents+`WHERE (at, revision, position) > (?, ?, ?) AND at < ?
				AND actor NOT IN (?, ?) ORDER BY at, revision, position LIMIT ?`, millis(last.At), last.revision,
				last.position, millis(to), lifecycle.ActorSystem, lifecycle.ActorRail, pageSize)
			if err != nil {
				yield(lifecycle.Event{}, err)
				return
			}
			for _, last = range page {
				if err := j.nameSubject(ctx, last); !yield(last.Event, err) || err != nil {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

func (j *Journal) nameSubject(ctx context.Context, e *eventRow) error {
	if e.batch == 0 {
		return nil
	}
	b, err := j.identity(ctx, j, e.batch)
	if err != nil {
		return err
	}
	if e.BatchID = b.ID; e.payment != 0 {
		e.PaymentID = (&lifecycle.Entry{Number: e.payment, Batch: b}).ID().String()
	}
	return nil
}
