// Package archived stores what the accounts' archives have shown since a restore: which of
// their files were read, and the orders in them that no payment of the journal has yet.
package archived

import (
	"context"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// A Store has what can be done to these tables without touching a payment.
type Store struct{ db sqldb.Database }

// New returns the store of a database.
func New(db sqldb.Database) *Store { return &Store{db} }

// Distrust stops every account until its archive is read and its NSA is confirmed. Orders that
// an earlier restore found stay, since the archive may have lost them meanwhile.
func Distrust(t *sqldb.Tx) error {
	return errors.Join(t.Exec(`DELETE FROM archived_files`), t.Exec(`UPDATE bank_accounts SET archive_unread = TRUE, nsa_unconfirmed = TRUE`))
}

// SetInArchive records that a file of the journal is in its account's archive.
func (s *Store) SetInArchive(ctx context.Context, id payment.FileID) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`INSERT INTO archived_files VALUES (?) ON CONFLICT DO NOTHING`, string(id))
	})
}

// AddArchivedFile adds a file that was handed over after the backup, once all of its orders are stored. The account's
// next NSA moves past it, and then needs a person's confirmation, since still later files may be missing from the archive.
func (s *Store) AddArchivedFile(ctx context.Context, a *account.Saved, file payment.BankFile, found payment.Event) error {
	column := "next_nsa"
	if file.Agreement != a.Agreement {
		column = "next_payroll_nsa"
	}
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		f := file
		if _, err := bankfiles.Get(t.Ctx, t, f.ID); !sqldb.IsNotFound(err) {
			return err
		}
		if err := bankfiles.TakeSecond(t, &f); err != nil {
			return err
		}
		return errors.Join(blobs.Keep(t, f.Content), bankfiles.Insert(t, &f), bankfiles.Update(t, &f), bankfiles.AddEvent(t, f.ID, found),
			t.Exec(`UPDATE bank_accounts SET `+column+` = ?, nsa_unconfirmed = TRUE WHERE name = ? AND `+column+` <= ?`, f.NSA+1, string(a.Name), f.NSA))
	})
}

// SetArchiveRead records that all of an account's archive has been read and applied.
func (s *Store) SetArchiveRead(ctx context.Context, name account.Name) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`UPDATE bank_accounts SET archive_unread = FALSE WHERE name = ?`, string(name))
	})
}

// Files returns the files that were read.
func Files(ctx context.Context, q sqldb.Querier) (map[payment.FileID]bool, error) {
	ids, err := sqldb.Column[payment.FileID](ctx, q, `SELECT file FROM archived_files`)
	read := map[payment.FileID]bool{}
	for _, id := range ids {
		read[id] = true
	}
	return read, err
}

// AddArchivedOrders stores orders. One that is in two files belongs to the later, since the earlier must have been voided.
func (s *Store) AddArchivedOrders(ctx context.Context, orders []payment.ArchivedOrder) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error { return addOrders(t, orders) })
}

func addOrders(t *sqldb.Tx, orders []payment.ArchivedOrder) (err error) {
	for _, o := range orders {
		err = errors.Join(err, t.Exec(`INSERT INTO archived_orders (`+columns+`) VALUES (`+sqldb.Placeholders(9)+`)
			ON CONFLICT (seu_numero) DO UPDATE SET file = excluded.file, nsa = excluded.nsa, filed_at = excluded.filed_at, date = excluded.date
			WHERE excluded.filed_at > archived_orders.filed_at`,
			o.SeuNumero, string(o.Account), string(o.File), o.NSA, sqldb.Millis(o.FiledAt), string(o.Date), o.AmountCents, int64(o.Destination), int64(o.Document)))
	}
	return err
}

// Claim makes an order that of a payment's current attempt, so that the bank's records match it.
func Claim(t *sqldb.Tx, o *payment.ArchivedOrder, e *payment.Entry) error {
	return errors.Join(
		t.Exec(`INSERT INTO bank_orders (account, seu_numero, payment, attempt, file, date) VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT (account, seu_numero) DO UPDATE SET file = excluded.file, date = excluded.date`,
			string(o.Account), o.SeuNumero, e.Number, e.Attempt, string(o.File), string(o.Date)),
		t.Exec(`UPDATE bank_files SET needs_approval = TRUE WHERE id = ? AND ?`, string(o.File), e.NeedsApproval()),
		t.Exec(`DELETE FROM archived_orders WHERE seu_numero = ?`, o.SeuNumero))
}

// Any reports whether there are orders that no payment has claimed.
func Any(ctx context.Context, q sqldb.Querier) (bool, error) {
	return sqldb.Value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM archived_orders)`)
}

const columns = `seu_numero, account, file, nsa, filed_at, date, cents, destination, document`

func targets(o *payment.ArchivedOrder) []any {
	return []any{&o.SeuNumero, &o.Account, &o.File, &o.NSA, (*sqldb.Time)(&o.FiledAt), &o.Date, &o.AmountCents, &o.Destination, &o.Document}
}

// BySeuNumero returns those of the orders that are stored.
func BySeuNumero(ctx context.Context, q sqldb.Querier, seuNumeros []string) (map[string]*payment.ArchivedOrder, error) {
	found := map[string]*payment.ArchivedOrder{}
	if len(seuNumeros) == 0 {
		return found, nil
	}
	args := make([]any, len(seuNumeros))
	for i, seuNumero := range seuNumeros {
		args[i] = seuNumero
	}
	orders, err := sqldb.All(ctx, q, targets, `SELECT `+columns+` FROM archived_orders WHERE seu_numero IN (`+sqldb.Placeholders(len(args))+`)`, args...)
	for _, o := range orders {
		found[o.SeuNumero] = o
	}
	return found, err
}

// ToPayeeOf returns the orders that have a payment's destination or document.
func ToPayeeOf(ctx context.Context, q sqldb.Querier, e *payment.Entry) ([]*payment.ArchivedOrder, error) {
	f := &e.Fingerprint
	return sqldb.All(ctx, q, targets, `SELECT `+columns+` FROM archived_orders WHERE destination IN (?, ?) AND destination <> 0
		UNION SELECT `+columns+` FROM archived_orders WHERE document = ? AND document <> 0 ORDER BY filed_at`,
		int64(f.Destination), int64(f.Alias), int64(f.Document))
}

// DropArchivedHashes removes the payees' hashes from the orders that were filed, and due, before a time. The
// orders themselves stay, so that their batch is not paid if it is sent again, however late.
func (s *Store) DropArchivedHashes(ctx context.Context, before time.Time) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`UPDATE archived_orders SET destination = 0, document = 0 WHERE filed_at < ? AND date < ? AND (destination <> 0 OR document <> 0)`,
			sqldb.Millis(before), string(calendar.DateOf(before)))
	})
}
