package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/remessa/remessa/internal/kit/notfound"
)

// A Querier runs a query: it is a [DB], a [Conn] or a [Tx].
type Querier interface {
	// Each calls scan for every row. scan must not run another query.
	Each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error
}

// Each runs a query on any connection of the pool.
func (db *DB) Each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	NoteProgress(ctx)
	ctx, cancel := db.WithTimeout(ctx)
	defer cancel()
	cached, ok := db.prepared.Load(query)
	if !ok {
		statement, err := db.pool.PrepareContext(ctx, db.rebind(query))
		if err != nil {
			return err
		}
		cached, ok = db.prepared.LoadOrStore(query, statement)
		if ok {
			defer statement.Close()
		}
	}
	statement, _ := cached.(*sql.Stmt)
	return scanAll(ctx, statement, scan, args)
}

func scanAll(ctx context.Context, statement *sql.Stmt, scan func(*sql.Rows) error, args []any) error {
	rows, err := statement.QueryContext(ctx, sanitizeText(args)...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// All returns a query's rows. columns says where each column of a row goes.
func All[T any](ctx context.Context, q Querier, columns func(*T) []any, query string, args ...any) ([]*T, error) {
	var list []*T
	err := q.Each(ctx, func(rows *sql.Rows) error {
		row := new(T)
		list = append(list, row)
		return rows.Scan(columns(row)...)
	}, query, args...)
	return list, err
}

// Column returns the values of a query with one column.
func Column[T any](ctx context.Context, q Querier, query string, args ...any) ([]T, error) {
	var list []T
	err := q.Each(ctx, func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		list = append(list, value)
		return err
	}, query, args...)
	return list, err
}

// First returns the first element of a list, or [notfound.Err].
func First[T any](list []T, err error) (T, error) {
	if err != nil || len(list) == 0 {
		var none T
		if err == nil {
			err = notfound.Err
		}
		return none, err
	}
	return list[0], nil
}

// One returns the first row of a query, or [notfound.Err].
func One[T any](ctx context.Context, q Querier, columns func(*T) []any, query string, args ...any) (*T, error) {
	return First(All(ctx, q, columns, query, args...))
}

// Value returns the first value of a query with one column, or [notfound.Err].
func Value[T any](ctx context.Context, q Querier, query string, args ...any) (T, error) {
	return First(Column[T](ctx, q, query, args...))
}

// IsNotFound reports whether an error says that a query found no row.
func IsNotFound(err error) bool { return errors.Is(err, notfound.Err) }

// sanitizeText replaces text that PostgreSQL would refuse, so that one odd name or
// reference cannot stop a batch.
func sanitizeText(args []any) []any {
	for i, arg := range args {
		if s, ok := arg.(string); ok && (strings.IndexByte(s, 0) >= 0 || !utf8.ValidString(s)) {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
		}
	}
	return args
}

type progressKey struct{}

// WithProgress returns a context whose every use of the database calls note. A watchdog needs that.
func WithProgress(ctx context.Context, note func()) context.Context {
	return context.WithValue(ctx, progressKey{}, note)
}

// NoteProgress calls the function that [WithProgress] put in the context, if there is one.
func NoteProgress(ctx context.Context) {
	if note, ok := ctx.Value(progressKey{}).(func()); ok {
		note()
	}
}
