package bankfiles

import (
	"context"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// Purge removes the bytes, and people's words, of the files created before a time whose batches have all been purged.
func Purge(t *sqldb.Tx, before time.Time) error {
	return dropContent(t, `created_at < ? AND NOT EXISTS (
		SELECT 1 FROM bank_orders o JOIN payments p ON p.id = o.payment JOIN batches b ON b.first = p.batch WHERE o.file = f.id AND NOT b.purged)`,
		sqldb.Millis(before))
}

// DropHolding removes the same of the files that have an order of a payment.
func DropHolding(t *sqldb.Tx, number int64) error {
	return dropContent(t, `id IN (SELECT file FROM bank_orders WHERE payment = ?)`, number)
}

func dropContent(t *sqldb.Tx, condition string, value int64) error {
	files := ` FROM bank_files f WHERE content <> '' AND NOT ` + IsWaiting + ` AND ` + condition + `)`
	return errors.Join(
		t.Exec(`DELETE FROM chunks WHERE blob IN (SELECT content`+files, value),
		t.Exec(`UPDATE bank_file_events SET reason = '' WHERE file IN (SELECT id`+files, value),
		t.Exec(`UPDATE bank_files SET content = '' WHERE id IN (SELECT id`+files, value))
}

// PurgedBankFiles lists an account's files whose bytes have been removed.
func (s *Store) PurgedBankFiles(ctx context.Context, name account.Name) ([]payment.FileID, error) {
	return sqldb.Column[payment.FileID](ctx, s.db, `SELECT id FROM bank_files WHERE account = ? AND content = ''`, string(name))
}
