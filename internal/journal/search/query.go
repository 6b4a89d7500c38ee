// Package search holds the rules by which a payment is found from what a caller knows of
// it: what a typed text may mean, and what a payment is known by. It does no I/O.
package search

import (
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
	// Facts is nil for a text that cannot be several facts.
	Facts *Facts
}

// Parse reads what a person typed.
func Parse(text string) Query {
	text = strings.TrimSpace(text)
	if text == "" {
		return Query{}
	}
	q := Query{RailID: text, Terms: termsOf(text)}
	if isDigits(text) && len(text) >= len((&payment.Entry{}).BankReference()) {
		q.Number, _ = strconv.ParseInt(text, 10, 64)
	}
	_, _, isKey := cnab.ParsePixKey(text)
	if len(amountsIn(text)) == 0 && !isKey && strings.ContainsFunc(text, unicode.IsLetter) {
		q.Name = parseName(text)
	}
	if !isKey {
		q.Facts = parseFacts(text)
	}
	return q
}

// termsOf returns every term that a text may be as a whole.
func termsOf(text string) []Term {
	terms := appendReadings(nil, brcode.Target(text))
	for _, cents := range amountsIn(text) {
		terms = append(terms, AmountTerm(cents))
	}
	return terms
}

// Matches reports whether a payment fits the query.
func (q *Query) Matches(e *payment.Entry) bool {
	if e.Number == q.Number || e.RailID != "" && e.RailID == q.RailID {
		return true
	}
	name, terms := describe(e, nil)
	return q.Name != nil && q.Name.matches(name) || hasAny(terms, q.Terms) || q.Facts != nil && q.Facts.match(name, terms)
}
