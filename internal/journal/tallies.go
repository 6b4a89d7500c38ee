package journal

import (
	"context"
	"database/sql"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// selectBreakdown takes the refusals of a batch that is past retention as seen.
const selectBreakdown = `SELECT state, kind, code, holds, unseen AND NOT purged, count, tallies.cents FROM tallies JOIN batches ON first = batch `

func readBreakdown(ctx context.Context, q sqldb.Querier, where string, args ...any) (payment.Breakdown, error) {
	return scanBreakdown(ctx, q, selectBreakdown+where+` AND count > 0`, args...)
}

func scanBreakdown(ctx context.Context, q sqldb.Querier, query string, args ...any) (payment.Breakdown, error) {
	breakdown := payment.Breakdown{}
	return breakdown, q.Each(ctx, func(rows *sql.Rows) error {
		var g payment.Group
		var tally payment.Tally
		err := rows.Scan(&g.State, &g.Kind, &g.Code, &g.Holds, &g.Unseen, &tally.Count, &tally.Cents)
		breakdown.Add(g, tally)
		return err
	}, query, args...)
}

func readTallies(ctx context.Context, q sqldb.Querier, b *payment.Batch) (err error) {
	if b.Sealed {
		b.Breakdown, err = readBreakdown(ctx, q, `WHERE batch = ?`, b.First)
		b.Breakdown = b.Breakdown.WithinBatch()
	} else {
		b.Breakdown = payment.Breakdown{{State: payment.Pending, Kind: payment.KindPayment}: {Count: b.Total, Cents: b.AmountCents}}
	}
	b.Tallies = b.Breakdown.ByState()
	return err
}

// Breakdown tallies the entries of every sealed batch that are neither pending nor settled.
func (s Scoped) Breakdown(ctx context.Context) (payment.Breakdown, error) {
	return readBreakdown(ctx, s.journal, s.where()+`state IN ('scheduled', 'held', 'refused', 'returned', 'cancelled', 'applied') AND sealed`, s.args()...)
}

// Unseen tallies the refusals and returns that nobody has marked as seen.
func (s Scoped) Unseen(ctx context.Context) (payment.Tally, error) {
	breakdown, err := readBreakdown(ctx, s.journal, s.where()+`unseen AND sealed`, s.args()...)
	return breakdown.Unseen(), err
}

// BatchesWithUnseen lists the newest batches that have refusals or returns which nobody has marked as seen.
func (s Scoped) BatchesWithUnseen(ctx context.Context, limit int) ([]*payment.Batch, error) {
	return s.journal.batchesWithTallies(ctx, selectBatches+s.whereBatches()+`sealed AND NOT purged AND first IN (
		SELECT batch FROM tallies WHERE unseen AND count > 0) ORDER BY first DESC LIMIT ?`, s.args(limit)...)
}
