package journal

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/debt"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// tiesPerTransaction keeps each transaction short enough for settlement to get its turn.
const tiesPerTransaction = 500

// TieDebts makes the payments of a staged batch the successors of the unpaid ones that they order again. Doing so twice is harmless.
func (j *Journal) TieDebts(ctx context.Context, b *payment.BatchHeader) error {
	resends, err := resendsIn(ctx, j, b.First, b.Last())
	if err != nil {
		return err
	}
	for numbers := range slices.Chunk(resends, tiesPerTransaction) {
		if err := j.EditUnsealed(ctx, b, numbers, func(editor *Editor) error { return editor.tieResends(numbers) }); err != nil {
			return err
		}
	}
	pairs, err := j.findPairs(ctx, b)
	if err != nil {
		return err
	}
	backward, err := j.findEarlierPairs(ctx, b)
	if err != nil {
		return err
	}
	for pairs := range slices.Chunk(append(pairs, backward...), tiesPerTransaction) {
		var numbers []int64
		for _, pair := range pairs {
			numbers = append(numbers, pair.Unpaid, pair.Later)
		}
		if err := j.EditUnsealed(ctx, b, numbers, func(editor *Editor) error { return editor.tiePairs(pairs) }); err != nil {
			return err
		}
	}
	return nil
}

func resendsIn(ctx context.Context, q sqldb.Querier, from, to int64) ([]int64, error) {
	return sqldb.Column[int64](ctx, q, `SELECT payment FROM links WHERE payment BETWEEN ? AND ? AND kind = ? ORDER BY payment`,
		from, to, string(payment.LinkResends))
}

func (ed *Editor) tieResends(numbers []int64) error {
	return ed.Each(numbers, func(e *payment.Entry) error { return e.TieResend(ed.Load) })
}

// findPairs reads the batch only if its payer has lately left something unpaid.
func (j *Journal) findPairs(ctx context.Context, b *payment.BatchHeader) ([]debt.Pair, error) {
	earlier, err := sqldb.All(ctx, j, headerTargets, selectHeaders+`WHERE had_unpaid AND payer_group = ? AND customer = ? AND first < ? AND news_at > ?
		AND EXISTS (SELECT 1 FROM tallies WHERE batch = first AND `+isUnpaid+` AND count > 0) ORDER BY first`,
		fingerprint.PayerGroup(b.Payer), string(b.Customer), b.First, sqldb.Millis(b.AcceptedAt.AddDate(0, 0, -debt.LookbackDays)))
	if err != nil {
		return nil, err
	}
	var matcher debt.Matcher
	for _, batch := range earlier {
		for e, err := range j.stream(ctx, batch.First, batch.Last(), isUnpaid) {
			if err != nil {
				return nil, err
			}
			if !e.Successor().IsSure() {
				matcher.AddUnpaid(e)
			}
		}
	}
	if matcher.IsEmpty() {
		return nil, nil
	}
	for e, err := range j.stream(ctx, b.First, b.Last(), `kind = 'payment'`) {
		if err != nil {
			return nil, err
		}
		if e.Predecessor() == 0 {
			matcher.Offer(e)
		}
	}
	return matcher.Pairs(), nil
}

// findEarlierPairs is for the lines that were refused for their own fields, which the rule for repeats passes over.
// For example, a file that is exported again a day late has a past date on each line that was paid yesterday.
func (j *Journal) findEarlierPairs(ctx context.Context, b *payment.BatchHeader) ([]debt.Pair, error) {
	some, err := sqldb.Value[int](ctx, j, `SELECT COUNT(*) FROM tallies WHERE batch = ? AND `+isUnpaid, b.First)
	if err != nil || some == 0 {
		return nil, err
	}
	var matcher debt.Matcher
	amounts := map[int64]bool{}
	for e, err := range j.stream(ctx, b.First, b.Last(), isUnpaid) {
		if err != nil {
			return nil, err
		}
		if !e.Comparable() {
			matcher.AddUnpaid(e)
			amounts[e.AmountCents] = true
		}
	}
	for _, cents := range slices.Sorted(maps.Keys(amounts)) {
		numbers, err := sqldb.Column[int64](ctx, j, `SELECT p.id`+fromLiveWithTerm(j)+` AND b.first < ? AND p.date >= ? ORDER BY p.id`,
			append(liveWithTerm(b, search.AmountTerm(cents)), b.First, string(calendar.AddDays(b.Date, -debt.FewDays)))...)
		if err != nil {
			return nil, err
		}
		for chunk := range slices.Chunk(numbers, rowsPerFetch) {
			entries, err := j.entries(ctx, j, `WHERE id IN (`+j.SelectNumbers+`) ORDER BY id`, sqldb.JSONArray(chunk))
			if err != nil {
				return nil, err
			}
			for _, e := range entries {
				matcher.Offer(e)
			}
		}
	}
	return matcher.Pairs(), nil
}

// fromLiveWithTerm selects, as p in batch b, a payer's live payments that the search's index has under a term.
// [liveWithTerm] gives its arguments.
func fromLiveWithTerm(j *Journal) string {
	return ` FROM search_terms s CROSS JOIN batches b CROSS JOIN payments p WHERE s.segment IN (` + j.SelectNumbers + `) AND s.term = ?
		AND b.first = s.batch AND b.payer_group = ? AND b.customer = ?
		AND p.id = s.payment AND p.state IN ('pending', 'scheduled', 'held', 'settled')`
}

