package sqldb

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

// When a commit's wait for a synchronous standby is cancelled, as it is at our timeout, PostgreSQL
// keeps the commit, shows it to readers, and only warns. A failover may then lose it.

var errUnreplicated = errors.New("the commit was not confirmed by the synchronous standby")

// unreplicatedKey marks a connection that has had that warning.
const unreplicatedKey = "unreplicated commit"

// noteUnreplicatedCommit knows the warning by the function that raises it, since it has
// no code of its own and the server may translate its text.
func noteUnreplicatedCommit(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" {
		conn.CustomData()[unreplicatedKey] = true
	}
}

// HasStandby reports whether commits wait for a synchronous standby.
func (db *DB) HasStandby(ctx context.Context) (bool, error) {
	if db.hasStandby == "" {
		return false, nil
	}
	return Value[bool](ctx, db, db.hasStandby)
}
