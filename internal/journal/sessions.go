package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// BeginSession keeps a console session, and drops those that have expired.
func (j *Journal) BeginSession(ctx context.Context, cookie, token account.SecretHash, now, expires time.Time) error {
	return j.write(ctx, func(t *tx) error {
		if err := t.Exec(`DELETE FROM sessions WHERE expires_at <= ?`, sqldb.Millis(now)); err != nil {
			return err
		}
		return t.Exec(`INSERT INTO sessions VALUES (?, ?, ?)`, cookie[:], token[:], sqldb.Millis(expires))
	})
}

// SessionToken returns the token that a live session was begun with.
func (j *Journal) SessionToken(ctx context.Context, cookie account.SecretHash, now time.Time) (token account.SecretHash, err error) {
	stored, err := sqldb.Value[[]byte](ctx, j, `SELECT token FROM sessions WHERE cookie = ? AND expires_at > ?`, cookie[:], sqldb.Millis(now))
	copy(token[:], stored)
	return token, err
}

// EndSession ends a session, on every node.
func (j *Journal) EndSession(ctx context.Context, cookie account.SecretHash) error {
	return j.write(ctx, func(t *tx) error { return t.Exec(`DELETE FROM sessions WHERE cookie = ?`, cookie[:]) })
}
