package account

import (
	"cmp"
	"slices"

	"github.com/remessa/remessa/splitter"
)

// Limited reports whether there is any limit.
func (l Limits) Limited() bool { return len(l.Payers) > 0 || l.HidePayroll }

// AllowsPayer reports whether a payer is within the limits.
func (l Limits) AllowsPayer(payer string) bool {
	return len(l.Payers) == 0 || slices.Contains(l.Payers, payer)
}

// A Scope narrows a list to what its viewer may see, and then to the customer or the payer that they asked for.
// The zero Scope is everything.
type Scope struct {
	Customer splitter.CustomerName
	Payer    string
	// Limits are those of Viewer, who is an actor's name.
	Limits
	Viewer string
}

// IsEverything reports whether the scope leaves nothing out.
func (s Scope) IsEverything() bool { return s.HasEveryPayer() && !s.HidePayroll }

// HasEveryPayer reports whether the scope has every payer of every customer.
func (s Scope) HasEveryPayer() bool {
	return s.Customer == Institution && s.Payer == "" && len(s.Payers) == 0
}

// Covers reports whether the scope has a payer, which is a customer's or the [Institution]'s.
func (s Scope) Covers(customer splitter.CustomerName, payer string) bool {
	return cmp.Or(s.Customer, customer) == customer && cmp.Or(s.Payer, payer) == payer && s.AllowsPayer(payer)
}
