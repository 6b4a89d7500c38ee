package journal

import (
	"context"
	"database/sql"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// inRun is true of the payments in a range of numbers, given twice, and of those that its copies stand for.
const inRun = `(id BETWEEN ? AND ? OR id IN (SELECT p.id` + fromCopied + `))`

// Samples returns the number of one payment of each kind that a batch has held or refused. Those of
// a kind are alike in what decides whether an action is allowed, so trying one tells about the rest.
func (j *Journal) Samples(ctx context.Context, b *payment.Batch) (numbers []int64, err error) {
	for _, state := range []payment.State{payment.Held, payment.Refused} {
		if b.Run().Tallies[state].Count == 0 {
			continue
		}
		found, err := sqldb.Column[int64](ctx, j, `SELECT MIN(id) FROM payments p WHERE state = ? AND `+notPendingOrSettled+`
			AND `+inRun+` AND (state = 'held' OR attempt_failed OR original_unpaid OR attention <> '')
			GROUP BY holds, waived, attempt_failed, original_unpaid, misread, in_doubt, attention, sent_at > 0,
				(SELECT o.state || ' ' || o.holds || CASE WHEN o.sent_at > 0 THEN ' sent' ELSE '' END
					FROM links JOIN payments o ON o.id = other WHERE payment = p.id AND `+linksOriginal+`)`,
			string(state), b.First, b.Last(), b.First, b.Last())
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, found...)
	}
	return numbers, nil
}

// CountSent counts a batch's pending payments that have been sent, with those that its copies stand for.
func (j *Journal) CountSent(ctx context.Context, b *payment.BatchHeader) (int, error) {
	return sqldb.Value[int](ctx, j, `SELECT COUNT(*) FROM payments WHERE `+isSent+` AND `+inRun, b.First, b.Last(), b.First, b.Last())
}

// CountRepeated counts, by state, the payments of an earlier batch that a later one copies or repeats.
func (j *Journal) CountRepeated(ctx context.Context, earlier, later *payment.BatchHeader) (map[payment.State]int, error) {
	counts := map[payment.State]int{}
	err := j.Each(ctx, func(rows *sql.Rows) error {
		var state string
		var count int
		err := rows.Scan(&state, &count)
		counts[payment.State(state)] = count
		return err
	}, `SELECT state, COUNT(*) FROM payments WHERE id IN
		(SELECT other FROM links WHERE other BETWEEN ? AND ? AND payment BETWEEN ? AND ? AND `+linksOriginal+`) GROUP BY state`,
		earlier.First, earlier.Last(), later.First, later.Last())
	return counts, err
}
