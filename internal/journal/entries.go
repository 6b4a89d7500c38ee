package journal

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"slices"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// notPendingOrSettled repeats a partial index's condition, without which SQLite would not use it.
const notPendingOrSettled = `state <> 'pending' AND state <> 'settled'`

// isSealed is true of a payment, or a tally, whose batch is sealed. It looks up that one batch,
// since thousands may be waiting to be staged.
const isSealed = `NOT EXISTS (SELECT 1 FROM batches WHERE first = batch AND NOT sealed)`

const isOpen = `state IN ('pending', 'scheduled', 'held')`

// entries reads the payments that a WHERE clause selects. Every entry is read whole.
func (j *Journal) entries(ctx context.Context, q sqldb.Querier, where string, args ...any) ([]*payment.Entry, error) {
	return j.readEntries(ctx, q, nil, where, args...)
}

// readEntries reuses the entries in spare before it makes new ones. A payment that fails its
// checksum comes back marked as damaged, so that it stops no other payment.
func (j *Journal) readEntries(ctx context.Context, q sqldb.Querier, spare []*payment.Entry, where string, args ...any) ([]*payment.Entry, error) {
	entries, sums, err := j.readUnverified(ctx, q, spare, where, args...)
	for i, e := range entries {
		if !sums[i].verify(e) {
			j.suspects.Store(e.Batch.First, true)
		}
	}
	return entries, err
}

func (j *Journal) readUnverified(
	ctx context.Context, q sqldb.Querier, spare []*payment.Entry, where string, args ...any,
) ([]*payment.Entry, []checksum, error) {
	var (
		entries    = spare[:0]
		batches    []int64
		sums       []checksum
		row        payment.Entry
		details    joinedDetails
		batch, sum sqldb.Int64
	)
	set := allFields &^ checksumField
	targets := []any{(*sqldb.Int64)(&row.Number), &batch, &sum}
	for f := range set.all {
		targets = append(targets, f.target(&row))
	}
	targets = append(targets, details.targets()...)
	err := q.Each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(targets...)
		if n := len(entries); n < len(spare) {
			*spare[n], entries = row, spare[:n+1]
		} else {
			entries = append(entries, new(row))
		}
		details.fill(entries[len(entries)-1])
		batches, sums = append(batches, int64(batch)), append(sums, checksum(sum))
		return err
	}, `SELECT id, batch, checksum`+set.list()+joinDetails+where, args...)
	if err == nil {
		err = j.readChildRows(ctx, q, entries)
	}
	if errors.Is(err, errSavedMeanwhile) {
		return j.readUnverified(ctx, q, spare, where, args...)
	}
	if err == nil {
		err = j.cacheHeaders(ctx, q, batches)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		if i > 0 && batches[i] == batches[i-1] {
			entries[i].Batch = entries[i-1].Batch
		} else {
			entries[i].Batch, err = j.header(ctx, q, batches[i])
		}
	}
	if err != nil {
		return nil, nil, err
	}
	return entries, sums, nil
}

// Entry returns the payment with a number.
func (j *Journal) Entry(ctx context.Context, number int64) (*payment.Entry, error) {
	return sqldb.First(j.entries(ctx, j, `WHERE id = ? AND `+isSealed, number))
}

// EntriesByNumber returns those of the numbers that name a payment, by number.
func (j *Journal) EntriesByNumber(ctx context.Context, numbers []int64) (map[int64]*payment.Entry, error) {
	found := map[int64]*payment.Entry{}
	return found, j.fetchInto(ctx, j, found, numbers, isSealed)
}

const rowsPerFetch = 2_000

// fetchInto reads those of the payments that meet a condition, and that the map lacks.
func (j *Journal) fetchInto(ctx context.Context, q sqldb.Querier, into map[int64]*payment.Entry, numbers []int64, condition string) error {
	numbers = slices.DeleteFunc(slices.Clone(numbers), func(n int64) bool { return n == 0 || into[n] != nil })
	for chunk := range slices.Chunk(numbers, rowsPerFetch) {
		entries, err := j.entries(ctx, q, `WHERE id IN (`+j.SelectNumbers+`) AND `+condition, sqldb.JSONArray(chunk))
		if err != nil {
			return err
		}
		for _, e := range entries {
			into[e.Number] = e
		}
	}
	return nil
}

// inState is the condition that a payment is sealed and, if a state is given, in it.
func inState(state payment.State) (where string, args []any) {
	switch state {
	case "":
		return isSealed, nil
	case payment.Pending, payment.Settled:
		return isSealed + ` AND state = ?`, []any{string(state)}
	}
	return isSealed + ` AND state = ? AND ` + notPendingOrSettled, []any{string(state)}
}

// Stream is [Journal.Entries] for a caller that keeps no entry: each is valid only until the next.
func (j *Journal) Stream(ctx context.Context, b *payment.BatchHeader, state payment.State) iter.Seq2[*payment.Entry, error] {
	where, args := inState(state)
	return j.stream(ctx, b.First, b.Last(), where, args...)
}

// Entries yields a sealed batch's payments after a sequence number, in order.
// A state, if given, selects among them. It reads a page at a time and holds
// no transaction open, so each entry is as it was when its page was read.
func (j *Journal) Entries(
	ctx context.Context, b *payment.BatchHeader, state payment.State, afterSequence int,
) iter.Seq2[*payment.Entry, error] {
	where, args := inState(state)
	return j.pages(ctx, j, b.First+int64(afterSequence), b.Last(), where, args...)
}

// EntriesToPublish is [Journal.Stream] for the payments that a batch has yet to publish.
func (j *Journal) EntriesToPublish(ctx context.Context, b *payment.Batch) iter.Seq2[*payment.Entry, error] {
	return j.stream(ctx, b.First+int64(b.Published), b.Last(), isSealed)
}
