package people

import (
	"context"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

func addLink(t *sqldb.Tx, link account.Link) error {
	return t.Exec(`INSERT INTO person_links VALUES (?, ?, ?)`, link.Hash[:], string(link.Person), sqldb.Millis(link.ExpiresAt))
}

func dropLinksOf(t *sqldb.Tx, id account.PersonID) error {
	return t.Exec(`DELETE FROM person_links WHERE person = ?`, string(id))
}

// DropLinks makes every link worthless.
func DropLinks(t *sqldb.Tx) error { return t.Exec(`DELETE FROM person_links`) }

// AddFirstLink keeps a link that makes the first administrator, and drops the links that have expired.
func (s *Store) AddFirstLink(ctx context.Context, link account.Link, now time.Time) error {
	return s.db.Write(ctx, func(t *sqldb.Tx) error {
		return errors.Join(t.Exec(`DELETE FROM person_links WHERE expires_at <= ?`, sqldb.Millis(now)), addLink(t, link))
	})
}

// ResetPerson edits a person, and gives them a link in place of any that they had.
func (s *Store) ResetPerson(ctx context.Context, link account.Link, edit Edit) error {
	return s.write(ctx, func(t *sqldb.Tx) (refusal, err error) {
		if refusal, err := change(t, link.Person, edit); refusal != nil || err != nil {
			return refusal, err
		}
		return nil, errors.Join(dropLinksOf(t, link.Person), addLink(t, link))
	})
}

// Invited returns whom a link is for. For the first administrator, that is a person with no id.
func (s *Store) Invited(ctx context.Context, link account.SecretHash, now time.Time) (*account.Person, error) {
	return invited(ctx, s.db, link, now)
}

// invited refuses the link of someone who has signed in by other means, since whoever invited them has seen it too.
func invited(ctx context.Context, q sqldb.Querier, link account.SecretHash, now time.Time) (*account.Person, error) {
	id, err := sqldb.Value[account.PersonID](ctx, q, `SELECT person FROM person_links WHERE hash = ? AND expires_at > ?
		AND (person <> '' OR NOT EXISTS (SELECT 1 FROM people WHERE customer = '' AND NOT removed))`, link[:], sqldb.Millis(now))
	switch {
	case sqldb.IsNotFound(err):
		return nil, ErrNoLink
	case err != nil:
		return nil, err
	case id == "":
		return &account.Person{}, nil
	}
	p, err := Find(ctx, q, id)
	if err == nil && (p.Removed || p.Enrolled()) {
		return nil, ErrNoLink
	}
	return p, err
}

// UseLink edits the person whom a link is for, and ends the link. codeStep is that of the code which they have just typed.
func (s *Store) UseLink(ctx context.Context, link account.SecretHash, now time.Time, codeStep int64, edit Edit) error {
	return s.write(ctx, func(t *sqldb.Tx) (refusal, err error) {
		p, err := invited(ctx, t, link, now)
		if errors.Is(err, ErrNoLink) {
			return err, nil
		}
		if err != nil {
			return nil, err
		}
		owner := p.ID
		var entry audit.Entry
		if entry, refusal = edit(p); refusal != nil {
			return refusal, nil
		}
		if refusal, err := record(t, p, entry); refusal != nil || err != nil {
			return refusal, err
		}
		return nil, errors.Join(dropLinksOf(t, owner), t.Exec(`UPDATE people SET code_step = ? WHERE id = ?`, codeStep, string(p.ID)))
	})
}
