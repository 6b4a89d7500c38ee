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
func (s *Store) BeginSession(ctx context.Context, cookie account.SecretHash, of account.Session, now, expires time.Time) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		if err := t.Exec(`DELETE FROM sessions WHERE expires_at <= ?`, sqldb.Millis(now)); err != nil {
			return err
		}
		return t.Exec(`INSERT INTO sessions VALUES (?, ?, ?, ?)`, cookie[:], of.Token[:], sqldb.Millis(expires), string(of.Person))
	})
}

// Session returns whose a live session is.
func (s *Store) Session(ctx context.Context, cookie account.SecretHash, now time.Time) (*account.Session, error) {
	var token []byte
	session, err := sqldb.One(ctx, s.db, func(of *account.Session) []any { return []any{&of.Person, &token} },
		`SELECT person, token FROM sessions WHERE cookie = ? AND expires_at > ?`, cookie[:], sqldb.Millis(now))
	if err != nil {
		return nil, err
	}
	copy(session.Token[:], token)
	return session, nil
}

// EndSession ends a session, on every node.
func (s *Store) EndSession(ctx context.Context, cookie account.SecretHash) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error { return t.Exec(`DELETE FROM sessions WHERE cookie = ?`, cookie[:]) })
}

// EndAllOf signs a person out everywhere.
func EndAllOf(t *sqldb.Tx, person account.PersonID) error {
	return t.Exec(`DELETE FROM sessions WHERE person = ?`, string(person))
}

// EndAll signs everyone out.
func EndAll(t *sqldb.Tx) error { return t.Exec(`DELETE FROM sessions`) }
