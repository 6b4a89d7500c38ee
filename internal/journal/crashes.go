package journal

import (
	"cmp"
	"context"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// BeginStaging marks a batch as being staged, until [Journal.EndStaging] or [Journal.Seal]. If the
// mark is there already, the process that made it has died. BeginStaging then returns how many
// have died since the batch last made progress; otherwise zero.
func (j *Journal) BeginStaging(ctx context.Context, b *payment.BatchHeader) (crashes int, err error) {
	err = j.write(ctx, func(t *tx) error {
		counts, err := sqldb.Column[int](ctx, t, `UPDATE batches SET crashes = crashes + 1 WHERE first = ? AND staging RETURNING crashes`, b.First)
		if crashes = cmp.Or(counts...); err != nil {
			return err
		}
		return t.Exec(`UPDATE batches SET staging = TRUE WHERE first = ?`, b.First)
	})
	return crashes, err
}

// EndStaging records that the process has outlived a try that did not seal the batch.
func (j *Journal) EndStaging(ctx context.Context, b *payment.BatchHeader) error {
	return j.write(ctx, func(t *tx) error {
		return t.Exec(`UPDATE batches SET staging = FALSE WHERE first = ?`, b.First)
	})
}
