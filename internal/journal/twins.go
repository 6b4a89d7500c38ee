package journal

import (
	"context"
	"database/sql"
	"time"

	"github.com/remessa/remessa/internal/lifecycle"
)

// The index payments_twins divides days by this.
var _ = [1]struct{}{}[lifecycle.PeriodDays-8]

const stands = `state NOT IN ('refused', 'cancelled', 'returned')`

// twinSearchTime bounds a search that streams while its results are acted on.
const twinSearchTime = 30 * time.Minute

func scanTwin(rows *sql.Rows) (e lifecycle.Entry, batch int64, err error) {
	err = rows.Scan((*large)(&e.Print.Twin), (*large)(&e.Number), (*large)(&batch),
		(*large)(&e.Print.Reference), (*small)(&e.Print.Day), (*string)(&e.Date))
	return e, batch, err
}

// EachTwinGroup finds the payments of a staged batch that share payer,
// destination and amount with an earlier one of a near date. It calls judge
// once for each such group, with the batch's own and the earlier ones, in order.
func (j *Journal) EachTwinGroup(
	ctx context.Context, b *lifecycle.Identity, judge func(later, earlier []lifecycle.Twin) error,
) error {
	if b.First == 1 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, twinSearchTime)
	defer cancel()
	rows, err := j.db.QueryContext(ctx, j.spell(`
		WITH suspects AS MATERIALIZED (
			SELECT DISTINCT n.twin, n.twin_day / 8 AS period FROM payments n
			WHERE n.id BETWEEN ? AND ? AND n.twin <> 0 AND (
				EXISTS (SELECT 1 FROM payments e WHERE e.twin_day / 8 = (n.twin_day - 4) / 8 AND e.twin = n.twin AND e.id < ?) OR
				EXISTS (SELECT 1 FROM payments e WHERE e.twin_day / 8 = (n.twin_day + 4) / 8 AND e.twin = n.twin AND e.id < ?))
		)
		SELECT DISTINCT p.twin, p.id, p.batch, p.twin_ref, p.twin_day, p.date FROM suspects s CROSS JOIN payments p
		WHERE p.twin_day / 8 IN (s.period - 1, s.period, s.period + 1) AND p.twin = s.twin
		AND p.id <= ? AND (p.id >= ? OR `+stands+`) ORDER BY p.twin, p.id`),
		b.First, b.Last(), b.First, b.First, b.Last(), b.First)
	if err != nil {
		return err
	}
	defer rows.Close()

	var later, earlier []lifecycle.Twin
	var group int64
	for rows.Next() {
		e, batch, err := scanTwin(rows)
		if err != nil {
			return err
		}
		if e.Batch, err = j.identity(ctx, j, batch); err != nil {
			return err
		}
		if e.Print.Twin != group {
			if err := judge(later, earlier); err != nil {
				return err
			}
			group, later, earlier = e.Print.Twin, later[:0], earlier[:0]
		}
		if e.Number < b.First {
			earlier = append(earlier, e.Twin())
		} else {
			later = append(later, e.Twin())
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return judge(later, earlier)
}

// twinsOf also sees batches that are still being staged: their own search may
// already have passed this payment over as refused.
func (t *tx) twinsOf(of *lifecycle.Entry, untilDay int) ([]lifecycle.Twin, error) {
	last := of.Print.Period()
	if of.Print.Day != 0 {
		last = max(last, untilDay/lifecycle.PeriodDays)
	}
	var twins []lifecycle.Twin
	var batches []int64
	for period := of.Print.Period() - 1; period <= last+1; period++ {
		err := t.each(t.ctx, func(rows *sql.Rows) error {
			e, batch, err := scanTwin(rows)
			twins, batches = append(twins, e.Twin()), append(batches, batch)
			return err
		}, `SELECT twin, id, batch, twin_ref, twin_day, date FROM payments
			WHERE twin_day / 8 = ? AND twin = ? AND batch <> ? AND `+stands, period, of.Print.Twin, of.Batch.First)
		if err != nil {
			return nil, err
		}
	}
	for i := range twins {
		var err error
		if twins[i].Batch, err = t.identity(t.ctx, t, batches[i]); err != nil {
			return nil, err
		}
	}
	return twins, nil
}
