package move

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// A side is one connection to the source or the target of a move. Unlike a
// [journal.Journal], it works on a fenced journal, and has no time limits.
type side struct {
	db   *sqldb.DB
	conn *sqldb.Conn
	// place names it in errors, without the password that a URL may have.
	place string
	// lockJournal keeps others out until the transaction ends. SQLite's begin has done that.
	lockJournal []string
}

// postgresMoveSetup lets a transaction wait while the other side is read, and has the
// server find out soon that a connection was cut, and free its locks.
const postgresMoveSetup = `SET idle_in_transaction_session_timeout = 0; SET statement_timeout = 0;
	SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4`

func openSide(ctx context.Context, at journal.Location) (*side, error) {
	s := &side{place: at.Path}
	if at.URL != "" {
		s.place = "PostgreSQL"
	}
	var err error
	if s.db, err = sqldb.Open(at); err != nil {
		return nil, s.named(err)
	}
	if s.conn, err = s.db.Connect(ctx); err != nil {
		return nil, errors.Join(s.named(err), s.db.Close())
	}
	if at.URL == "" {
		return s, nil
	}
	s.lockJournal = []string{`LOCK TABLE journal`}
	err = errors.Join(
		s.exec(ctx, postgresMoveSetup),
		s.scan(ctx, `SELECT concat('schema ', current_schema(), ' of PostgreSQL database ', current_database())`, &s.place))
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// close rolls back whatever has not been committed.
func (s *side) close() error {
	if s == nil {
		return nil
	}
	s.conn.Discard()
	return s.db.Close()
}

func (s *side) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.place, err)
}

// transact leaves a failed transaction open, since any failure ends the move.
func (s *side) transact(ctx context.Context, run func() error) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	if err := run(); err != nil {
		return err
	}
	return s.exec(ctx, `COMMIT`)
}

func (s *side) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.conn.ExecContext(ctx, statement); err != nil {
			return s.named(err)
		}
	}
	return nil
}

// scan reads a query's one row.
func (s *side) scan(ctx context.Context, query string, into ...any) error {
	return s.named(s.conn.QueryRowContext(ctx, query).Scan(into...))
}

func (s *side) Each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	return s.named(s.conn.Each(ctx, scan, query, args...))
}

func (s *side) begin(ctx context.Context) error {
	t := s.conn.NewTx(ctx)
	t.Unqueued = true
	return s.named(t.Begin())
}
