// Package account describes whose money is paid, and whether it may be sent now: customers and
// their payers, pauses, circuit breakers, and the banks' opening hours. It does no I/O, and knows
// nothing of a payment's states.
package account

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/remessa/remessa/splitter"
)

// Institution stands for whoever runs the daemon, wherever a customer's name would.
const Institution splitter.CustomerName = ""

// A Customer is a company that the institution pays for.
type Customer struct {
	Name     splitter.CustomerName
	Payers   []string
	Approval ApprovalPolicy
	// HoldRepeats and RepeatDays are the institution's while they are nil and zero.
	HoldRepeats []RepeatRule
	RepeatDays  int

	WebhookURL, WebhookSecret string
	// Disabled means that its tokens and its inbox are not served, and none of its payments is sent.
	Disabled bool
	Tokens   []Token

	// PausedAt is set while the institution has paused it: it is served, but none of its payments is sent.
	PausedAt time.Time
}

// Exists reports whether the customer has ever been saved.
func (c *Customer) Exists() bool { return c.WebhookSecret != "" }

// A Directory is every customer at one moment. It is never changed.
type Directory struct {
	byName    map[splitter.CustomerName]*Customer
	owners    map[string]splitter.CustomerName
	tokens    map[SecretHash]Token
	ownTokens []Token
	people    []*Person
}

// NewDirectory indexes customers and people.
func NewDirectory(customers []*Customer, people ...*Person) *Directory {
	d := &Directory{people: people, byName: map[splitter.CustomerName]*Customer{}, owners: map[string]splitter.CustomerName{}, tokens: map[SecretHash]Token{}}
	for _, c := range customers {
		d.byName[c.Name] = c
		for _, payer := range c.Payers {
			d.owners[payer] = c.Name
		}
		for _, token := range c.Tokens {
			d.tokens[token.Hash] = token
		}
	}
	return d
}

// Customer returns nil for the institution, and for a name that no customer has.
func (d *Directory) Customer(name splitter.CustomerName) *Customer { return d.byName[name] }

// Empty reports whether there are no customers.
func (d *Directory) Empty() bool { return len(d.byName) == 0 }

// All lists the customers by name.
func (d *Directory) All() []*Customer {
	return slices.SortedFunc(maps.Values(d.byName), func(a, b *Customer) int { return cmp.Compare(a.Name, b.Name) })
}

// OwnerOf returns the customer that has a payer, or [Institution].
func (d *Directory) OwnerOf(payer string) splitter.CustomerName { return d.owners[payer] }

// Token finds a token, which may have expired.
func (d *Directory) Token(hash SecretHash) (Token, bool) {
	token, found := d.tokens[hash]
	return token, found
}

// People lists the people of a customer, or of the [Institution], who have not been removed.
func (d *Directory) People(of splitter.CustomerName) []*Person {
	return slices.DeleteFunc(slices.Clone(d.people), func(p *Person) bool { return p.Removed || p.Customer != of })
}

// HasPeople reports whether anyone has ever been invited.
func (d *Directory) HasPeople() bool { return len(d.people) > 0 }

// Person returns nil for an id that nobody has. The person may have been removed.
func (d *Directory) Person(id PersonID) *Person {
	if i := slices.IndexFunc(d.people, func(p *Person) bool { return p.ID == id }); i >= 0 {
		return d.people[i]
	}
	return nil
}

// NameOf is how to show an actor of a history: a person by their name, and anything else as it is.
func (d *Directory) NameOf(actor string) string { return cmp.Or(d.PersonName(actor), actor) }

// PersonName returns "" for an actor that is not a person.
func (d *Directory) PersonName(actor string) string {
	if p := d.Person(PersonID(actor)); p != nil {
		return p.Name
	}
	return ""
}
