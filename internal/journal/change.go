package journal

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/lifecycle"
)

// Change loads a payment, lets move change it and the controls, and saves the
// result, with no other writer in between. If move returns an error, nothing
// is saved. move may run more than once, each time on a fresh copy, and holds
// up every other writer, so it must be quick and do no I/O.
func (j *Journal) Change(
	ctx context.Context, number int64, move func(*lifecycle.Entry, *lifecycle.Controls) error,
) (*lifecycle.Entry, error) {
	var entry *lifecycle.Entry
	err := j.decide(ctx, number, func(t *tx) (refusal, err error) {
		if number > t.sealedThrough {
			return lifecycle.ErrNotFound, nil
		}
		if entry, err = t.load(number); err != nil {
			return nil, err
		}
		was, controls := *entry, t.controls
		if refusal := move(entry, &controls); refusal != nil {
			return refusal, nil
		}
		t.controls = controls
		return nil, t.save(entry, &was)
	})
	return entry, err
}

// ChangeAll is [Journal.Change] for several payments at once. An error from
// move is taken for a fault, and undoes the whole call.
func (j *Journal) ChangeAll(ctx context.Context, numbers []int64, move func(*lifecycle.Entry, lifecycle.TwinFinder) error) error {
	return j.write(ctx, func(t *tx) error {
		visible := slices.DeleteFunc(slices.Clone(numbers), func(n int64) bool { return n > t.sealedThrough })
		return t.change(visible, func(entries []*lifecycle.Entry) error {
			for _, e := range entries {
				if err := move(e, t.twinsOf); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// rowsPerFetch is fixed, so that there is one statement to prepare.
const rowsPerFetch = 32

var whereAnyOf = `WHERE id IN (` + placeholders(rowsPerFetch) + `)`

// fetch reads payments ahead, many to a query.
func (t *tx) fetch(numbers []int64) error {
	for chunk := range slices.Chunk(numbers, rowsPerFetch) {
		args := make([]any, rowsPerFetch)
		for i := range args {
			args[i] = chunk[i%len(chunk)]
		}
		entries, err := t.entries(t.ctx, t, whereAnyOf, args...)
		if err != nil {
			return err
		}
		for _, e := range entries {
			t.fetched[e.Number] = e
		}
	}
	return nil
}

// load gives the caller its own copy of a payment.
func (t *tx) load(number int64) (*lifecycle.Entry, error) {
	if e, ok := t.fetched[number]; ok {
		delete(t.fetched, number)
		return e, nil
	}
	return first(t.entries(t.ctx, t, `WHERE id = ?`, number))
}

// change leaves out a number that names no payment, or comes a second time.
func (t *tx) change(numbers []int64, move func([]*lifecycle.Entry) error) error {
	if err := t.fetch(numbers); err != nil {
		return err
	}
	entries := make([]*lifecycle.Entry, 0, len(numbers))
	for _, number := range numbers {
		if e, ok := t.fetched[number]; ok {
			delete(t.fetched, number)
			entries = append(entries, e)
		}
	}
	return t.changeLoaded(entries, move)
}

func (t *tx) changeLoaded(entries []*lifecycle.Entry, move func([]*lifecycle.Entry) error) error {
	before := make([]lifecycle.Entry, len(entries))
	for i, e := range entries {
		before[i] = *e
	}
	if err := move(entries); err != nil {
		return err
	}
	for i, e := range entries {
		if err := t.save(e, &before[i]); err != nil {
			return err
		}
	}
	return nil
}

// Controls returns the state of sending.
func (j *Journal) Controls(ctx context.Context) (lifecycle.Controls, error) {
	h, err := first(all(ctx, j, (*head).columns, selectHead))
	if err != nil {
		return lifecycle.Controls{}, err
	}
	return h.controls, nil
}

// SetPaused pauses or resumes all sending, and records who did.
func (j *Journal) SetPaused(ctx context.Context, paused bool, cause lifecycle.Cause) error {
	return j.write(ctx, func(t *tx) error { return t.setPaused(paused, cause) })
}

func (t *tx) setPaused(paused bool, cause lifecycle.Cause) error {
	if t.controls.Paused == paused {
		return nil
	}
	t.controls.Paused, t.controls.Pause = paused, cause
	verb := lifecycle.VerbResume
	if paused {
		verb = lifecycle.VerbPause
	}
	return t.addEvent(0, 0, lifecycle.Event{Cause: cause, Verb: verb})
}

// Approve records who approved a batch, unless someone has already.
func (j *Journal) Approve(ctx context.Context, b *lifecycle.Identity, cause lifecycle.Cause) error {
	return j.write(ctx, func(t *tx) error {
		fresh, err := t.affects(`UPDATE batches SET approved_by = ? WHERE first = ? AND approved_by = ''`, cause.Actor, b.First)
		if !fresh {
			return err
		}
		return t.addEvent(b.First, 0, lifecycle.Event{Cause: cause, Verb: lifecycle.VerbApprove})
	})
}
