package journal

import (
	"context"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// OpenBeside tallies the open payments of another version that none of a batch's copies stands for.
func (j *Journal) OpenBeside(ctx context.Context, other, b *payment.BatchHeader) (payment.Breakdown, error) {
	return scanBreakdown(ctx, j, `SELECT p.state, p.kind, '', p.holds, FALSE, COUNT(*), CAST(SUM(p.cents) AS BIGINT)
		FROM payments p WHERE p.id BETWEEN ? AND ? AND p.`+isOpen+` AND NOT EXISTS (SELECT 1 FROM links
			WHERE other = p.id AND links.kind = 'copy' AND basis = 'decided' AND payment BETWEEN ? AND ?)
		GROUP BY p.state, p.kind, p.holds`, other.First, other.Last(), b.First, b.Last())
}

// HasReplaced reports whether a replace has put a newer version in the place of an older one.
func (j *Journal) HasReplaced(ctx context.Context, newer, older *payment.BatchHeader) (bool, error) {
	const between = `SELECT 1 FROM links WHERE payment BETWEEN ? AND ? AND other BETWEEN ? AND ? AND `
	return sqldb.First(sqldb.Column[bool](ctx, j, `SELECT EXISTS (`+between+`kind = 'copy' AND basis = 'decided')
		OR EXISTS (`+between+`kind IN ('replaced-by', 'replaced-by-batch'))`,
		newer.First, newer.Last(), older.First, older.Last(), older.First, older.Last(), newer.First, newer.Last()))
}
