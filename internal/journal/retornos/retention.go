package retornos

import (
	"context"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment/bankrecord"
)

// PurgeRetornos removes the bytes of the retornos that came before a time, and the destinations in their records. A retorno
// stays whole while a payment that it names still has its details, since the two are compared.
func (s *Store) PurgeRetornos(ctx context.Context, before time.Time) error {
	ids, err := sqldb.Column[string](ctx, s.db, `SELECT id FROM retornos f WHERE content <> '' AND applied AND received_at < ? AND NOT EXISTS (
		SELECT 1 FROM retorno_records r CROSS JOIN bank_orders o CROSS JOIN details d
		WHERE r.retorno = f.id AND `+matches+` AND d.id = o.payment AND d.body <> '')`, sqldb.Millis(before))
	for _, id := range ids {
		err = errors.Join(err, s.db.Write(ctx, func(t *sqldb.Tx) error {
			return errors.Join(dropContent(t, id), t.Exec(`UPDATE retorno_records SET destination = '' WHERE retorno = ?`, id))
		}))
	}
	return err
}

// DropNaming removes the bytes of the applied retornos that name a payment.
func DropNaming(t *sqldb.Tx, number int64) error {
	ids, err := sqldb.Column[string](t.Ctx, t, `SELECT DISTINCT f.id FROM bank_orders o CROSS JOIN retorno_records r CROSS JOIN retornos f
		WHERE o.payment = ? AND `+matches+` AND f.id = r.retorno AND f.applied AND f.content <> ''`, number)
	for _, id := range ids {
		err = errors.Join(err, dropContent(t, id))
	}
	return err
}

// dropContent also deletes the records that are about no order. Another program chose their seu número, which may be a CPF.
func dropContent(t *sqldb.Tx, id string) error {
	return errors.Join(
		t.Exec(`DELETE FROM chunks WHERE blob IN (SELECT content FROM retornos WHERE id = ?)`, id),
		t.Exec(`DELETE FROM retorno_records AS r WHERE retorno = ? AND NOT EXISTS (SELECT 1 FROM bank_orders o WHERE `+matches+`)
			AND NOT EXISTS (SELECT 1 FROM archived_orders o WHERE `+matches+`)`, id),
		t.Exec(`UPDATE retornos SET content = '', name = '', archived = TRUE WHERE id = ?`, id))
}

// ClearDestinations removes the destinations from the records about a range of payments.
func ClearDestinations(t *sqldb.Tx, from, to int64) error {
	return t.Exec(`UPDATE retorno_records SET destination = '' WHERE destination <> ''
		AND (account, seu_numero) IN (SELECT account, seu_numero FROM bank_orders WHERE payment BETWEEN ? AND ?)`, from, to)
}

// PurgedRetornos lists an account's retornos whose bytes have been removed.
func (s *Store) PurgedRetornos(ctx context.Context, name account.Name) ([]bankrecord.RetornoID, error) {
	return sqldb.Column[bankrecord.RetornoID](ctx, s.db, `SELECT id FROM retornos WHERE account = ? AND content = ''`, string(name))
}
