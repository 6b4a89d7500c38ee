package journal

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// SuspectBatches returns the batches in which this process has read a damaged payment since the
// last call. With known set, it adds those that have damaged payments on record.
func (j *Journal) SuspectBatches(ctx context.Context, known bool) ([]*payment.BatchHeader, error) {
	var firsts []int64
	for first := range j.suspects.Range {
		j.suspects.Delete(first)
		firsts = append(firsts, first.(int64))
	}
	if len(firsts) == 0 && !known {
		return nil, nil
	}
	return sqldb.All(ctx, j, headerTargets, selectHeaders+`WHERE first IN (`+j.SelectNumbers+`)
		OR ? AND first IN (SELECT batch FROM damaged_batches UNION SELECT batch FROM tallies WHERE state = 'held' AND count > 0 AND holds & ? <> 0)`,
		sqldb.JSONArray(firsts), known, int64(payment.HoldDamaged))
}

// RecheckPayments reads all of a batch, and calls hold on each open payment whose hold for damage is missing
// or needless. It records how many are damaged, leaving out the cancelled, and logs a rise in that count.
func (j *Journal) RecheckPayments(ctx context.Context, b *payment.BatchHeader, hold func(*payment.Entry)) error {
	defer j.suspects.Delete(b.First) // The reads below note it again.
	var mismatched []int64
	damaged := 0
	for e, err := range j.stream(ctx, b.First, b.Last(), isSealed) {
		if err != nil {
			return err
		}
		if e.Damaged() && e.State != payment.Cancelled {
			damaged++
		}
		if e.State.Open() && e.Damaged() != (e.Holds&payment.HoldDamaged != 0) {
			mismatched = append(mismatched, e.Number)
		}
	}
	for numbers := range slices.Chunk(mismatched, pageSize) {
		if err := j.ChangeAll(ctx, numbers, hold); err != nil {
			return err
		}
	}
	before, err := sqldb.Value[int](ctx, j, `SELECT COALESCE(MAX(payments), 0) FROM damaged_batches WHERE batch = ?`, b.First)
	if err != nil || damaged == before {
		return err
	}
	if damaged > before {
		j.log.Error("the stored details of some payments are damaged; those that are open are held", "batchId", b.ID, "count", damaged)
	}
	return j.write(ctx, func(t *tx) error {
		if err := t.Exec(`DELETE FROM damaged_batches WHERE batch = ?`, b.First); err != nil || damaged == 0 {
			return err
		}
		return t.Exec(`INSERT INTO damaged_batches VALUES (?, ?)`, b.First, damaged)
	})
}

// Damage counts the payments and the stored files that are known to be damaged.
func (j *Journal) Damage(ctx context.Context) (payments, files int, err error) {
	counts, err := sqldb.One(ctx, j, func(n *[2]int) []any { return []any{&n[0], &n[1]} },
		`SELECT CAST(COALESCE(SUM(payments), 0) AS BIGINT), (SELECT COUNT(*) FROM damaged_files)
		FROM damaged_batches WHERE NOT (SELECT purged FROM batches WHERE first = batch)`)
	if err != nil {
		return 0, 0, err
	}
	return counts[0], counts[1], nil
}
