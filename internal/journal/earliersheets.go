package journal

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// hashEarlierSheets records the SHA-256 of each spreadsheet that format 2 stored. A file that is purged or damaged gets none.
func (t *tx) hashEarlierSheets() error {
	batches, err := sqldb.All(t.Ctx, t, batchTargets, selectBatches+`WHERE format IN (?, ?) AND NOT purged`, string(payment.CSV), string(payment.XLSX))
	if err != nil {
		return err
	}
	for _, b := range batches {
		hash := sha256.New()
		_, err := io.Copy(hash, openBlob(t.Ctx, t, b.Source, nil))
		if err == nil {
			err = t.Exec(`INSERT INTO earlier_sheets VALUES (?, ?)`, hash.Sum(nil), b.First)
		}
		if err != nil && !errors.Is(err, payment.ErrDamaged) {
			return err
		}
	}
	return nil
}

// EarlierSheets returns the batches that an earlier release made of the spreadsheet with a SHA-256, if
// they are the customer's, were the customer's until their payer moved, or are the payer's. It leaves out a
// batch that was cancelled while it was set aside: that one paid nothing, and its file is to be sent again.
func (j *Journal) EarlierSheets(ctx context.Context, customer splitter.CustomerName, payer string, hash []byte) ([]*payment.Batch, error) {
	return sqldb.All(ctx, j, batchTargets, selectBatches+`b WHERE first IN (SELECT batch FROM earlier_sheets WHERE hash = ?)
		AND NOT (sealed AND set_aside <> '')
		AND (customer = ? OR payer = ? AND payer <> ''
			OR EXISTS (SELECT 1 FROM moved_batches m WHERE m.customer = ? AND m.id = b.id AND m.payer = b.payer))
		ORDER BY first`, hash, string(customer), payer, string(customer))
}
