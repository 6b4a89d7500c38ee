package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/payment"
)

// BeginSession keeps a console session, and drops those that have expired.
func (j *Journal) BeginSession(ctx context.Context, cookie, token payment.SecretHash, now, expires time.Time) error {
	return j.write(ctx, func(t *tx) error {
		if err := t.exec(`DELETE FROM sessions WHERE expires_at <= ?`, millis(now)); err != nil {
			return err
		}
		return t.exec(`INSERT INTO sessions VALUES (?, ?, ?)`, cookie[:], token[:], millis(expires))
	})
}

// SessionToken returns the token that a live session was begun with.
func (j *Journal) SessionToken(ctx context.Context, cookie payment.SecretHash, now time.Time) (token payment.SecretHash, err error) {
	stored, err := firstRow(queryColumn[[]byte](ctx, j, `SELECT token FROM sessions WHERE cookie = ? AND expires_at > ?`, cookie[:], millis(now)))
	copy(token[:], stored)
	return token, err
}

// EndSession ends a session, on every node.
func (j *Journal) EndSession(ctx context.Context, cookie payment.SecretHash) error {
	return j.write(ctx, func(t *tx) error { return t.exec(`DELETE FROM sessions WHERE cookie = ?`, cookie[:]) })
}
