package blobs

import (
	"context"
	"errors"
	"io"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// selectFiles lists the stored files that a batch or an answer needs, each with its batch's id, and the bank files and retornos, each with its own.
// A batch that was cancelled while it was set aside has no more use for its file.
const selectFiles = `SELECT source AS blob, id FROM batches WHERE NOT purged AND NOT (sealed AND set_aside <> '')
	UNION ALL SELECT content, COALESCE((SELECT id FROM batches WHERE first = batch), '') FROM answers
	UNION ALL SELECT content, id FROM bank_files WHERE content <> ''
	UNION ALL SELECT content, id FROM retornos WHERE content <> ''`

// SelectDamaged selects the ids of the files that are on record as damaged.
const SelectDamaged = `SELECT blob FROM damaged_files`

// recordDamagedFile does nothing for a file that has expired, or that nothing refers to yet.
func (s *Store) recordDamagedFile(ctx context.Context, id payment.BlobID) error {
	batches, err := sqldb.Column[string](ctx, s.db, `SELECT id FROM (`+selectFiles+`) f WHERE blob = ? AND blob NOT IN (`+SelectDamaged+`)`, string(id))
	if len(batches) == 0 {
		return err
	}
	s.log.Error("a stored file is damaged", "batchId", batches[0], "blob", id)
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`INSERT INTO damaged_files VALUES (?) ON CONFLICT DO NOTHING`, string(id))
	})
}

// RecheckFiles takes off the record the damaged files that read whole again, or are no longer needed.
func (s *Store) RecheckFiles(ctx context.Context) error {
	ids, err := sqldb.Column[payment.BlobID](ctx, s.db, SelectDamaged)
	for _, id := range ids {
		_, readErr := io.Copy(io.Discard, Open(ctx, s.db, id))
		err = errors.Join(err, s.db.Write(ctx, func(t *sqldb.Tx) error {
			return t.Exec(`DELETE FROM damaged_files WHERE blob = ? AND (? OR blob NOT IN (SELECT blob FROM (`+selectFiles+`) f))`, string(id), readErr == nil)
		}))
	}
	return err
}

// Verify reads every file that a batch needs, and adds to damaged the id of each batch that has a damaged one.
func Verify(ctx context.Context, q sqldb.Querier, damaged map[string]bool) error {
	type file struct {
		blob    payment.BlobID
		batchID string
	}
	files, err := sqldb.All(ctx, q, func(f *file) []any { return []any{&f.blob, &f.batchID} }, `SELECT * FROM (`+selectFiles+`) f WHERE id <> ''`)
	for _, f := range files {
		if _, err := io.Copy(io.Discard, Open(ctx, q, f.blob)); errors.Is(err, payment.ErrDamaged) {
			damaged[f.batchID] = true
		} else if err != nil {
			return err
		}
	}
	return err
}
