// Package trail stores the entries of the audit trail that belong to no batch.
package trail

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// A Store only ever adds entries.
type Store struct{ db sqldb.Database }

// New returns the store of a database.
func New(db sqldb.Database) *Store { return &Store{db} }

// Audit records something that changed nothing else in the journal, such as a download.
func (s *Store) Audit(ctx context.Context, e audit.Entry) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error { return Add(t, e) })
}

// Add records an entry in the transaction that makes its change.
func Add(t *sqldb.Tx, e audit.Entry) error {
	changes, err := json.Marshal(e.Changes)
	if err != nil {
		return err
	}
	number, err := counters.Raise(t, "trail")
	if err != nil {
		return err
	}
	return t.Exec(`INSERT INTO trail VALUES (`+sqldb.Placeholders(8)+`)`,
		number, sqldb.Millis(e.At), e.Actor, string(e.Customer), string(e.Action), e.Subject, string(changes), e.Reason)
}
