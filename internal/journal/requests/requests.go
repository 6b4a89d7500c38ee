// Package requests stores the results of people's actions, so that a request which is sent twice acts once.
package requests

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
)

// A Store keeps each result under its request's id.
type Store struct{ db sqldb.Database }

// New returns the store of a database.
func New(db sqldb.Database) *Store { return &Store{db} }

// BeginRequest records that an action with a request id is under way. It
// reports false if another with that id has finished, or began after a time.
func (s *Store) BeginRequest(ctx context.Context, id string, abandonedBefore time.Time) (begun bool, err error) {
	err = s.db.Write(ctx, func(t *sqldb.Tx) (err error) {
		begun, err = t.Affects(`INSERT INTO requests VALUES (?, '', ?) ON CONFLICT (id) DO UPDATE SET created_at = excluded.created_at
			WHERE requests.result = '' AND requests.created_at < ?`, id, sqldb.Millis(time.Now()), sqldb.Millis(abandonedBefore))
		return err
	})
	return begun, err
}

// EndRequest keeps an action's result. With none, the id is free again.
func (s *Store) EndRequest(ctx context.Context, id, result string) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		if result == "" {
			return t.Exec(`DELETE FROM requests WHERE id = ? AND result = ''`, id)
		}
		return t.Exec(`UPDATE requests SET result = ? WHERE id = ? AND result = ''`, result, id)
	})
}

// RequestResult returns the result of an action that has finished.
func (s *Store) RequestResult(ctx context.Context, id string) (string, error) {
	return sqldb.Value[string](ctx, s.db, `SELECT result FROM requests WHERE id = ? AND result <> ''`, id)
}

// DropRequests forgets the actions that began before a time.
func (s *Store) DropRequests(ctx context.Context, before time.Time) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return t.Exec(`DELETE FROM requests WHERE created_at < ?`, sqldb.Millis(before))
	})
}
