package sqldb

import (
	"context"
	"iter"
	"strings"

	"github.com/remessa/remessa/internal/kit/sqlite"
)

func openSQLite(path string) (*DB, error) {
	db, err := sqlite.Open(path)
	return &DB{
		pool:          db,
		dialect:       strings.NewReplacer("ROWKEY", "INTEGER", "INDEXONLY", "WITHOUT ROWID", "POSTGRESONLY", "--"),
		SelectNumbers: `SELECT value FROM json_each(?)`,
		position:      "instr",
		countTables:   `SELECT COUNT(*) FROM sqlite_master WHERE name = ?`,
		begin:         "BEGIN IMMEDIATE",
		runAll:        runInTurn,
		rowSources:    valuesLists,
		OrFail:        " OR FAIL",
		lockSchema:    "SELECT 1",
		// An insert of many rows keeps a SQLite statement journal, by default in a file.
		writerSetup: "PRAGMA cache_size = -2048; PRAGMA temp_store = MEMORY",
	}, err
}

func runInTurn(ctx context.Context, c *Conn, queue []statement) (failed int, err error) {
	for i, s := range queue {
		prepared, err := c.prepare(ctx, s.query)
		if err != nil {
			return i, err
		}
		result, err := prepared.ExecContext(ctx, s.args...)
		if err != nil {
			return i, err
		}
		if s.affected != nil {
			n, _ := result.RowsAffected()
			*s.affected = n > 0
		}
	}
	return 0, nil
}

// valuesLists uses lists of only a few lengths, so that few different statements are prepared.
func valuesLists(r RowSet) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		for _, length := range []int{64, 16, 4, 1} {
			n := length * r.Columns
			if len(r.Values) < n || n == 0 {
				continue
			}
			list := `(VALUES ` + strings.Repeat(", ("+Placeholders(r.Columns)+")", length)[len(", "):] + `) v`
			for ; len(r.Values) >= n; r.Values = r.Values[n:] {
				if !yield(list, r.Values[:n]) {
					return
				}
			}
		}
	}
}

// EmptyLog cuts SQLite's write-ahead log to nothing, since its old frames still hold what has been deleted. Writes
// wait meanwhile, so it soon gives way to a long read, such as a backup's. Later writes then overwrite those frames.
func (db *DB) EmptyLog(ctx context.Context) error {
	if db.IsRemote() {
		return nil
	}
	conn, err := db.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Discard() // No other user of the pool may get the short timeout.
	_, err = conn.ExecContext(ctx, `PRAGMA busy_timeout = 1000; PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}
