package journal

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/remessa/remessa/internal/payment"
)

// A querier runs a query: the journal on any connection, or a write transaction.
type querier interface {
	// each calls scan for every row. scan must not run another query.
	each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error
}

func (j *Journal) each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	noteProgress(ctx)
	ctx, cancel := j.withTimeout(ctx)
	defer cancel()
	cached, ok := j.statements.Load(query)
	if !ok {
		statement, err := j.db.PrepareContext(ctx, j.rebind(query))
		if err != nil {
			return err
		}
		cached, ok = j.statements.LoadOrStore(query, statement)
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

// queryAll returns a query's rows. columns says where each column of a row goes.
func queryAll[T any](ctx context.Context, q querier, columns func(*T) []any, query string, args ...any) ([]*T, error) {
	var list []*T
	err := q.each(ctx, func(rows *sql.Rows) error {
		row := new(T)
		list = append(list, row)
		return rows.Scan(columns(row)...)
	}, query, args...)
	return list, err
}

// queryColumn returns the values of a query with one column.
func queryColumn[T any](ctx context.Context, q querier, query string, args ...any) ([]T, error) {
	var list []T
	err := q.each(ctx, func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		list = append(list, value)
		return err
	}, query, args...)
	return list, err
}

// firstRow returns the first element of a list, or [payment.ErrNotFound].
func firstRow[T any](list []T, err error) (T, error) {
	if err != nil || len(list) == 0 {
		var none T
		if err == nil {
			err = payment.ErrNotFound
		}
		return none, err
	}
	return list[0], nil
}

func isMissing(err error) bool { return errors.Is(err, payment.ErrNotFound) }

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
