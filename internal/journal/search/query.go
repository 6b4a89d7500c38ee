// Package search holds the rules by which a payment is found from what a caller knows of
// it: what a typed text may mean, and what a payment is known by. It does no I/O.
package search

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/payment"
)

// A Query is every reading of a typed text. A payment matches if it fits any of them.
type Query struct {
	// Number is a nosso número, or zero.
	Number int64
	// RailID is the text as a provider's id.
	RailID string
	Terms  []Term
	// Name is nil for a text that cannot be part of a name.
	Name *Name
}

// Parse reads what a person typed.
func Parse(text string) Query {
	text = strings.TrimSpace(text)
	if text == "" {
		return Query{}
	}
	q := Query{RailID: text, Terms: appendReadings(nil, brcode.Target(text))}
	if isDigits(text) && len(text) >= len((&payment.Entry{}).BankReference()) {
		q.Number, _ = strconv.ParseInt(text, 10, 64)
	}
	amounts := amountsIn(text)
	for _, cents := range amounts {
		q.Terms = append(q.Terms, AmountTerm(cents))
	}
	_, _, isKey := cnab.ParsePixKey(text)
	if len(amounts) == 0 && !isKey && strings.ContainsFunc(text, unicode.IsLetter) {
		q.Name = parseName(text)
	}
	return q
}

// Matches reports whether a payment fits the query.
func (q *Query) Matches(e *payment.Entry) bool {
	if e.Number == q.Number || e.RailID != "" && e.RailID == q.RailID {
		return true
	}
	name, terms := describe(e, nil)
	return q.Name != nil && q.Name.matches(name) ||
		slices.ContainsFunc(terms, func(t Term) bool { return slices.Contains(q.Terms, t) })
}
