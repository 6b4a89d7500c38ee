package journal

import (
	"context"
	"iter"
	"strings"

	"github.com/remessa/remessa/internal/kit/sqlite"
)

func sqliteEngine(path string) (*engine, error) {
	db, err := sqlite.Open(path)
	return &engine{
		db:                 db,
		dialect:            strings.NewReplacer("ROWKEY", "INTEGER", "INDEXONLY", "WITHOUT ROWID", "POSTGRESONLY", "--"),
		selectNumbers:      `SELECT value FROM json_each(?)`,
		selectPairs:        `SELECT CAST(key AS INTEGER) AS key, value FROM json_each(?)`,
		position:           "instr",
		countJournalTables: `SELECT COUNT(*) FROM sqlite_master WHERE name = 'journal'`,
		begin:              "BEGIN IMMEDIATE",
		runAll:             runInTurn,
		rowSources:         valuesLists,
		orFail:             " OR FAIL",
		lockSchema:         "SELECT 1",
		summariesPerPage:   pageSize,
		// An insert of many rows keeps a SQLite statement journal, by default in a file.
		writerSetup: "PRAGMA cache_size = -2048; PRAGMA temp_store = MEMORY",
	}, err
}

func runInTurn(ctx context.Context, w *writer, queue []statement) (failed int, err error) {
	for i, s := range queue {
		prepared, err := w.prepare(ctx, s.query)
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
func valuesLists(r rowSet) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		for _, length := range []int{64, 16, 4, 1} {
			n := length * r.columns
			if len(r.values) < n || n == 0 {
				continue
			}
			list := `(VALUES ` + strings.Repeat(", ("+placeholders(r.columns)+")", length)[len(", "):] + `) v`
			for ; len(r.values) >= n; r.values = r.values[n:] {
				if !yield(list, r.values[:n]) {
					return
				}
			}
		}
	}
}
