package journal

import (
	"context"
	"math"

	"github.com/remessa/remessa/internal/payment"
)

// A Window is a stretch of a list, in the order of its numbers.
type Window struct {
	// Past is the number that the stretch starts next to. If it is zero, the stretch starts at the end of the list.
	Past   int64
	Rising bool
	Limit  int
}

// on ends a WHERE clause, for a list that a column numbers.
func (w Window) on(column string) (clause string, args []any) {
	switch {
	case w.Rising:
		return column + ` > ? ORDER BY ` + column + ` LIMIT ?`, []any{w.Past, w.Limit}
	case w.Past == 0:
		w.Past = math.MaxInt64
	}
	return column + ` < ? ORDER BY ` + column + ` DESC LIMIT ?`, []any{w.Past, w.Limit}
}

// isUnpaid repeats the condition of two indexes.
const isUnpaid = `kind = 'payment' AND state IN ('refused', 'returned', 'cancelled')`

// isUnpaidInBatch is as for [payment.Breakdown.WithinBatch].
const isUnpaidInBatch = `kind IN ('payment', 'reordered') AND state IN ('refused', 'returned', 'cancelled') AND ` + notPendingOrSettled

// conditionOf gives a filter's terms, each followed by AND. It names the partial index that serves them best.
func conditionOf(f payment.Filter, withinBatch bool) (where string, args []any) {
	add := func(isSet bool, term string, values ...any) {
		if isSet {
			where, args = where+term+` AND `, append(args, values...)
		}
	}
	add(f.State != "", `state = ?`, string(f.State))
	add(f.Kind != "" && (f.Kind != payment.KindPayment || !f.OnlyUnpaid()), `kind = ?`, string(f.Kind))
	add(f.Code != "", `code = ? AND NOT `+isOpen, string(f.Code))
	add(f.Hold != 0, `holds & ? <> 0`, int(f.Hold))
	add(f.Attention != "", `attention <> '' AND attention = ?`, string(f.Attention))
	add(f.OnlyUnpaid() && !withinBatch, isUnpaid)
	add(f.OnlyUnpaid() && withinBatch, isUnpaidInBatch)
	add(!f.OnlyUnpaid() && f.State != "" && f.State != payment.Pending && f.State != payment.Settled, notPendingOrSettled)
	return where + isSealed + ` AND `, args
}

// Payments lists those of a batch's entries that match a filter. A copy is judged by the payment that it stands for.
func (j *Journal) Payments(ctx context.Context, b *payment.Batch, f payment.Filter, w Window) ([]*payment.Entry, error) {
	first, last, order := b.First, b.Last(), `id`
	switch {
	case w.Rising:
		first = max(first, w.Past+1)
	case w.Past == 0:
		order = `id DESC`
	default:
		last, order = min(last, w.Past-1), `id DESC`
	}
	where, args := conditionOf(f, true)
	query := `WHERE ` + where + `id BETWEEN ? AND ? ORDER BY ` + order + ` LIMIT ?`
	if len(b.Copied) > 0 {
		query = `WHERE id IN (SELECT id FROM payments line LEFT JOIN ` + standsFor + `
			WHERE EXISTS (SELECT 1 FROM payments WHERE ` + where + `id = COALESCE(links.other, line.id))
			AND id BETWEEN ? AND ? ORDER BY ` + order + ` LIMIT ?) ORDER BY ` + order
	}
	return j.entries(ctx, j, query, append(args, first, last, w.Limit)...)
}

// Payments lists the entries of any batch that match a filter. So that an index serves it, the
// filter must select the unpaid, an attention, or a state other than pending and settled.
func (s Scoped) Payments(ctx context.Context, f payment.Filter, w Window) ([]*payment.Entry, error) {
	where, args := conditionOf(f, false)
	end, endArgs := w.on("id")
	return s.journal.entries(ctx, s.journal, s.where()+where+end, s.args(append(args, endArgs...)...)...)
}

// Batches lists batches with their tallies. A submitter, if given, limits the list to theirs.
func (s Scoped) Batches(ctx context.Context, submitter string, w Window) ([]*payment.Batch, error) {
	end, args := w.on("first")
	return s.batches(ctx, `? IN ('', submitter) AND `+end, append([]any{submitter}, args...)...)
}

// UnfinishedBatches lists the newest batches of a submitter that have payments still to be sent or settled.
func (s Scoped) UnfinishedBatches(ctx context.Context, submitter string, limit int) ([]*payment.Batch, error) {
	return s.journal.batchesWithTallies(ctx, selectBatches+s.whereBatches()+`submitter = ? AND (NOT sealed OR first IN (
		SELECT batch FROM tallies WHERE state IN ('pending', 'scheduled', 'held') AND count > 0)) ORDER BY first DESC LIMIT ?`, s.args(submitter, limit)...)
}
