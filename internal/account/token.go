package account

import (
	"crypto/sha256"
	"maps"
	"time"

	"github.com/remessa/remessa/splitter"
)

// A SecretHash is all that is stored of a token or of a session's cookie.
type SecretHash [sha256.Size]byte

// A Token is a program's credential, for a customer or for the [Institution].
type Token struct {
	Customer   splitter.CustomerName
	Name, Role string
	Hash       SecretHash
	// Person, if set, is who acts through it. It never allows more than they may do.
	Person PersonID
	// KnownTo are the people who may have kept its secret: whoever made it, in person or through another token.
	KnownTo []PersonID
	Limits
	// ExpiresAt is zero for a token that lasts until it is revoked.
	ExpiresAt time.Time
}

// A Grant is what a token allows, as the audit trail and an approver see it.
type Grant struct {
	Role   string   `json:"role,omitzero"`
	Person PersonID `json:"person,omitzero"`
	Limits
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// Grant leaves out the token's hash.
func (t Token) Grant() Grant { return Grant{t.Role, t.Person, t.Limits, t.ExpiresAt.UTC()} }

// FullName is kept apart from every other customer's tokens, and from the institution's, by its slash.
func (t Token) FullName() string {
	if t.Customer == Institution {
		return t.Name
	}
	return string(t.Customer) + "/" + t.Name
}

// Actor is who acts through the token, as histories and signatures name them.
func (t Token) Actor() string {
	if t.Person != "" {
		return string(t.Person)
	}
	return t.FullName()
}

// Expired reports whether the token has stopped working by a time.
func (t Token) Expired(now time.Time) bool { return !t.ExpiresAt.IsZero() && !now.Before(t.ExpiresAt) }

// WithOwnTokens returns a directory that also has the institution's tokens.
func (d *Directory) WithOwnTokens(own []Token) *Directory {
	with := *d
	with.ownTokens, with.tokens = own, maps.Clone(d.tokens)
	for _, token := range own {
		with.tokens[token.Hash] = token
	}
	return &with
}

// Tokens lists those that the journal has for a customer, or for the [Institution], by name. Some may have expired.
func (d *Directory) Tokens(of splitter.CustomerName) []Token {
	if of == Institution {
		return d.ownTokens
	}
	if c := d.Customer(of); c != nil {
		return c.Tokens
	}
	return nil
}
