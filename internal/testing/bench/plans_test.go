package bench

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/remessa/remessa/internal/testing/rig"
)

// BenchmarkPlans counts the rows that PostgreSQL reads for each payment while its statistics are out of date: they
// are taken after one small batch, and then large ones arrive. The baseline may use only indexes and nested loops.
func BenchmarkPlans(b *testing.B) {
	const small, onlyIndexes = 200, "-cenable_seqscan=off -cenable_bitmapscan=off -cenable_hashjoin=off -cenable_mergejoin=off"
	large := scaled(20_000)
	files := []string{remessa(b, 0, small), remessa(b, small, large), remessa(b, small+large, large)}
	rowsRead := func(options string) float64 {
		database := rig.Database(b)
		d := start(b, append(onRabbit(b), append(tuned, "REMESSA_DATABASE_URL="+database, "PGOPTIONS="+options)...)...)
		for i, file := range files {
			d.drop(file)
			d.awaitOutcomes(small + i*large)
			if i == 0 {
				rig.Must(b, rig.Exec(database, analyzeSchema))
			}
		}
		d.remove() // A session reports its counts when it ends.
		return float64(countRowsRead(b, database)) / float64(small+2*large)
	}
	report(b, "rows/payment", rowsRead(""), rowsRead(onlyIndexes))
}

const analyzeSchema = `DO $$ DECLARE name TEXT; BEGIN
	FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() LOOP EXECUTE 'ANALYZE ' || name; END LOOP; END $$`

func countRowsRead(b *testing.B, database string) (total int64) {
	b.Helper()
	conn, err := pgx.Connect(b.Context(), database)
	rig.Must(b, err)
	defer conn.Close(b.Context())
	rows, err := conn.Query(b.Context(), `SELECT relname, seq_tup_read,
		(SELECT COALESCE(SUM(idx_tup_read), 0) FROM pg_stat_user_indexes i WHERE i.relid = t.relid)
		FROM pg_stat_user_tables t WHERE schemaname = current_schema() ORDER BY relname`)
	rig.Must(b, err)
	var table string
	var scanned, indexed int64
	_, err = pgx.ForEachRow(rows, []any{&table, &scanned, &indexed}, func() error {
		if total += scanned + indexed; scanned+indexed > 20_000 {
			b.Logf("%s: %d rows by scans, %d by indexes", table, scanned, indexed)
		}
		return nil
	})
	rig.Must(b, err)
	return total
}
