package auth

import (
	"context"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
)

// Why a token that is known may not be used.
const (
	ErrExpired      = Refusal("this token has expired")
	ErrBeyondPerson = Refusal("this token allows what its person may not do")
)

// holderOf compares hashes, so the time that it takes says nothing about a secret.
func (a *Authenticator) holderOf(ctx context.Context, hash account.SecretHash) (Actor, error) {
	for _, token := range a.Tokens() {
		if a.hashOf(token.Secret) == hash {
			a.Uses.note(token.Name, a.Now())
			return token.Actor, nil
		}
	}
	directory, err := a.Store.Directory(ctx)
	if err != nil {
		return Actor{}, err
	}
	token, found := directory.Token(hash)
	if !found {
		return Actor{}, nil
	}
	if customer := directory.Customer(token.Customer); customer != nil && customer.Disabled {
		return Actor{}, ErrDisabled
	}
	var person *account.Person
	if token.Person != "" { // Read from the journal, so that a change made on another node holds at once.
		if person, err = a.Store.Person(ctx, token.Person); err != nil {
			return Actor{}, err
		}
	}
	actor, err := ActorOfToken(token, person, a.Now())
	if err == nil {
		a.Uses.note(token.FullName(), a.Now())
	}
	return actor, err
}

// ActorOfToken returns who acts through a token, or a [Refusal] if it cannot be used. person is
// the token's, or nil if it has none. The limits of both hold.
func ActorOfToken(token account.Token, person *account.Person, now time.Time) (Actor, error) {
	actor := Actor{Name: token.Actor(), Role: Role(token.Role), Customer: token.Customer, Limits: token.Limits, TokenKnownTo: token.KnownTo}
	switch {
	case token.Expired(now):
		return Actor{}, ErrExpired
	case token.Person == "":
		return actor, nil
	case person == nil || person.Removed || person.Customer != token.Customer || !Role(person.Role).includes(actor.Role):
		return Actor{}, ErrBeyondPerson
	}
	actor.HidePayroll = token.HidePayroll || person.HidePayroll
	if len(person.Payers) == 0 {
		return actor, nil
	}
	actor.Payers = slices.DeleteFunc(slices.Clone(person.Payers), func(payer string) bool {
		return len(token.Payers) > 0 && !slices.Contains(token.Payers, payer)
	})
	if len(actor.Payers) == 0 { // An empty list would mean every payer.
		return Actor{}, ErrBeyondPerson
	}
	return actor, nil
}

// includes reports whether the role has every right of another.
func (r Role) includes(other Role) bool {
	return !slices.ContainsFunc(rightsOf[other], func(right Right) bool { return !slices.Contains(rightsOf[r], right) })
}
