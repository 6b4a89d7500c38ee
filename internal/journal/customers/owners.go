package customers

import (
	"context"
	"database/sql"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// An Owner says whose a payer's batches are. A payer that a customer has
// lost is retired: its batches stay that customer's, and stay stopped if the
// customer is, until someone else takes the payer.
type Owner struct {
	Customer splitter.CustomerName
	Retired  bool
}

// PayingCustomer is who may send new batches for the payer.
func (o Owner) PayingCustomer() splitter.CustomerName {
	if o.Retired {
		return account.Institution
	}
	return o.Customer
}

// OwnerOf returns a payer's owner, which is the institution unless a customer has ever had the payer.
func OwnerOf(ctx context.Context, q sqldb.Querier, payer string) (Owner, error) {
	found, err := sqldb.One(ctx, q, func(o *Owner) []any { return []any{&o.Customer, &o.Retired} },
		`SELECT customer, retired FROM customer_payers WHERE payer = ?`, payer)
	switch {
	case sqldb.IsNotFound(err):
		return Owner{Customer: account.Institution}, nil
	case err != nil:
		return Owner{}, err
	}
	return *found, nil
}

// SetPayers gives a customer its payers, and each new one brings its batches along.
// It checks every move before it makes any, since a refusal rolls nothing back.
func SetPayers(t *sqldb.Tx, name splitter.CustomerName, former, payers []string) (refusal, err error) {
	gained := slices.DeleteFunc(slices.Clone(payers), func(payer string) bool { return slices.Contains(former, payer) })
	from := map[string]splitter.CustomerName{}
	for _, payer := range gained {
		was, err := OwnerOf(t.Ctx, t, payer)
		if err != nil {
			return nil, err
		}
		if was.PayingCustomer() != account.Institution {
			return payment.StateErrorf("payer %s belongs to customer %s: remove it there first", payer, was.Customer), nil
		}
		from[payer] = was.Customer
	}
	if refusal, err := checkBatchIDs(t, from, name); refusal != nil || err != nil {
		return refusal, err
	}
	for _, payer := range former {
		if err := t.Exec(`UPDATE customer_payers SET retired = ? WHERE payer = ?`, !slices.Contains(payers, payer), payer); err != nil {
			return nil, err
		}
	}
	for payer, was := range from {
		if err := movePayer(t, payer, was, name); err != nil {
			return nil, err
		}
	}
	return nil, noteChange(t)
}

// checkBatchIDs refuses to give a customer two batches with one id. from says whose each payer's batches are now.
func checkBatchIDs(t *sqldb.Tx, from map[string]splitter.CustomerName, to splitter.CustomerName) (refusal, err error) {
	arriving := map[string]bool{}
	for payer, was := range from {
		if was == to {
			continue
		}
		type moving struct {
			id    string
			taken bool
		}
		batches, err := sqldb.All(t.Ctx, t, func(m *moving) []any { return []any{&m.id, &m.taken} },
			`SELECT id, EXISTS (SELECT 1 FROM batches there WHERE there.customer = ? AND there.id = b.id)
			FROM batches b WHERE customer = ? AND payer = ?`, string(to), string(was), payer)
		if err != nil {
			return nil, err
		}
		for _, b := range batches {
			if b.taken || arriving[b.id] {
				return payment.StateErrorf(
					"payer %s cannot move with its batches: its new owner would have two with the id %s", payer, b.id), nil
			}
			arriving[b.id] = true
		}
	}
	return nil, nil
}

func movePayer(t *sqldb.Tx, payer string, from, to splitter.CustomerName) error {
	err := t.Exec(`INSERT INTO moved_batches SELECT customer, id, payer FROM batches WHERE customer = ? AND payer = ? ON CONFLICT DO NOTHING`,
		string(from), payer)
	if err != nil {
		return err
	}
	for _, statement := range []string{
		`UPDATE answers SET customer = ? WHERE batch IN (SELECT first FROM batches WHERE customer = ? AND payer = ?)`,
		`UPDATE batches SET customer = ? WHERE customer = ? AND payer = ?`,
	} {
		if err := t.Exec(statement, string(to), string(from), payer); err != nil {
			return err
		}
	}
	// Replacing a version cancels payments of the earlier one, which may now be another customer's.
	err = t.Exec(`UPDATE batches SET version_of = 0 WHERE version_of > 0
		AND customer <> (SELECT earlier.customer FROM batches earlier WHERE earlier.first = batches.version_of)`)
	if err != nil {
		return err
	}
	if err := t.Exec(`DELETE FROM customer_payers WHERE payer = ?`, payer); err != nil || to == account.Institution {
		return err
	}
	return t.Exec(`INSERT INTO customer_payers VALUES (?, ?, FALSE)`, payer, string(to))
}

// RequireNotMoved refuses a batch whose id left the customer with a payer. If the batch
// names no payer, it would otherwise be paid again, by the payer that the customer has now.
func RequireNotMoved(ctx context.Context, q sqldb.Querier, b *payment.Batch) (refusal, err error) {
	moved, err := sqldb.Column[int](ctx, q, `SELECT 1 FROM moved_batches m WHERE customer = ? AND id = ?
		AND NOT EXISTS (SELECT 1 FROM batches back WHERE back.customer = m.customer AND back.id = m.id)`, string(b.Customer), b.ID)
	if len(moved) > 0 {
		return payment.ErrBatchMoved, err
	}
	return nil, err
}

// SheetsOfOtherPayers returns, by payer, the ids of the spreadsheets that a customer has sent as any payer but one.
func (s *Store) SheetsOfOtherPayers(ctx context.Context, customer splitter.CustomerName, payer string) (map[string]map[string]bool, error) {
	sheets := map[string]map[string]bool{}
	return sheets, s.db.Each(ctx, func(rows *sql.Rows) error {
		var other, id string
		err := rows.Scan(&other, &id)
		if sheets[other] == nil {
			sheets[other] = map[string]bool{}
		}
		sheets[other][id] = true
		return err
	}, `SELECT payer, id FROM (SELECT payer, id FROM batches WHERE customer = ? UNION ALL SELECT payer, id FROM moved_batches WHERE customer = ?) sent
		WHERE id LIKE 'sheet-%' AND payer <> ?`, string(customer), string(customer), payer)
}

// PayerHistory returns a payer's owner, and how many of its batches would go with it to another.
func (s *Store) PayerHistory(ctx context.Context, payer string) (Owner, int, error) {
	owner, err := OwnerOf(ctx, s.db, payer)
	if err != nil {
		return owner, 0, err
	}
	batches, err := sqldb.Value[int](ctx, s.db, `SELECT COUNT(*) FROM batches WHERE customer = ? AND payer = ?`, string(owner.Customer), payer)
	return owner, batches, err
}
