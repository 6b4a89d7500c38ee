package journal

import (
	"context"
	"database/sql"
	"iter"
	"strconv"
	"strings"
	"time"
)

// An engine is all that differs between SQLite and PostgreSQL.
type engine struct {
	db *sql.DB
	// dialect puts the engine's own keywords in place of ROWKEY and INDEXONLY in a migration,
	// and on SQLite makes a comment of a line that starts with POSTGRESONLY.
	dialect *strings.Replacer
	// selectNumbers selects, as value, each integer of a JSON array. selectPairs selects, as
	// key and value, each member of a JSON object of integers. Through them one statement
	// takes a whole set.
	selectNumbers, selectPairs string
	// position is the function that finds one text in another.
	position string
	// countJournalTables returns 1 if the table named journal exists, and else 0.
	countJournalTables string
	// begin starts a write transaction.
	begin string
	// obeyReadOnly, if set, follows begin. It makes the transaction read-only after all if an
	// administrator has made that the database's default, which begin overrides.
	obeyReadOnly string
	// hasStandby, if set, selects whether commits wait for a synchronous standby.
	hasStandby string
	// runAll runs statements in order, up to the first that fails, and returns the index of that one.
	runAll func(context.Context, *writer, []statement) (failed int, err error)
	// rowSources yields what a statement can select some rows from, with its arguments, until all the rows are in one.
	rowSources func(rowSet) iter.Seq2[string, []any]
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
	// summariesPerPage is how many payments are read at once without their bodies. More spare round trips, and take memory.
	summariesPerPage int
}

// Location says where a journal is: at URL if set, and else in a SQLite file.
type Location struct{ Path, URL string }

func (at Location) connect() (*engine, error) {
	if at.URL != "" {
		return postgresEngine(at.URL)
	}
	return sqliteEngine(at.Path)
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
