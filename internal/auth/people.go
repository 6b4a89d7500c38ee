package auth

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
)

const signedIn audit.Action = "signed in"

// A Method is how someone signed in.
type Method string

// The methods.
const (
	ByToken    Method = "token"
	ByPassword Method = "password"
	ByLink     Method = "link"
	ByOIDC     Method = "OpenID Connect"
)

// ActorOf returns a person as an actor.
func ActorOf(p *account.Person) Actor {
	return Actor{Name: string(p.ID), Role: Role(p.Role), Customer: p.Customer, Limits: p.Limits, inPerson: true}
}

// SignInPerson returns the cookie of a new session for a person who has proved who they are, or "" if they were removed.
func (a *Authenticator) SignInPerson(ctx context.Context, id account.PersonID, by Method, formerCookie string) (cookie string, err error) {
	actor, err := a.person(ctx, id)
	if err != nil || actor.Name == "" {
		return "", err
	}
	return a.begin(ctx, actor, account.Session{Person: id}, by, formerCookie)
}

// person reads from the journal, not from the directory, so that a change made on another node holds at once.
func (a *Authenticator) person(ctx context.Context, id account.PersonID) (Actor, error) {
	p, err := a.Store.Person(ctx, id)
	if err != nil || p.Removed || !p.Enrolled() {
		return Actor{}, err
	}
	directory, err := a.Store.Directory(ctx)
	if err != nil {
		return Actor{}, err
	}
	if customer := directory.Customer(p.Customer); customer != nil && customer.Disabled {
		return Actor{}, ErrDisabled
	}
	return ActorOf(p), nil
}
