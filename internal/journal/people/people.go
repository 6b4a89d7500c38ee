// Package people stores the people who sign in to the console, and their one-time links.
package people

import (
	"context"
	"database/sql"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/sessions"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
)

// A Store reads from the database each time, so it has every node's changes at once.
type Store struct{ db sqldb.Database }

// New returns the store of a database.
func New(db sqldb.Database) *Store { return &Store{db} }

// Person returns the person with an id, who may have been removed.
func (s *Store) Person(ctx context.Context, id account.PersonID) (*account.Person, error) {
	return Find(ctx, s.db, id)
}

// PersonByEmail returns the person who has an address now.
func (s *Store) PersonByEmail(ctx context.Context, email string) (*account.Person, error) {
	return sqldb.First(read(ctx, s.db, `email = ? AND NOT removed`, email))
}

// PersonBySubject returns the person whom an OpenID Connect provider knows by a subject.
func (s *Store) PersonBySubject(ctx context.Context, issuer, subject string) (*account.Person, error) {
	return sqldb.First(read(ctx, s.db, `issuer = ? AND subject = ? AND subject <> '' AND NOT removed`, issuer, subject))
}

// AddPerson saves someone new, with the link at which they choose how to sign in. Adding them again changes nothing.
func (s *Store) AddPerson(ctx context.Context, p *account.Person, link account.Link, entry audit.Entry) error {
	return s.write(ctx, func(t *sqldb.Tx) (refusal, err error) {
		if _, err := Find(t.Ctx, t, p.ID); !sqldb.IsNotFound(err) {
			return nil, err
		}
		if refusal, err := record(t, p, entry); refusal != nil || err != nil {
			return refusal, err
		}
		return nil, addLink(t, link)
	})
}

// An Edit changes a person, and returns its entry for the trail. If it returns an error, nothing is saved. It may run more than once.
type Edit = func(*account.Person) (audit.Entry, error)

// ChangePerson edits a person, with no other writer in between.
func (s *Store) ChangePerson(ctx context.Context, id account.PersonID, edit Edit) error {
	return s.write(ctx, func(t *sqldb.Tx) (refusal, err error) { return change(t, id, edit) })
}

// change ends the sessions that a former password began, and all those of someone who can no longer sign in.
func change(t *sqldb.Tx, id account.PersonID, edit Edit) (refusal, err error) {
	p, err := Find(t.Ctx, t, id)
	if sqldb.IsNotFound(err) {
		return err, nil
	}
	if err != nil {
		return nil, err
	}
	password := p.Login.PasswordHash
	entry, refusal := edit(p)
	if refusal != nil {
		return refusal, nil
	}
	if refusal, err := record(t, p, entry); refusal != nil || err != nil {
		return refusal, err
	}
	if p.Removed || !p.Enrolled() || p.Login.PasswordHash != password {
		return nil, sessions.EndAllOf(t, id)
	}
	return nil, nil
}

func record(t *sqldb.Tx, p *account.Person, entry audit.Entry) (refusal, err error) {
	others, err := read(t.Ctx, t, `email = ? AND id <> ? AND NOT removed`, p.Email, string(p.ID))
	if err != nil {
		return nil, err
	}
	if len(others) > 0 {
		return ErrEmailTaken, nil
	}
	return nil, errors.Join(Save(t, p), trail.Add(t, entry))
}

// UseCode reports whether no code of a time step, or of a later one, has been used by a person on any node.
func (s *Store) UseCode(ctx context.Context, id account.PersonID, step int64) (fresh bool, err error) {
	err = s.db.Write(ctx, func(t *sqldb.Tx) (err error) {
		fresh, err = t.Affects(`UPDATE people SET code_step = ? WHERE id = ? AND code_step < ?`, step, string(id), step)
		return err
	})
	return fresh, err
}

// write keeps a refusal apart from a failure, which would roll back the other writers' jobs too.
func (s *Store) write(ctx context.Context, job func(*sqldb.Tx) (refusal, err error)) error {
	var refusal error
	err := s.db.Write(ctx, func(t *sqldb.Tx) (err error) {
		refusal, err = job(t)
		return err
	})
	if err != nil {
		return err
	}
	return refusal
}

// Find reads one person.
func Find(ctx context.Context, q sqldb.Querier, id account.PersonID) (*account.Person, error) {
	return sqldb.First(read(ctx, q, `id = ?`, string(id)))
}

// Read reads everyone by name, with those who were removed.
func Read(ctx context.Context, q sqldb.Querier) ([]*account.Person, error) {
	return read(ctx, q, `TRUE`)
}

const columns = `id, customer, name, email, language, role, limits, removed, password, code_secret, issuer, subject`

func read(ctx context.Context, q sqldb.Querier, where string, args ...any) ([]*account.Person, error) {
	var people []*account.Person
	err := q.Each(ctx, func(rows *sql.Rows) error {
		p, limits := &account.Person{}, []byte(nil)
		err := rows.Scan(&p.ID, &p.Customer, &p.Name, &p.Email, &p.Language, &p.Role, &limits, &p.Removed,
			&p.Login.PasswordHash, &p.Login.CodeSecret, &p.Login.Issuer, &p.Login.Subject)
		people = append(people, p)
		return errors.Join(err, json.Unmarshal(limits, &p.Limits))
	}, `SELECT `+columns+` FROM people WHERE `+where+` ORDER BY name, id`, args...)
	return people, err
}

// Save writes a person.
func Save(t *sqldb.Tx, p *account.Person) error {
	limits, err := json.Marshal(p.Limits)
	if err != nil {
		return err
	}
	err = t.Exec(`INSERT INTO people (`+columns+`) VALUES (`+sqldb.Placeholders(12)+`) ON CONFLICT (id) DO UPDATE SET
		name = excluded.name, email = excluded.email, language = excluded.language, role = excluded.role, limits = excluded.limits,
		removed = excluded.removed, password = excluded.password, code_secret = excluded.code_secret,
		issuer = excluded.issuer, subject = excluded.subject`,
		string(p.ID), string(p.Customer), p.Name, p.Email, p.Language, p.Role, string(limits), p.Removed,
		p.Login.PasswordHash, p.Login.CodeSecret, p.Login.Issuer, p.Login.Subject)
	if err != nil {
		return err
	}
	_, err = counters.Raise(t, counters.Directory)
	return err
}

// SavePerson writes a person as they are, with no checks.
func (s *Store) SavePerson(ctx context.Context, p *account.Person) error {
	return s.write(ctx, func(t *sqldb.Tx) (refusal, err error) { return nil, Save(t, p) })
}
