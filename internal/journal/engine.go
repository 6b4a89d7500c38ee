package journal

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/remessa/remessa/internal/kit/sqlite"
)

// An engine is all that differs between SQLite and PostgreSQL.
type engine struct {
	db *sql.DB
	// dialect puts the engine's own keywords in place of ROWKEY and INDEXONLY in a migration.
	dialect *strings.Replacer
	// selectNumbers selects, as value, each integer of a JSON array. selectPairs selects, as
	// key and value, each member of a JSON object of integers. Through them one statement
	// takes a whole set.
	selectNumbers, selectPairs string
	// position is the function that finds one text in another.
	position string
	// countJournalTables returns 1 if the table named journal exists, and else 0.
	countJournalTables string
	// begin starts a write transaction, and lockClause ends the statement that
	// reads the journal's row. One of them makes it the only writer.
	begin, lockClause string
	// orFail follows INSERT or UPDATE. A failure undoes the whole transaction,
	// so SQLite need not copy each page in order to undo the one statement.
	orFail string
	// lockSchema keeps two processes from both creating or migrating the tables.
	lockSchema string
	// writerSetup runs on the connection that writes.
	writerSetup string
	// numbered means placeholders are $1, $2, and not ?.
	numbered bool
	// timeout bounds a call to a database across the network.
	timeout time.Duration
}

// Location says where a journal is: at URL if set, and else in a SQLite file.
type Location struct{ Path, URL string }

func (at Location) connect() (*engine, error) {
	if at.URL != "" {
		return postgresEngine(at.URL)
	}
	return sqliteEngine(at.Path)
}

func sqliteEngine(path string) (*engine, error) {
	db, err := sqlite.Open(path)
	return &engine{
		db:                 db,
		dialect:            strings.NewReplacer("ROWKEY", "INTEGER", "INDEXONLY", "WITHOUT ROWID"),
		selectNumbers:      `SELECT value FROM json_each(?)`,
		selectPairs:        `SELECT CAST(key AS INTEGER) AS key, value FROM json_each(?)`,
		position:           "instr",
		countJournalTables: `SELECT COUNT(*) FROM sqlite_master WHERE name = 'journal'`,
		begin:              "BEGIN IMMEDIATE",
		orFail:             " OR FAIL",
		lockSchema:         "SELECT 1",
		// An insert of many rows keeps a SQLite statement journal, by default in a file.
		writerSetup: "PRAGMA cache_size = -2048; PRAGMA temp_store = MEMORY",
	}, err
}

func postgresEngine(url string) (*engine, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's message may quote the password.
		return nil, errors.New("it is not a PostgreSQL connection URL")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	// A frozen process must not keep the others from writing.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "10s"
	// Tables grow by a million rows at once, long before their statistics do.
	config.RuntimeParams["enable_seqscan"] = "off"
	config.RuntimeParams["jit"] = "off"
	return &engine{
		db:                 stdlib.OpenDB(*config),
		dialect:            strings.NewReplacer("ROWKEY", "BIGINT", "INDEXONLY", ""),
		selectNumbers:      `SELECT CAST(value AS BIGINT) AS value FROM json_array_elements_text(CAST(? AS JSON))`,
		selectPairs:        `SELECT CAST(key AS BIGINT) AS key, CAST(value AS BIGINT) AS value FROM json_each_text(CAST(? AS JSON))`,
		position:           "strpos",
		countJournalTables: `SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'journal'`,
		begin:              "BEGIN ISOLATION LEVEL READ COMMITTED",
		lockClause:         " FOR UPDATE",
		lockSchema:         "SELECT pg_advisory_xact_lock(hashtext('remessa schema'))",
		writerSetup: `SELECT set_config('synchronous_commit', 'on', false)
			WHERE current_setting('synchronous_commit') = 'off'`,
		numbered: true,
		timeout:  20 * time.Second,
	}, nil
}

// rebind rewrites a statement's placeholders in the engine's syntax. No statement has "?"
// in a literal.
func (e *engine) rebind(query string) string {
	if !e.numbered {
		return query
	}
	var b strings.Builder
	for n := 1; ; n++ {
		before, after, found := strings.Cut(query, "?")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		b.WriteString("$" + strconv.Itoa(n))
		query = after
	}
}

// withTimeout limits a call's time. SQLite cannot stall, and its driver starts a goroutine
// for every statement whose context can end, so for SQLite the context returned is never
// cancelled.
func (e *engine) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if e.timeout == 0 {
		return context.WithoutCancel(ctx), func() {}
	}
	return context.WithTimeout(ctx, e.timeout)
}

// contains is the condition that a column contains a parameter's text.
func (e *engine) contains(column string) string { return e.position + `(` + column + `, ?) > 0` }

// placeholders returns "?, ?, ?" for n values.
func placeholders(n int) string { return strings.Repeat(", ?", n)[2:] }

// jsonArray is the argument of [engine.selectNumbers].
func jsonArray[N ~int64](numbers []N) string {
	text := append(make([]byte, 0, 2+21*len(numbers)), '[')
	for i, n := range numbers {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(n), 10)
	}
	return string(append(text, ']'))
}
