package journal

import (
	"context"
	"database/sql"

	"github.com/remessa/remessa/internal/payment"
)

// notePayerName remembers what a file calls its payer.
func (t *tx) notePayerName(b *payment.Batch) error {
	if b.PayerName == "" {
		return nil
	}
	return t.Exec(`INSERT INTO payer_names VALUES (?, ?) ON CONFLICT (payer) DO UPDATE SET name = excluded.name`, b.Payer, b.PayerName)
}

// PayerNames returns the names that are known, by payer: that of its bank account, or else the one in its latest CNAB file.
func (j *Journal) PayerNames(ctx context.Context) (map[string]string, error) {
	names := map[string]string{}
	err := j.Each(ctx, func(rows *sql.Rows) error {
		var payer, name string
		err := rows.Scan(&payer, &name)
		names[payer] = name
		return err
	}, `SELECT payer, name FROM payer_names`)
	if err != nil {
		return nil, err
	}
	accounts, err := j.BankAccounts(ctx)
	for _, a := range accounts {
		names[a.Payer] = a.PayerName
	}
	return names, err
}
