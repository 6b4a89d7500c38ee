package sqldb

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// sessionSetup runs on every connection. These are not startup parameters, since PgBouncer refuses those.
//
// The timeout stops a frozen process from keeping the others from writing. Each read is planned for its
// own values, since a table can grow by a million rows under a kept plan. No query gains by being compiled.
const sessionSetup = `SET idle_in_transaction_session_timeout = '10s'; SET plan_cache_mode = force_custom_plan; SET jit = off`

func postgresPool(url string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's message may quote the password.
		return nil, errors.New("it is not a PostgreSQL connection URL")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	searchPath := config.RuntimeParams["search_path"]
	delete(config.RuntimeParams, "search_path")
	bare := config.Config.Copy()
	var checked atomic.Bool
	config.OnNotice = noteUnreplicatedCommit
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		// This comes first, since a shared session would pass our settings on to the pooler's other clients.
		if !checked.Load() {
			if err := requireOwnSession(ctx, conn, bare); err != nil {
				return err
			}
			checked.Store(true)
		}
		if searchPath != "" {
			const set = `SELECT set_config('search_path', $1, false)`
			if _, err := conn.ExecParams(ctx, set, [][]byte{[]byte(searchPath)}, nil, nil, nil).Close(); err != nil {
				return err
			}
		}
		return conn.Exec(ctx, sessionSetup).Close()
	}
	return stdlib.OpenDB(*config), nil
}

var errSharedSession = errors.New("the pooler shares a session among its clients, which loses the settings " +
	"that keep a write whole and durable: connect directly, or set PgBouncer's pool_mode = session")

// requireOwnSession refuses a pooler in transaction or statement mode. While a second client holds a
// transaction open, such a pooler must either have given it this connection's session, or move this one to another.
func requireOwnSession(ctx context.Context, conn *pgconn.PgConn, config *pgconn.Config) error {
	before, err := backendPID(ctx, conn)
	if err != nil || string(before) == strconv.FormatUint(uint64(conn.PID()), 10) {
		return err // A pooler announces a process id of its own, so there is none.
	}
	second, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer second.Close(ctx)
	if err := second.Exec(ctx, `BEGIN`).Close(); sqlState(err) == protocolViolation {
		return fmt.Errorf("%w (%w)", errSharedSession, err)
	} else if err != nil {
		return err
	}
	seconds, err := backendPID(ctx, second)
	if err != nil {
		return err
	}
	if bytes.Equal(seconds, before) {
		return errSharedSession
	}
	after, err := backendPID(ctx, conn)
	if err == nil && !bytes.Equal(after, before) {
		return errSharedSession
	}
	return err
}

func backendPID(ctx context.Context, conn *pgconn.PgConn) ([]byte, error) {
	results, err := conn.Exec(ctx, `SELECT pg_backend_pid()`).ReadAll()
	if err != nil {
		return nil, err
	}
	return results[0].Rows[0][0], nil
}

// PostgreSQL's error codes.
const (
	protocolViolation = "08P01"
	adminShutdown     = "57P01"
	crashShutdown     = "57P02"
	cannotConnectNow  = "57P03"
)

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// IsUnreachable reports whether no connection to PostgreSQL could be made.
func IsUnreachable(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

// IsConnectionLost reports whether a connection to PostgreSQL was made, and then broke or was ended by a restart.
func IsConnectionLost(err error) bool {
	if failure, ok := errors.AsType[*net.OpError](err); ok && (failure.Op == "read" || failure.Op == "write") {
		return true
	}
	lost := []error{io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, sql.ErrConnDone, pgconn.ErrConnClosed}
	return slices.ContainsFunc(lost, func(target error) bool { return errors.Is(err, target) }) || pgconn.Timeout(err) && !IsUnreachable(err) ||
		slices.Contains([]string{adminShutdown, crashShutdown, cannotConnectNow}, sqlState(err))
}
