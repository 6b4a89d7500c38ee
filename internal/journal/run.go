package journal

import (
	"context"
	"database/sql"
	"iter"
	"slices"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// standsFor joins a payment, named line, to the link that [payment.Status.StandsFor] returns.
const standsFor = `links ON links.payment = line.id AND line.kind = 'copy' AND links.kind = 'copy' AND links.basis = 'decided'`

// fromCopied selects, as p, the payments that the copies in a range of numbers stand for.
const fromCopied = ` FROM payments line JOIN ` + standsFor + ` JOIN payments p ON p.id = links.other WHERE links.payment BETWEEN ? AND ? `

// FillCopied sets [payment.Batch.Copied]. It reads a row for each copy, so it is left to those who show a batch.
func (j *Journal) FillCopied(ctx context.Context, batches ...*payment.Batch) error {
	for _, b := range batches {
		if b.Breakdown.Sum(payment.Filter{Kind: payment.KindCopy}).Count == 0 {
			continue
		}
		var err error
		if b.Copied, err = j.breakdownOf(ctx, fromCopied, b.First, b.Last()); err != nil {
			return err
		}
	}
	return nil
}

// breakdownOf tallies the payments that a FROM clause selects as p, as one batch would count them.
func (j *Journal) breakdownOf(ctx context.Context, from string, args ...any) (payment.Breakdown, error) {
	breakdown, err := scanBreakdown(ctx, j, `SELECT p.state, p.kind, CASE WHEN p.`+isOpen+` THEN '' ELSE p.code END, p.holds,
		p.unseen AND p.state IN ('refused', 'returned') AND p.kind = 'payment', COUNT(*), CAST(SUM(p.cents) AS BIGINT)`+from+` GROUP BY 1, 2, 3, 4, 5`, args...)
	return breakdown.WithinBatch(), err
}

// CountedIn returns the newest batch after b with a copy that stands for a payment which b shows, or [payment.ErrNotFound].
func (j *Journal) CountedIn(ctx context.Context, b *payment.Batch) (*payment.Batch, error) {
	const copiesOf = `SELECT line.batch FROM payments line JOIN ` + standsFor + ` WHERE links.other `
	query, args := copiesOf+`BETWEEN ? AND ?`, []any{b.First, b.Last()}
	if len(b.Copied) > 0 {
		query, args = query+` UNION ALL `+copiesOf+`IN (SELECT p.id`+fromCopied+`)`, append(args, b.First, b.Last())
	}
	return sqldb.First(j.batchesWithTallies(ctx, selectBatches+`WHERE first = (SELECT MAX(batch) FROM (`+query+`) copies) AND first > ?`, append(args, b.First)...))
}

// Remainder tallies what a batch's lines show, without the payments that a newer batch's copies stand for.
func (j *Journal) Remainder(ctx context.Context, b *payment.Batch) (payment.Breakdown, error) {
	return j.breakdownOf(ctx, ` FROM payments line LEFT JOIN `+standsFor+` JOIN payments p ON p.id = COALESCE(links.other, line.id)
		WHERE line.id BETWEEN ? AND ? AND NOT EXISTS (SELECT 1 FROM payments line JOIN `+standsFor+` WHERE links.other = p.id AND line.batch > ?)`,
		b.First, b.Last(), b.First)
}

// HasOwnToApprove reports whether a batch has a payment that awaits approval, and that no copy stands for.
func (j *Journal) HasOwnToApprove(ctx context.Context, b *payment.BatchHeader) (bool, error) {
	return sqldb.Value[bool](ctx, j, `SELECT EXISTS (SELECT 1 FROM payments p WHERE state = 'held' AND `+notPendingOrSettled+`
		AND id BETWEEN ? AND ? AND holds & ? <> 0 AND NOT EXISTS (SELECT 1 FROM payments line JOIN `+standsFor+` WHERE links.other = p.id))`,
		b.First, b.Last(), int(payment.HoldApproval))
}

// A Share is some of a batch's payments, in order.
type Share struct {
	Batch   *payment.Batch
	Numbers []int64
}

// Copied returns the payments that a batch's copies stand for, by the batch that pays them, oldest first.
func (j *Journal) Copied(ctx context.Context, b *payment.Batch) ([]Share, error) {
	if len(b.Copied) == 0 {
		return nil, nil
	}
	numbers, err := sqldb.Column[int64](ctx, j, `SELECT DISTINCT p.id`+fromCopied+`ORDER BY p.id`, b.First, b.Last())
	if err != nil {
		return nil, err
	}
	return j.Shares(ctx, numbers)
}

// Shares divides the numbers of payments, which are in order, by batch.
func (j *Journal) Shares(ctx context.Context, numbers []int64) (shares []Share, err error) {
	for len(numbers) > 0 {
		b, err := sqldb.First(j.batchesWithTallies(ctx, selectBatches+`WHERE first = (SELECT batch FROM payments WHERE id = ?)`, numbers[0]))
		if err != nil {
			return nil, err
		}
		end, _ := slices.BinarySearch(numbers, b.Last()+1)
		shares, numbers = append(shares, Share{b, numbers[:end]}), numbers[end:]
	}
	return shares, nil
}

// A Line is an entry of a batch, and the payment that it shows: itself, or the one that it stands for.
type Line struct{ Own, Shows *payment.Entry }

// Shown is the line as people see it.
func (l Line) Shown() *payment.Entry {
	if l.Own == l.Shows {
		return l.Own
	}
	return l.Own.Showing(l.Shows)
}

// LinesOf returns the line of each entry.
func (j *Journal) LinesOf(ctx context.Context, entries []*payment.Entry) ([]Line, error) {
	var numbers []int64
	for _, e := range entries {
		numbers = append(numbers, e.StandsFor())
	}
	originals, err := j.EntriesByNumber(ctx, numbers)
	lines := make([]Line, len(entries))
	for i, e := range entries {
		lines[i] = Line{e, e}
		if original := originals[e.StandsFor()]; original != nil {
			lines[i].Shows = original
		}
	}
	return lines, err
}

// Lines yields, in order, the lines of a batch after a sequence number that show a payment which matches a filter.
func (j *Journal) Lines(ctx context.Context, b *payment.Batch, f payment.Filter, afterSequence int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for w := (Window{Past: b.First - 1 + int64(afterSequence), Rising: true, Limit: pageSize}); ; {
			var lines []Line
			page, err := j.Payments(ctx, b, f, w)
			if err == nil {
				lines, err = j.LinesOf(ctx, page)
			}
			if err != nil {
				yield(Line{}, err)
				return
			}
			for _, line := range lines {
				if !yield(line, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			w.Past = page[pageSize-1].Number
		}
	}
}

// OrderedElsewhere returns those of some payments that a batch outside their run orders too, with a
// copy; or that a version after b does, with a copy or with a correction that is still held.
func (j *Journal) OrderedElsewhere(ctx context.Context, b *payment.Batch, numbers []int64) (ordered []int64, err error) {
	for chunk := range slices.Chunk(numbers, rowsPerFetch) {
		err := j.Each(ctx, func(rows *sql.Rows) error {
			ordered = append(ordered, 0)
			return rows.Scan(&ordered[len(ordered)-1])
		}, `SELECT links.other FROM links JOIN payments p ON p.id = links.payment JOIN batches b ON b.first = p.batch
			WHERE links.other IN (`+j.SelectNumbers+`) AND b.sealed AND (b.version_of <> ? OR b.first > ?)
			AND (links.kind = 'copy' AND p.kind = 'copy' OR links.kind = 'repeat' AND p.holds & ? <> 0 AND b.version_of = ?)`,
			sqldb.JSONArray(chunk), int64(b.VersionOf), b.First, int(payment.HoldRepeat), int64(b.VersionOf))
		if err != nil {
			return nil, err
		}
	}
	return ordered, nil
}
