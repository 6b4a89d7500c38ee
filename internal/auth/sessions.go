package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/payment"
)

// SessionLife is how long a sign-in to the console lasts.
const SessionLife = 12 * time.Hour

// A Store keeps the customers' tokens and the sessions. It is the journal.
type Store interface {
	ID() string
	Directory(ctx context.Context) (*account.Directory, error)
	BeginSession(ctx context.Context, cookie account.SecretHash, of account.Session, now, expires time.Time) error
	Session(ctx context.Context, cookie account.SecretHash, now time.Time) (*account.Session, error)
	Person(ctx context.Context, id account.PersonID) (*account.Person, error)
	Audit(ctx context.Context, e audit.Entry) error
	EndSession(ctx context.Context, cookie account.SecretHash) error
}

// An Authenticator finds who has a token or a session.
type Authenticator struct {
	Store Store
	// Tokens returns the institution's. It is asked each time, since a reload may change them.
	Tokens func() []Token
	// MayBeOpen is for the sandbox rail, which needs no sign-in until it has a token or a person.
	MayBeOpen bool
	Now       func() time.Time
	Uses      Uses
}

// Open reports whether whoever has no customer's token is [Anonymous]. If the journal cannot say, it is not so.
func (a *Authenticator) Open(ctx context.Context) bool {
	if !a.MayBeOpen || len(a.Tokens()) > 0 {
		return false
	}
	directory, err := a.Store.Directory(ctx)
	return err == nil && !directory.HasPeople()
}

// Credentials are what a request presents. Either may be empty.
type Credentials struct{ Token, Cookie string }

// Identify returns the zero Actor for credentials that stand for nobody.
func (a *Authenticator) Identify(ctx context.Context, c Credentials) (Actor, error) {
	switch {
	case c.Token != "" && (!a.Open(ctx) || strings.HasPrefix(c.Token, customerPrefix)):
		return a.holderOf(ctx, a.hashOf(c.Token))
	case c.Cookie != "":
		session, err := a.Store.Session(ctx, a.hashOf(c.Cookie), a.Now())
		switch {
		case err == nil && session.Person != "":
			return a.person(ctx, session.Person)
		case err == nil:
			return a.holderOf(ctx, session.Token)
		case !errors.Is(err, payment.ErrNotFound):
			return Actor{}, err
		}
	}
	if a.Open(ctx) {
		return Anonymous, nil
	}
	return Actor{}, nil
}

// SignIn trades a token for the cookie of a new session, or for "" if the token is unknown.
func (a *Authenticator) SignIn(ctx context.Context, c Credentials) (cookie string, err error) {
	token := a.hashOf(c.Token)
	actor, err := a.holderOf(ctx, token)
	if err != nil || actor.Name == "" {
		return "", err
	}
	return a.begin(ctx, actor, account.Session{Token: token}, ByToken, c.Cookie)
}

// begin ends the session of the cookie that the browser had, which could otherwise never be signed out.
func (a *Authenticator) begin(ctx context.Context, actor Actor, of account.Session, by Method, formerCookie string) (cookie string, err error) {
	if err := a.SignOut(ctx, formerCookie); err != nil {
		return "", err
	}
	cookie, now := rand.Text(), a.Now()
	if err := a.Store.Audit(ctx, audit.Entry{At: now, Actor: actor.Name, Customer: actor.Customer, Action: signedIn, Subject: string(by)}); err != nil {
		return "", err
	}
	return cookie, a.Store.BeginSession(ctx, a.hashOf(cookie), of, now, now.Add(SessionLife))
}

// SignOut makes a cookie worthless, wherever a copy of it is.
func (a *Authenticator) SignOut(ctx context.Context, cookie string) error {
	if cookie == "" {
		return nil
	}
	return a.Store.EndSession(ctx, a.hashOf(cookie))
}

func (a *Authenticator) hashOf(secret string) account.SecretHash { return HashOf(a.Store.ID(), secret) }
