// Package auth says who a token or a session stands for, and what they may do. [Actor.Authorize]
// makes every decision about permission.
package auth

import (
	"cmp"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/splitter"
)

// An Actor is who a request is from. The zero Actor is nobody, and has no right.
type Actor struct {
	// Name is who acts: a person's id, also for a token that is theirs, or else a token's name.
	Name string
	Role Role
	// Customer is whose token it is, or [account.Institution].
	Customer splitter.CustomerName
	account.Limits
	// TokenKnownTo is [account.Token.KnownTo], for an actor who came with a token.
	TokenKnownTo []account.PersonID
	narrowed     account.Scope
	inPerson     bool
}

var (
	// Admin is the actor of the one unnamed token.
	Admin = Actor{Name: "admin", Role: RoleOperate}
	// Anonymous is every caller of a sandbox that has no token.
	Anonymous = Actor{Name: "anonymous", Role: RoleOperate}
)

// IsInstitution reports whether the actor is not a customer's.
func (a Actor) IsInstitution() bool { return a.Customer == account.Institution }

// InPerson reports whether the actor is a person who has signed in, and not a token, even one of theirs.
func (a Actor) InPerson() bool { return a.inPerson }

// Within returns the actor with its lists narrowed. A customer's actor stays within its own customer.
func (a Actor) Within(scope account.Scope) Actor {
	a.narrowed = scope
	return a
}

// Scope is what the actor's lists are narrowed to. Its customer is also whose
// batch ids the actor means, and for whom the actor submits.
func (a Actor) Scope() account.Scope {
	return account.Scope{Customer: cmp.Or(a.Customer, a.narrowed.Customer), Payer: a.narrowed.Payer, Limits: a.Limits, Viewer: a.Name}
}
