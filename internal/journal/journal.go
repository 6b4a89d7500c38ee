// Package journal keeps the books, in SQLite or PostgreSQL, with one copy of
// the SQL. Writers take turns, across processes too, so every change sees the
// last; and each returns only once it is on disk.
package journal

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/remessa/remessa/internal/groupcommit"
	"github.com/remessa/remessa/internal/loop"
)

// version is that of the schema, and of everything stored in it.
const version = 1

const readers = 6

//go:embed schema.sql
var schema string

// Location says where a journal is: at URL if set, and else in a SQLite file.
type Location struct{ Path, URL string }

// Journal is safe for concurrent use.
type Journal struct {
	*engine
	id      string
	sandbox bool

	commits *groupcommit.Committer[job]
	writer  *writer // owned by the committer
	// statements holds each read query once it is prepared.
	statements sync.Map
	identities identityCache
	bells      [topics]loop.Bell
}

// A topic is a kind of news that this process's loops wait for.
type topic int

const (
	admitted topic = iota
	sealed
	published
	reportable
	answered
	due
	topics
)

// Admitted signals the next batch that this process accepts. This and the
// other signals do not tell of other processes, whose work is found by polling.
func (j *Journal) Admitted() <-chan struct{} { return j.bells[admitted].Heard() }

// Sealed signals the next batch that becomes ready to publish.
func (j *Journal) Sealed() <-chan struct{} { return j.bells[sealed].Heard() }

// Published signals the next batch whose items have all been confirmed.
func (j *Journal) Published() <-chan struct{} { return j.bells[published].Heard() }

// Reportable signals that a batch may have nothing left in flight.
func (j *Journal) Reportable() <-chan struct{} { return j.bells[reportable].Heard() }

// Answered signals the next answer that is ready for the outbox.
func (j *Journal) Answered() <-chan struct{} { return j.bells[answered].Heard() }

// Due signals that a payment has been made due at once, or sending has resumed.
func (j *Journal) Due() <-chan struct{} { return j.bells[due].Heard() }

// Open opens a journal, creating it if need be. It refuses one from a newer
// release, and one made on the other side of the line between sandbox and money.
func Open(ctx context.Context, at Location, sandbox bool) (*Journal, error) {
	j, err := open(ctx, at, &sandbox)
	if err != nil || j.sandbox == sandbox {
		return j, err
	}
	sides := map[bool]string{true: "a sandbox", false: "real money"}
	return nil, errors.Join(fmt.Errorf("the journal was created for %s, and this rail is for %s: use another journal",
		sides[j.sandbox], sides[sandbox]), j.Close())
}

// OpenExisting opens a journal for maintenance, whatever its rail.
func OpenExisting(ctx context.Context, at Location) (*Journal, error) { return open(ctx, at, nil) }

func open(ctx context.Context, at Location, createSandbox *bool) (*Journal, error) {
	connect, source := sqliteEngine, at.Path
	if at.URL != "" {
		connect, source = postgresEngine, at.URL
	}
	e, err := connect(source)
	if err != nil {
		return nil, err
	}
	e.db.SetMaxOpenConns(readers + 1)
	e.db.SetMaxIdleConns(readers + 1)
	j := &Journal{engine: e}
	if err := j.identify(ctx, createSandbox); err != nil {
		return nil, errors.Join(err, e.db.Close())
	}
	j.commits = groupcommit.Start(j.commit)
	return j, nil
}

func (j *Journal) identify(ctx context.Context, createSandbox *bool) error {
	ctx, cancel := j.bound(ctx)
	defer cancel()
	t, err := j.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer t.Rollback() //nolint:errcheck // After a commit it does nothing.
	if _, err := t.ExecContext(ctx, j.lockSchema); err != nil {
		return err
	}
	var tables, found int
	if err := t.QueryRowContext(ctx, j.exists).Scan(&tables); err != nil {
		return err
	}
	if tables == 0 {
		if createSandbox == nil {
			return errors.New("there is no journal there")
		}
		if err := j.create(ctx, t, *createSandbox); err != nil {
			return fmt.Errorf("create the journal: %w", err)
		}
	}
	if err := t.QueryRowContext(ctx, `SELECT version FROM journal`).Scan(&found); err != nil {
		return err
	}
	if found != version {
		return fmt.Errorf("the journal has format %d, from a newer release; this one reads format %d, and has left it untouched",
			found, version)
	}
	if err := t.QueryRowContext(ctx, `SELECT id, sandbox FROM journal`).Scan(&j.id, &j.sandbox); err != nil {
		return err
	}
	return t.Commit()
}

func (j *Journal) create(ctx context.Context, t *sql.Tx, sandbox bool) error {
	if _, err := t.ExecContext(ctx, strings.ReplaceAll(schema, "ROWKEY", j.rowKey)); err != nil {
		return err
	}
	_, err := t.ExecContext(ctx, j.spell(`INSERT INTO journal (version, id, sandbox) VALUES (?, ?, ?)`),
		version, newID(), sandbox)
	return err
}

func newID() string { return strings.ToLower(rand.Text()) }

// ID tells this journal from every other.
func (j *Journal) ID() string { return j.id }

// Close finishes the writes that are queued.
func (j *Journal) Close() error {
	j.commits.Close()
	j.dropWriter()
	return j.db.Close()
}

// Check reports an error unless the journal can be written.
func (j *Journal) Check(ctx context.Context) error {
	done := make(chan error, 1)
	go func() { done <- j.write(ctx, func(*tx) error { return nil }) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		return err
	}
}
