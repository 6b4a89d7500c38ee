// Package sqldb runs one copy of the SQL on SQLite and on PostgreSQL. It has the connections, the
// queued write transaction, and the helpers for reading rows. It knows nothing about payments.
package sqldb

import (
	"context"
	"database/sql"
	"iter"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A DB is a pool of connections, with all that differs between SQLite and PostgreSQL.
type DB struct {
	pool *sql.DB
	// prepared holds the statement of each read query, by its text.
	prepared sync.Map

	// dialect puts the engine's own keywords in place of ROWKEY and INDEXONLY in a migration,
	// and on SQLite makes a comment of a line that starts with POSTGRESONLY.
	dialect *strings.Replacer
	// SelectNumbers selects, as value, each integer of a JSON array. Through it one statement takes a whole set.
	SelectNumbers string
	// position is the function that finds one text in another.
	position string
	// countTables counts the tables that have a given name.
	countTables string
	// begin starts a write transaction.
	begin string
	// obeyReadOnly, if set, follows begin. It makes the transaction read-only after all if an
	// administrator has made that the database's default, which begin overrides.
	obeyReadOnly string
	// hasStandby, if set, selects whether commits wait for a synchronous standby.
	hasStandby string
	// runAll runs statements in order, up to the first that fails, and returns the index of that one.
	runAll func(context.Context, *Conn, []statement) (failed int, err error)
	// rowSources yields what a statement can select some rows from, with its arguments, until all the rows are in one.
	rowSources func(RowSet) iter.Seq2[string, []any]
	// OrFail follows INSERT or UPDATE. A failure undoes the whole transaction,
	// so SQLite need not copy each page in order to undo the one statement.
	OrFail string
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

// MaxReaders is how many queries run at once. The pool has one more connection, for the writer.
const MaxReaders = 6

// Open prepares the pool. It makes no connection to PostgreSQL yet.
func Open(at Location) (*DB, error) {
	open, name := openSQLite, at.Path
	if at.URL != "" {
		open, name = openPostgres, at.URL
	}
	db, err := open(name)
	if err != nil {
		return nil, err
	}
	db.pool.SetMaxOpenConns(MaxReaders + 1)
	db.pool.SetMaxIdleConns(MaxReaders + 1)
	return db, nil
}

// Close closes the pool.
func (db *DB) Close() error { return db.pool.Close() }

// IsRemote reports whether each statement costs a round trip across the network.
func (db *DB) IsRemote() bool { return db.timeout != 0 }

// HasTable reports whether a table exists.
func (db *DB) HasTable(ctx context.Context, q Querier, name string) (bool, error) {
	count, err := Value[int](ctx, q, db.countTables, name)
	return count > 0, err
}

// rebind rewrites a statement's placeholders in the engine's syntax. No statement has "?"
// in a literal.
func (db *DB) rebind(query string) string {
	if !db.numbered {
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

// WithTimeout limits a call's time. SQLite cannot stall, and its driver starts a goroutine
// for every statement whose context can end, so for SQLite the context returned is never
// cancelled.
func (db *DB) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if db.timeout == 0 {
		return context.WithoutCancel(ctx), func() {}
	}
	return context.WithTimeout(ctx, db.timeout)
}

// Contains is the condition that a column contains a parameter's text.
func (db *DB) Contains(column string) string { return db.position + `(` + column + `, ?) > 0` }

// Placeholders returns "?, ?, ?" for n values.
func Placeholders(n int) string { return strings.Repeat(", ?", n)[2:] }

// JSONArray is the argument of [DB.SelectNumbers].
func JSONArray[N ~int64](numbers []N) string {
	text := append(make([]byte, 0, 2+21*len(numbers)), '[')
	for i, n := range numbers {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(n), 10)
	}
	return string(append(text, ']'))
}