func liveWithTerm(upTo *payment.BatchHeader, term search.Term) []any {
	segments := numberRange{from: 1, to: upTo.Last()}.segments()
	return []any{sqldb.JSONArray(segments), term.Key(), fingerprint.PayerGroup(upTo.Payer), string(upTo.Customer)}
}

func (ed *Editor) tiePairs(pairs []debt.Pair) error {
	return ed.eachPair(pairs, func(unpaid, later *payment.Entry, sameReference func() (bool, error)) error {
		same, err := sameReference()
		if err != nil {
			return err
		}
		if same && later.Batch.MaySee(unpaid.Batch) {
			return unpaid.Tie(later, payment.Certain, ed.Load)
		}
		return unpaid.Tie(later, payment.Guessed, ed.Load)
	})
}

// eachPair lets tie ask whether the two of a pair have the same payee, amount and identifying reference. A reference
// identifies nothing if either batch gives it to several payees, or the payer has used it for a third payment.
func (ed *Editor) eachPair(pairs []debt.Pair, tie func(unpaid, later *payment.Entry, sameReference func() (bool, error)) error) error {
	var entries []*payment.Entry
	labels := map[int64]repeat.Labels{}
	for _, pair := range pairs {
		err := ed.Each([]int64{pair.Unpaid, pair.Later}, func(e *payment.Entry) (err error) {
			entries = append(entries, e)
			if _, known := labels[e.Batch.First]; !known {
				labels[e.Batch.First], err = labelsOf(ed.ctx, ed.querier, e.Batch)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	for pair := range slices.Chunk(entries, 2) {
		unpaid, later := pair[0], pair[1]
		sameReference := func() (bool, error) {
			reference := later.Fingerprint.Reference
			if !debt.SharesReference(unpaid, later) || labels[unpaid.Batch.First].Has(reference) || labels[later.Batch.First].Has(reference) {
				return false, nil
			}
			reused, err := ed.isReferenceReused(later)
			return !reused, err
		}
		if err := tie(unpaid, later, sameReference); err != nil {
			return err
		}
	}
	return nil
}

// isReferenceReused reports whether another live payment of the payer's has the payment's reference.
func (ed *Editor) isReferenceReused(e *payment.Entry) (bool, error) {
	some, err := sqldb.Column[int64](ed.ctx, ed.querier, `SELECT p.id`+fromLiveWithTerm(ed.journal)+` AND p.id <> ? LIMIT 1`,
		append(liveWithTerm(e.Batch, search.TextTerm(e.Reference)), e.Number)...)
	return len(some) > 0, err
}

// noteDebt notes the payments that must follow their successors, now that one of a chain has changed.
func (t *tx) noteDebt(e, was *payment.Entry) {
	if e.State == was.State && e.Kind() == was.Kind() && e.Successor() == was.Successor() {
		return
	}
	if e.Successor().To != 0 {
		t.debts[e.Number] = true
	}
	if predecessor := e.Predecessor(); predecessor != 0 {
		t.debts[predecessor] = true
	}
}

// updateDebts brings each chain up to date. A change goes back along a chain, one payment in each round.
func (t *tx) updateDebts() error {
	if err := t.tieRepeats(); err != nil {
		return err
	}
	for len(t.debts) > 0 {
		numbers := slices.Sorted(maps.Keys(t.debts))
		clear(t.debts)
		err := t.edit(numbers, func(editor *Editor) error {
			return editor.Each(numbers, func(e *payment.Entry) error { return e.FollowSuccessor(editor.Load) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// tieRepeats gives each payment that has just gone unpaid its copies and repeats as successors.
func (t *tx) tieRepeats() error {
	var unpaid []int64
	for number, e := range t.originals {
		if !e.State.Live() && e.StandsAlone() {
			unpaid = append(unpaid, number)
		}
	}
	repeats := `SELECT other, payment FROM links WHERE other IN (` + t.SelectNumbers + `) AND kind IN ('copy', 'repeat')`
	for numbers := range slices.Chunk(unpaid, rowsPerFetch) {
		none, err := t.CheckAtCommit(`NOT EXISTS (`+repeats+`)`, sqldb.JSONArray(numbers))
		if err != nil {
			return err
		}
		if none {
			continue
		}
		var pairs []debt.Pair
		var toRead []int64
		err = t.Each(t.Ctx, func(rows *sql.Rows) error {
			var pair debt.Pair
			err := rows.Scan(&pair.Unpaid, &pair.Later)
			pairs, toRead = append(pairs, pair), append(toRead, pair.Later)
			return err
		}, repeats+` ORDER BY payment`, sqldb.JSONArray(numbers))
		if err != nil {
			return err
		}
		err = t.edit(toRead, func(editor *Editor) error {
			return editor.eachPair(pairs, func(original, later *payment.Entry, sameReference func() (bool, error)) error {
				return later.TieRepeat(original, sameReference, editor.Load)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// noteAbandoned has the predecessors of a batch's payments find out that those are about to be removed.
func (t *tx) noteAbandoned(b *payment.BatchHeader) error {
	numbers, err := sqldb.Column[int64](t.Ctx, t, `SELECT other FROM links WHERE payment BETWEEN ? AND ? AND kind = ? AND other < ?`,
		b.First, b.Last(), string(payment.LinkSucceeds), b.First)
	for _, number := range numbers {
		t.debts[number] = true
	}
	return err
}

// Loader returns a function that reads payments, and saves nothing. It has read some ahead, with their successors.
func (j *Journal) Loader(ctx context.Context, numbers []int64) (payment.Loader, error) {
	editor, err := j.newEditor(ctx, j, nil, numbers, 0)
	if err != nil {
		return nil, err
	}
	return editor.Load, nil
}
