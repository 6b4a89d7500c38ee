package journal

import (
	"context"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/journal/retornos"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// Purge removes the personal data of batches that were finished, reported and
// delivered before a time, and the answers about other files. The batch's key stays, so
// an old file is still a replay. The fingerprints are left to [Journal.DropHashes].
// It returns how many batches it purged.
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

// paymentsPerRemoval bounds a transaction of retention.
const paymentsPerRemoval = 2_000

func (j *Journal) purge(ctx context.Context, b *payment.Batch) error {
	if err := j.removeFromBatch(ctx, &b.BatchHeader, removeDetails); err != nil {
		return err
	}
	return j.write(ctx, func(t *tx) error { return t.dropFiles(b) })
}

func removeDetails(e *payment.Entry) {
	e.Body, e.Reference, e.Document, e.PayeeName = "", "", "", ""
	e.ForgetReason()
}

func (j *Journal) removeFromBatch(ctx context.Context, b *payment.BatchHeader, remove func(*payment.Entry)) error {
	for from := b.First; from <= b.Last(); from += paymentsPerRemoval {
		to := min(from+paymentsPerRemoval-1, b.Last())
		if err := j.write(ctx, func(t *tx) error { return t.removeFrom(b, from, to, remove) }); err != nil {
			return err
		}
	}
	return nil
}

// removeFrom applies remove to a range of a batch's payments, and clears what other tables repeat of their details.
func (t *tx) removeFrom(b *payment.BatchHeader, from, to int64, remove func(*payment.Entry)) error {
	// A person may have retried one of them since the batch was picked.
	entries, err := t.entries(t.Ctx, t, `WHERE id BETWEEN ? AND ? AND NOT `+isOpen, from, to)
	if err != nil {
		return err
	}
	for _, e := range entries {
		was := *e
		remove(e)
		if err := t.save(e, &was); err != nil {
			return err
		}
	}
	return errors.Join(
		t.deleteSearchRows(from, to),
		retornos.ClearDestinations(t.Tx, from, to),
		t.Exec(`UPDATE events SET reason = '' WHERE batch = ? AND (payment = 0 OR payment BETWEEN ? AND ?)`, b.First, from, to))
}

// dropFiles removes a finished batch's file, its answers, and the texts that came with it.
func (t *tx) dropFiles(b *payment.Batch) error {
	done, err := t.Affects(`UPDATE batches AS b SET purged = TRUE, file_name = '', notes = '', given_answers = '' WHERE first = ? AND `+isFinished, b.First)
	if !done {
		return err
	}
	return errors.Join(t.Exec(`DELETE FROM chunks WHERE blob = ?`, string(b.Source)), t.dropAnswers(`batch = ?`, b.First))
}

func (t *tx) dropAnswers(where string, value int64) error {
	if err := t.Exec(`DELETE FROM chunks WHERE blob IN (SELECT content FROM answers WHERE `+where+`)`, value); err != nil {
		return err
	}
	return t.Exec(`DELETE FROM answers WHERE `+where, value)
}
