// Package counters is the table of named integers, in which the journal and its stores keep sequences and marks.
package counters

import (
	"context"

	"github.com/remessa/remessa/internal/journal/sqldb"
)

// Directory rises with every change to a customer, its payers, a token or a person.
const Directory = "customers changed"

// Get returns a counter's value, or zero if it has none.
func Get(ctx context.Context, q sqldb.Querier, name string) (int64, error) {
	return sqldb.Value[int64](ctx, q, `SELECT COALESCE(MAX(value), 0) FROM counters WHERE name = ?`, name)
}

// Set gives a counter a value.
func Set(t *sqldb.Tx, name string, value int64) error {
	return t.Exec(`INSERT INTO counters VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
}

// Raise adds one to a counter, and returns its new value.
func Raise(t *sqldb.Tx, name string) (int, error) {
	return sqldb.Value[int](t.Ctx, t, `INSERT INTO counters VALUES (?, 1)
		ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value`, name)
}
