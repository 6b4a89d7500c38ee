package openid

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
)

const joined audit.Action = "joined through OpenID Connect"

// Why someone whom the provider knows is not let in.
const (
	ErrUnverified = auth.Refusal("your provider has not verified your e-mail address: use the link in your invitation")
	ErrNotInvited = auth.Refusal("no invitation is open for your e-mail address: sign in as you did before, or ask an administrator for one")
)

// A Store keeps the people. It is the journal.
type Store interface {
	PersonBySubject(ctx context.Context, issuer, subject string) (*account.Person, error)
	PersonByEmail(ctx context.Context, email string) (*account.Person, error)
	UseInvitation(ctx context.Context, id account.PersonID, now time.Time, edit func(*account.Person) (audit.Entry, error)) error
}

// PersonOf finds who has an identity. The address counts only the first time, and only while an invitation
// is open: so getting hold of an address is no way past a password and a code, or into a colleague's place.
func PersonOf(ctx context.Context, store Store, who Identity, now time.Time) (account.PersonID, error) {
	person, err := store.PersonBySubject(ctx, who.Issuer, who.Subject)
	switch {
	case err == nil:
		return person.ID, nil
	case !errors.Is(err, payment.ErrNotFound):
		return "", err
	case who.Email == "":
		return "", ErrUnverified
	}
	id, err := join(ctx, store, who, now)
	if errors.Is(err, payment.ErrNotFound) {
		return "", ErrNotInvited
	}
	return id, err
}

func join(ctx context.Context, store Store, who Identity, now time.Time) (account.PersonID, error) {
	email := strings.Map(lowerASCII, who.Email)
	person, err := store.PersonByEmail(ctx, email)
	if err != nil {
		return "", err
	}
	type binding struct {
		Issuer  string `json:"issuer,omitzero"`
		Subject string `json:"subject,omitzero"`
	}
	return person.ID, store.UseInvitation(ctx, person.ID, now, func(p *account.Person) (audit.Entry, error) {
		if p.Removed || p.Enrolled() || p.Email != email {
			return audit.Entry{}, ErrNotInvited
		}
		p.Login.Issuer, p.Login.Subject = who.Issuer, who.Subject
		changes, err := audit.Compare(binding{}, binding{who.Issuer, who.Subject})
		return audit.Entry{At: now, Actor: string(p.ID), Customer: p.Customer, Action: joined, Subject: string(p.ID), Changes: changes}, err
	})
}

// lowerASCII leaves other letters alone, since Unicode's lower case makes a Kelvin sign into someone else's k.
func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}
