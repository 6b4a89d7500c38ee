package journal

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

// AwaitStandby returns once the synchronous standby, if there is one, has everything that has been read so far.
// Call it before telling anyone of something that was read, and not written, by the caller.
func (j *Journal) AwaitStandby(ctx context.Context) error {
	if j.hasStandby == "" {
		return nil
	}
	if has, err := firstRow(queryColumn[bool](ctx, j, j.hasStandby)); !has {
		return err
	}
	// A standby receives commits in order, so confirming a new one confirms all before it.
	return j.Check(ctx)
}
