// Package sessions stores the console's sessions, so that every node knows who is signed in.
package sessions

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// A Store keeps each session under the hash of its cookie.
type Store struct{ db sqldb.Database }

// New returns the store of a database.
func New(db sqldb.Database) *Store { return &Store{db} }

// BeginSession keeps a console session, and drops those that have expired.
func (s *Store) BeginSession(ctx context.Context, cookie, token account.SecretHash, now, expires time.Time) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		if err := t.Exec(`DELETE FROM sessions WHERE expires_at <= ?`, sqldb.Millis(now)); err != nil {
			return err
		}
		return t.Exec(`INSERT INTO sessions VALUES (?, ?, ?)`, cookie[:], token[:], sqldb.Millis(expires))
	})
}

// SessionToken returns the token that a live session was begun with.
func (s *Store) SessionToken(ctx context.Context, cookie account.SecretHash, now time.Time) (token account.SecretHash, err error) {
	stored, err := sqldb.Value[[]byte](ctx, s.db, `SELECT token FROM sessions WHERE cookie = ? AND expires_at > ?`, cookie[:], sqldb.Millis(now))
	copy(token[:], stored)
	return token, err
}

// EndSession ends a session, on every node.
func (s *Store) EndSession(ctx context.Context, cookie account.SecretHash) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error { return t.Exec(`DELETE FROM sessions WHERE cookie = ?`, cookie[:]) })
}

// EndAll signs everyone out.
func EndAll(t *sqldb.Tx) error { return t.Exec(`DELETE FROM sessions`) }
