package journal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/journal/matchkeys"
	"github.com/remessa/remessa/internal/journal/retornos"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/payment"
)

// FinishedAt returns the time of a batch's last answer, from which retention counts. It is zero while the batch is unfinished.
func (j *Journal) FinishedAt(ctx context.Context, b *payment.BatchHeader) (time.Time, error) {
	at, err := sqldb.Value[int64](ctx, j, `SELECT CASE WHEN `+isFinished+` THEN news_at ELSE 0 END FROM batches b WHERE first = ?`, b.First)
	if at == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(at), err
}

// Erase removes the details and the hashes of some payments of finished batches, given in order. A file
// cannot be edited, so every file that holds one of them goes whole. record describes each transaction to the trail.
//
// A payment can be searched for until its last trace goes, so an erasure that fails can be asked for again.
func (j *Journal) Erase(ctx context.Context, numbers []int64, record func(payments int) audit.Entry) error {
	spans := make([]matchkeys.Span, len(numbers))
	for i, number := range numbers {
		spans[i] = matchkeys.Span{From: number, To: number}
	}
	if err := matchkeys.Remove(ctx, storeDatabase{j}, spans); err != nil {
		return err
	}
	const paymentsPerErasure = 100 // Each takes several statements.
	for some := range slices.Chunk(numbers, paymentsPerErasure) {
		err := j.write(ctx, func(t *tx) error {
			for _, number := range some {
				if err := t.erase(number); err != nil {
					return err
				}
			}
			return trail.Add(t.Tx, record(len(some)))
		})
		if err != nil {
			return err
		}
	}
	return j.EmptyLog(ctx)
}

func (t *tx) erase(number int64) error {
	b, err := sqldb.One(t.Ctx, t, batchTargets, selectBatches+`b WHERE first = (SELECT batch FROM payments WHERE id = ?) AND `+isFinished, number)
	if sqldb.IsNotFound(err) {
		return errors.New("a batch was reopened while one of its payments was being erased")
	} else if err != nil {
		return err
	}
	return errors.Join(
		t.dropFiles(b),
		bankfiles.DropHolding(t.Tx, number),
		retornos.DropNaming(t.Tx, number),
		t.Exec(`DELETE FROM webhooks WHERE batch = ?`, b.First),
		// A label is the hash of a reference, which may be this payee's CPF.
		t.Exec(`UPDATE batches SET labels = '[]' WHERE first = ?`, b.First),
		t.removeFrom(&b.BatchHeader, number, number, removeDetailsAndHashes))
}
