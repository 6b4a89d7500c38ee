// Package changes stores the changes that wait for signatures, and those that once did.
package changes

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/notices"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/pending"
)

// A Store keeps each change as one JSON document.
type Store struct {
	db      sqldb.Database
	notices *notices.Store
}

// New returns the store of a database.
func New(db sqldb.Database, n *notices.Store) *Store { return &Store{db, n} }

// AddPendingChange stores a change, records who asked for it, and has its signers told.
func (s *Store) AddPendingChange(ctx context.Context, c *pending.Change) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		if err := Save(t, c, c.Entry(c.AskedAt, c.Author.Name, pending.ActionAsk)); err != nil {
			return err
		}
		return s.notices.AddNotice(t, outbound.Notice{Kind: outbound.ChangeAwaitsApproval, Subject: string(c.ID)})
	})
}

// PendingChange returns a change, in any state.
func (s *Store) PendingChange(ctx context.Context, id pending.ID) (*pending.Change, error) {
	return sqldb.First(read(ctx, s.db, `id = ?`, string(id)))
}

// WaitingChanges lists the changes that wait, oldest first.
func (s *Store) WaitingChanges(ctx context.Context) ([]*pending.Change, error) {
	return read(ctx, s.db, `state = ?`, string(pending.Waiting))
}

// SignedChanges lists the changes that a node has begun to make.
func (s *Store) SignedChanges(ctx context.Context) ([]*pending.Change, error) {
	return read(ctx, s.db, `state = ?`, string(pending.Signed))
}

// VoidAll ends every change that is yet to be made.
func VoidAll(t *sqldb.Tx, actor string, at time.Time) error {
	waiting, err := read(t.Ctx, t, `state IN (?, ?)`, string(pending.Waiting), string(pending.Signed))
	for _, c := range waiting {
		err = errors.Join(err, Save(t, c, c.End(at, actor, pending.Void, "")))
	}
	return err
}

// Force gives a waiting change the host's signature. issue returns the hash of a new credential.
func Force(t *sqldb.Tx, id pending.ID, why string, at time.Time, issue func(*pending.Change) account.SecretHash) (*pending.Change, error) {
	c, err := sqldb.First(read(t.Ctx, t, `id = ?`, string(id)))
	switch {
	case sqldb.IsNotFound(err):
		return nil, fmt.Errorf("there is no change %q", id)
	case err != nil:
		return nil, err
	case c.State != pending.Waiting:
		return nil, fmt.Errorf("change %s is %s, and waits for nothing", id, c.State)
	}
	c.Secret = issue(c)
	return c, Save(t, c, c.Force(at, why))
}

// EditPendingChange lets edit alter a change, with no other writer in between, and saves it with the lines
// of the trail that edit returns. If edit returns an error, nothing is saved; it may run more than once.
func (s *Store) EditPendingChange(
	ctx context.Context, id pending.ID, edit func(*pending.Change) ([]audit.Entry, error),
) (c *pending.Change, err error) {
	var refusal error
	err = s.db.Write(ctx, func(t *sqldb.Tx) (err error) {
		if c, err = sqldb.First(read(ctx, t, `id = ?`, string(id))); sqldb.IsNotFound(err) {
			refusal = err
			return nil
		} else if err != nil {
			return err
		}
		var entries []audit.Entry
		if entries, refusal = edit(c); refusal != nil {
			return nil //nolint:nilerr // A refusal must not fail the other writes of the transaction.
		}
		return Save(t, c, entries...)
	})
	if err != nil {
		return nil, err
	}
	return c, refusal
}

// Save writes a change and its lines of the trail. One that has ended loses its request.
func Save(t *sqldb.Tx, c *pending.Change, entries ...audit.Entry) error {
	if c.State != pending.Waiting && c.State != pending.Signed {
		c.Request = nil
	}
	body, err := json.Marshal(c)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if err := trail.Add(t, e); err != nil {
			return err
		}
	}
	return t.Exec(`INSERT INTO pending_changes VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET state = excluded.state, body = excluded.body`,
		string(c.ID), sqldb.Millis(c.AskedAt), string(c.State), string(body))
}

func read(ctx context.Context, q sqldb.Querier, condition string, args ...any) (list []*pending.Change, err error) {
	err = q.Each(ctx, func(rows *sql.Rows) error {
		c, body := &pending.Change{}, []byte(nil)
		list = append(list, c)
		err := rows.Scan(&body)
		return errors.Join(err, json.Unmarshal(body, c))
	}, `SELECT body FROM pending_changes WHERE `+condition+` ORDER BY asked_at, id`, args...)
	return list, err
}
