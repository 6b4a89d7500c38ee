package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
)

// Purge removes the personal data of batches that were finished, reported and
// delivered before a time, and the answers about other files. The batch's key
// and each payment's fingerprint stay, so an old file is still not paid again. It
// returns how many batches it purged.
func (j *Journal) Purge(ctx context.Context, before time.Time) (int, error) {
	batches, err := sqldb.All(ctx, j, batchTargets, selectBatches+`b WHERE NOT purged AND news_at < ? AND `+isFinished, sqldb.Millis(before))
	if err != nil {
		return 0, err
	}
	for i, b := range batches {
		if err := j.purge(ctx, b); err != nil {
			return i, err
		}
	}
	if err := j.PurgeRetornos(ctx, before); err != nil {
		return len(batches), err
	}
	return len(batches), j.write(ctx, func(t *tx) error {
		if err := bankfiles.Purge(t.Tx, before); err != nil {
			return err
		}
		return t.dropAnswers(`batch = 0 AND delivered AND created_at < ?`, sqldb.Millis(before))
	})
}

const isFinished = `published = total AND revision = reported
	AND NOT EXISTS (SELECT 1 FROM tallies WHERE batch = b.first AND state IN ('pending', 'scheduled', 'held') AND count > 0)
	AND NOT EXISTS (SELECT 1 FROM payments WHERE attention <> '' AND batch = b.first)
	AND NOT EXISTS (SELECT 1 FROM answers WHERE batch = b.first AND NOT delivered)`

func (j *Journal) purge(ctx context.Context, b *payment.Batch) error {
	const step = 2_000
	for from := b.First; from <= b.Last(); from += step {
		to := min(from+step-1, b.Last())
		err := j.write(ctx, func(t *tx) error {
			// A person may have retried one of them since the batch was picked.
			entries, err := t.entries(ctx, t, `WHERE id BETWEEN ? AND ? AND NOT `+isOpen, from, to)
			if err != nil {
				return err
			}
			for _, e := range entries {
				was := *e
				e.Body, e.Reference, e.Document, e.PayeeName, e.Reason = "", "", "", "", reason.Reason{}
				if err := t.save(e, &was); err != nil {
					return err
				}
			}
			if err := t.deleteSearchRows(from, to); err != nil {
				return err
			}
			return t.Exec(`UPDATE events SET reason = '' WHERE batch = ? AND (payment = 0 OR payment BETWEEN ? AND ?)`, b.First, from, to)
		})
		if err != nil {
			return err
		}
	}
	return j.write(ctx, func(t *tx) error {
		done, err := t.Affects(`UPDATE batches AS b SET purged = TRUE, file_name = '', notes = '' WHERE first = ? AND `+isFinished, b.First)
		if !done {
			return err
		}
		if err := t.Exec(`DELETE FROM chunks WHERE blob = ?`, string(b.Source)); err != nil {
			return err
		}
		return t.dropAnswers(`batch = ?`, b.First)
	})
}

func (t *tx) dropAnswers(where string, value int64) error {
	if err := t.Exec(`DELETE FROM chunks WHERE blob IN (SELECT content FROM answers WHERE `+where+`)`, value); err != nil {
		return err
	}
	return t.Exec(`DELETE FROM answers WHERE `+where, value)
}
