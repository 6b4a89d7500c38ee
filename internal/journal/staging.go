package journal

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/remessa/remessa/internal/lifecycle"
)

// ErrOvertaken means that another process has already done this step.
var ErrOvertaken = errors.New("another process has taken the work over")

// NextUnsealed returns the oldest batch that is not sealed yet.
func (j *Journal) NextUnsealed(ctx context.Context) (*lifecycle.Batch, error) {
	return first(all(ctx, j, batchTargets,
		selectBatches+`WHERE first > (SELECT sealed_through FROM journal) ORDER BY first LIMIT 1`))
}

// Stage starts writing a batch's next entries, and returns a function that
// waits for them. They do not count until the batch is sealed.
func (j *Journal) Stage(ctx context.Context, entries []*lifecycle.Entry) (wait func() error) {
	return j.submit(ctx, func(t *tx) error {
		before := entries[0].Sequence() - 1
		inTurn, err := t.affects(`UPDATE batches SET staged = ? WHERE first = ? AND staged = ?`,
			before+len(entries), entries[0].Batch.First, before)
		if err != nil {
			return err
		}
		if !inTurn {
			return ErrOvertaken
		}
		return t.insert(entries)
	})
}

// Instructions yields a staged batch's instructions that have not been applied.
func (j *Journal) Instructions(ctx context.Context, b *lifecycle.Identity) iter.Seq2[*lifecycle.Entry, error] {
	return j.pages(ctx, everything, b.First, b.Last(), `instruction AND state = 'pending'`)
}

// ReferencesPerLookup is the most that OpenByReference takes.
const ReferencesPerLookup = 200

// OpenByReference returns, for each seu número, the open payments in earlier
// batches that have it. There is no index for this: it reads the open batches.
func (j *Journal) OpenByReference(ctx context.Context, before *lifecycle.Identity, references []string) (map[string][]int64, error) {
	found := map[string][]int64{}
	if len(references) == 0 {
		return found, nil
	}
	args := []any{before.First}
	for i := range ReferencesPerLookup { // Repeating some keeps it one statement.
		args = append(args, references[i%len(references)])
	}
	type match struct {
		number    int64
		reference string
	}
	matches, err := all(ctx, j, func(m *match) []any { return []any{&m.number, &m.reference} }, `
		SELECT p.id, p.reference FROM batches b CROSS JOIN payments p
		WHERE b.first IN (SELECT batch FROM tallies WHERE state IN ('pending', 'scheduled', 'held') AND count > 0)
		AND b.first < ? AND p.id BETWEEN b.first AND b.first + b.total - 1
		AND p.state IN ('pending', 'scheduled', 'held') AND p.reference IN (`+placeholders(ReferencesPerLookup)+`)`, args...)
	for _, m := range matches {
		found[m.reference] = append(found[m.reference], m.number)
	}
	return found, err
}

// Judge is [Journal.Change] for the payments of a batch that is not sealed,
// together with any earlier ones. Numbers that name no payment are left out.
func (j *Journal) Judge(ctx context.Context, b *lifecycle.Identity, numbers []int64, move func([]*lifecycle.Entry) error) error {
	return j.write(ctx, func(t *tx) error {
		if t.sealedThrough >= b.First {
			return ErrOvertaken
		}
		return t.change(numbers, move)
	})
}

// Seal makes a staged batch count.
func (j *Journal) Seal(ctx context.Context, b *lifecycle.Identity, now time.Time) error {
	return j.write(ctx, func(t *tx) error {
		fresh, err := t.affects(`UPDATE batches SET sealed = TRUE WHERE first = ? AND staged = total AND NOT sealed`, b.First)
		if err != nil {
			return err
		}
		if !fresh {
			return ErrOvertaken
		}
		t.sealedThrough, t.news[b.First], t.rung[sealed] = b.Last(), now, true
		return nil
	})
}

// Unpublished lists the oldest sealed batches with items still to confirm.
func (j *Journal) Unpublished(ctx context.Context, limit int) ([]*lifecycle.Batch, error) {
	return all(ctx, j, batchTargets, selectBatches+`WHERE published < total AND sealed ORDER BY first LIMIT ?`, limit)
}

// SetPublished moves a batch's cursor, but never back.
func (j *Journal) SetPublished(ctx context.Context, b *lifecycle.Identity, confirmed int, now time.Time) error {
	return j.write(ctx, func(t *tx) error {
		if confirmed == b.Total {
			t.rung[published], t.rung[reportable] = true, true
		}
		return t.exec(`UPDATE batches SET published = ?, published_at = ? WHERE first = ? AND published < ?`,
			confirmed, millis(now), b.First, confirmed)
	})
}
