package bench

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// growFormat1 adds a settled batch to the stored journal, made of variations on a payment of its batch
// json-1. Its parameters are the batch's key as a literal, and its size.
const growFormat1 = `
CREATE TEMPORARY TABLE grown AS SELECT * FROM batches WHERE id = 'json-1';
CREATE TEMPORARY TABLE grown_payments AS
	WITH RECURSIVE series (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM series WHERE n + 1 < %[2]d)
	SELECT payments.*, n FROM payments, series WHERE id = (SELECT first FROM grown);
UPDATE grown SET first = (SELECT next_number FROM journal), id = 'grown', key = %[1]s, delivery = 'grown', total = %[2]d, staged = %[2]d, published = %[2]d;
UPDATE grown_payments SET id = (SELECT first FROM grown) + n, batch = (SELECT first FROM grown), reference = 'G' || n, twin = n, twin_ref = n,
	body = replace(replace(replace(body, 'R60', 'G' || n), 'p60@', 'g' || n || '@'), 'EXEMPLO 60', 'EXEMPLO ' || n);
ALTER TABLE grown_payments DROP COLUMN n;
UPDATE grown SET cents = (SELECT sum(cents) FROM grown_payments);
INSERT INTO batches SELECT * FROM grown;
INSERT INTO payments SELECT * FROM grown_payments;
INSERT INTO tallies SELECT first, 'settled', 'pix', total, cents FROM grown;
UPDATE journal SET next_number = next_number + %[2]d, sealed_through = next_number + %[2]d - 1;`

// BenchmarkMigration times the first start on a journal of format 1.
func BenchmarkMigration(b *testing.B) {
	binary, key := released(b), splitter.NewKey(rig.Payer, "grown", [32]byte{})
	for _, database := range rig.Databases {
		for _, size := range []struct {
			name     string
			payments int
		}{{"small", 100}, {"large", scaled(100_000)}} {
			old := rig.NewFormat1(b, database)
			if old.URL != "" {
				rig.Must(b, rig.Exec(old.URL, fmt.Sprintf(growFormat1, fmt.Sprintf(`'\x%x'`, key[:]), size.payments)))
			} else {
				db, err := sql.Open("sqlite", filepath.Join(old.Data, "journal.db"))
				rig.Must(b, err)
				_, err = db.ExecContext(b.Context(), fmt.Sprintf(growFormat1, fmt.Sprintf(`x'%x'`, key[:]), size.payments))
				rig.Must(b, errors.Join(err, db.Close()))
			}
			var p *rig.Process
			site := rig.NewSite(b, old.Env...)
			elapsed := seconds(func() { p = site.Start(binary) })
			rig.Equal(b, "settled", p.Batch("grown").Counts[payment.Settled], size.payments)
			p.Stop()
			reportEach(b, database+"-"+size.name, elapsed, size.payments, "payment")
		}
	}
}
