package account

import (
	"crypto/rand"
	"encoding/base32"
	"slices"
	"time"

	"github.com/remessa/remessa/splitter"
)

// A PersonID names a person for good, whatever else changes, as in "person:7KQ2M4XA". Histories,
// signatures and logs carry it in place of a name. No token's name has a colon.
type PersonID string

// NewPersonID returns an id that nobody has.
func NewPersonID() PersonID { return PersonID("person:" + rand.Text()[:10]) }

// PersonIDOf returns the id of whoever is invited with a link, so that one invitation never makes two people.
func PersonIDOf(link SecretHash) PersonID {
	return PersonID("person:" + base32.StdEncoding.EncodeToString(link[:])[:10])
}

// A Person is someone who signs in to the console. One who is removed is kept, so that histories can name them.
type Person struct {
	ID       PersonID
	Customer splitter.CustomerName
	Name     string
	Email    string
	// Language is a tag, such as "pt-BR". While it is empty, the daemon's is used.
	Language string
	Role     string
	Limits
	Removed bool
	Login   Login
}

// A Login is what a person signs in with: a password and a code, an OpenID Connect provider, or both.
type Login struct {
	PasswordHash string
	// CodeSecret is the TOTP secret that the person's authenticator app has too.
	CodeSecret      string
	Issuer, Subject string
}

// Enrolled reports whether the person has a way to sign in. One who is only invited, or was reset, has none.
func (p *Person) Enrolled() bool { return p.Login != Login{} }

// A Link lets whoever has its secret choose how a person signs in, once. With no person, it makes the first administrator.
type Link struct {
	Hash      SecretHash
	Person    PersonID
	ExpiresAt time.Time
}

// A Session is a sign-in to the console, by a person or else with a token.
type Session struct {
	Person PersonID
	Token  SecretHash
}

// Limits narrow what the role of a person or a token allows. The zero value narrows nothing.
type Limits struct {
	// Payers, if there are any, are the only ones whose payments may be seen or touched.
	Payers []string `json:"payers,omitempty"`
	// HidePayroll hides the payees and the amounts of single payroll payments.
	HidePayroll bool `json:"hidePayroll,omitzero"`
}

// Widens reports whether the limits allow anything that former ones did not.
func (l Limits) Widens(former Limits) bool {
	isNew := func(payer string) bool { return !slices.Contains(former.Payers, payer) }
	return former.HidePayroll && !l.HidePayroll || len(former.Payers) > 0 && (len(l.Payers) == 0 || slices.ContainsFunc(l.Payers, isNew))
}
