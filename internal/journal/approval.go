package journal

import (
	"context"
	"database/sql"

	"github.com/remessa/remessa/internal/payment"
)

// ToApprove tallies the payments of a batch that await approval.
func (j *Journal) ToApprove(ctx context.Context, b *payment.Identity) (payment.ToApprove, error) {
	var approval payment.ToApprove
	err := j.each(ctx, func(rows *sql.Rows) error {
		var holds payment.Holds
		var tally payment.Tally
		err := rows.Scan(&holds, &tally.Count, &tally.Cents)
		approval.Add(holds, tally)
		return err
	}, `SELECT holds, COUNT(*), CAST(SUM(cents) AS BIGINT) FROM payments WHERE state = 'held' AND `+notPendingOrSettled+`
		AND id BETWEEN ? AND ? AND holds & ? <> 0 GROUP BY holds`, b.First, b.Last(), int(payment.HoldApproval))
	return approval, err
}
