package journal

import (
	"context"
	"database/sql"
	"iter"
	"slices"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/payment"
)

const pageSize = 256

// scanSpan is the most payments that one query reads, so that none outlasts its time-out.
const scanSpan = 1_000_000

// notPendingOrSettled repeats a partial index's condition, without which SQLite would not use it.
const notPendingOrSettled = `state <> 'pending' AND state <> 'settled'`

// isSealed is true of a payment, or a tally, whose batch is sealed.
const isSealed = `batch NOT IN (SELECT first FROM batches WHERE NOT sealed)`

const isOpen = `state IN ('pending', 'scheduled', 'held')`

func (j *Journal) entries(ctx context.Context, q querier, where string, args ...any) ([]*payment.Entry, error) {
	return j.partialEntries(ctx, q, allFields, where, args...)
}

// partialEntries reads entries with only the given fields filled in.
func (j *Journal) partialEntries(ctx context.Context, q querier, set fieldSet, where string, args ...any) ([]*payment.Entry, error) {
	var (
		entries []*payment.Entry
		batches []int64
		row     payment.Entry
		batch   int64
	)
	targets := []any{(*int64Scanner)(&row.Number), (*int64Scanner)(&batch)}
	for f := range set.all {
		targets = append(targets, f.target(&row))
	}
	err := q.each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(targets...)
		entries, batches = append(entries, new(row)), append(batches, batch)
		return err
	}, `SELECT id, batch`+set.list()+` FROM payments `+where, args...)
	if err == nil {
		err = j.cacheIdentities(ctx, q, batches)
	}
	if err == nil && set&withDetails != 0 && len(entries) > 0 {
		err = j.fillDetails(ctx, q, entries)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		entries[i].Batch, err = j.identity(ctx, q, batches[i])
	}
	if err != nil {
		return nil, err
	}
	return entries, nil
}

// Entry returns the payment with a number.
func (j *Journal) Entry(ctx context.Context, number int64) (*payment.Entry, error) {
	return firstRow(j.entries(ctx, j, `WHERE id = ? AND `+isSealed, number))
}

// EntriesByNumber returns those of the numbers that name a payment, by number.
func (j *Journal) EntriesByNumber(ctx context.Context, numbers []int64) (map[int64]*payment.Entry, error) {
	found := map[int64]*payment.Entry{}
	return found, j.fetchInto(ctx, j, found, numbers, isSealed)
}

const rowsPerFetch = 2_000

// fetchInto reads those of the payments that meet a condition, and that the map lacks.
func (j *Journal) fetchInto(ctx context.Context, q querier, into map[int64]*payment.Entry, numbers []int64, condition string) error {
	numbers = slices.DeleteFunc(slices.Clone(numbers), func(n int64) bool { return n == 0 || into[n] != nil })
	for chunk := range slices.Chunk(numbers, rowsPerFetch) {
		entries, err := j.entries(ctx, q, `WHERE id IN (`+j.selectNumbers+`) AND `+condition, jsonArray(chunk))
		if err != nil {
			return err
		}
		for _, e := range entries {
			into[e.Number] = e
		}
	}
	return nil
}

// Entries yields a sealed batch's payments after a sequence number, in order.
// A state, if given, selects among them. It reads a page at a time and holds
// no transaction open, so each entry is as it was when its page was read.
func (j *Journal) Entries(
	ctx context.Context, b *payment.Identity, state payment.State, afterSequence int,
) iter.Seq2[*payment.Entry, error] {
	where, args := isSealed, []any(nil)
	if state != "" {
		where, args = where+` AND state = ?`, []any{string(state)}
		if state != payment.Pending && state != payment.Settled {
			where += ` AND ` + notPendingOrSettled
		}
	}
	return j.pages(ctx, j, allFields, b.First+int64(afterSequence), b.Last(), where, args...)
}

// Outcomes is Entries with only what a report and a retorno need filled in.
func (j *Journal) Outcomes(ctx context.Context, b *payment.Identity) iter.Seq2[*payment.Entry, error] {
	return j.pages(ctx, j, forOutcome, b.First, b.Last(), isSealed)
}

// Messages yields a sealed batch's items after a sequence number, ready to publish.
func (j *Journal) Messages(ctx context.Context, b *payment.Identity, afterSequence int) iter.Seq2[broker.Message, error] {
	return func(yield func(broker.Message, error) bool) {
		for e, err := range j.pages(ctx, j, forMessage, b.First+int64(afterSequence), b.Last(), isSealed) {
			var m broker.Message
			if err == nil {
				m, err = e.Message()
			}
			if !yield(m, err) {
				return
			}
		}
	}
}

func (j *Journal) pages(ctx context.Context, q querier, set fieldSet, from, to int64, where string, args ...any) iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		for from <= to {
			last := min(to, from+scanSpan-1)
			page, err := j.partialEntries(ctx, q, set, `WHERE id BETWEEN ? AND ? AND `+where+` ORDER BY id LIMIT ?`,
				append(append([]any{from, last}, args...), pageSize)...)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, e := range page {
				if !yield(e, nil) {
					return
				}
			}
			if len(page) == pageSize {
				last = page[pageSize-1].Number
			}
			from = last + 1
		}
	}
}

// LaterPayments yields the live payments with one of some amounts, of the payer's batches that came after b and before a time.
func (j *Journal) LaterPayments(ctx context.Context, b *payment.Identity, until time.Time, cents []int64) iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		if len(cents) == 0 {
			return
		}
		batches, err := queryAll(ctx, j, identityTargets, `SELECT `+identityColumns+` FROM batches
			WHERE first > ? AND accepted_at < ? AND payer_group = ? AND customer = ? AND sealed`,
			b.First, millis(until), payment.PayerGroup(b.Payer), string(b.Customer))
		if err != nil {
			yield(nil, err)
		}
		for _, later := range batches {
			for e, err := range j.pages(ctx, j, allFields, later.First, later.Last(),
				`NOT instruction AND (`+isOpen+` OR state = 'settled') AND cents IN (`+j.selectNumbers+`)`, jsonArray(cents)) {
				if !yield(e, err) {
					return
				}
			}
		}
	}
}
