package bankrecord

import (
	"strings"
	"time"
	"unicode"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/splitter"
)

// A RetornoID is derived from a retorno's account and bytes, so the same file has the same id.
type RetornoID string

// A Retorno is a file that a bank sent.
type Retorno struct {
	ID         RetornoID
	Account    account.Name
	Name       string
	ReceivedAt time.Time
	ReceivedBy string
	// Records counts its payments, and Matched those that are in a file of the account.
	Records, Matched int
	// Applied is set once every payment that it names has been judged, and Archived once it is in the archive folder.
	Applied, Archived bool
}

// A Record is one payment in a retorno.
type Record struct {
	Retorno   RetornoID
	Line      int
	SeuNumero string
	News
}

// News is what a record says. Two records with equal News are repeats.
type News struct {
	// NossoNumero names the order at the bank. It is empty if the bank gave no real one.
	NossoNumero string
	Class       cnab.Class
	// Codes are the bank's own, two characters each. Code is the one that decided Class, as an ERP would read it.
	Codes string
	Code  splitter.Code
	// Meaning is the deciding code's, in English.
	Meaning string
	// Preview marks a record of a provisional retorno.
	Preview bool

	// AmountCents is zero, and Destination empty, if the bank echoed none.
	AmountCents    int64
	Destination    Destination
	PaidOn         splitter.Date
	Authentication string
}

// A Destination is where a record says that the money goes, such as "account 341 1234 56789-0".
type Destination string

// DestinationOf returns the destination that a bank echoed.
func DestinationOf(o *cnab.Order) Destination {
	switch payee := &o.Payee; {
	case o.Barcode != "":
		return Destination("barcode " + o.Barcode)
	case payee.PixKey != "":
		return Destination("key " + payee.PixKey)
	case payee.Account != "":
		return Destination("account " + payee.Bank + " " + payee.Branch + " " + payee.Account)
	}
	return ""
}

// differsFrom compares only what both sides give, since a bank fills in the account behind a key, and leaves fields out.
func (n *News) differsFrom(sent *splitter.Payment) bool {
	if n.AmountCents != 0 && n.AmountCents != sent.AmountCents {
		return true
	}
	kind, echoed, _ := strings.Cut(string(n.Destination), " ")
	switch payee := &sent.Payee; {
	case kind == "barcode":
		return differ(echoed, sent.Barcode)
	case kind == "key":
		return !brcode.Is(payee.PixKey) && differ(echoed, payee.PixKey)
	case kind == "account" && payee.PixKey == "":
		bank, rest, _ := strings.Cut(echoed, " ")
		branch, number, _ := strings.Cut(rest, " ")
		return differ(bank, payee.Bank) || NumbersDiffer(branch, payee.Branch) || NumbersDiffer(number, payee.Account)
	}
	return false
}

// NumbersDiffer compares two branches or two accounts. It overlooks a check digit, which banks drop or change: X may come back as 0.
func NumbersDiffer(a, b string) bool {
	baseOfA, _, _ := strings.Cut(a, "-")
	baseOfB, _, _ := strings.Cut(b, "-")
	return differ(a, b) && differ(baseOfA, baseOfB)
}

// differ reports whether both values are given and are not the same, apart from case, punctuation and leading zeros.
func differ(a, b string) bool {
	if a == b {
		return false
	}
	a, b = significant(a), significant(b)
	return a != "" && b != "" && a != b
}

func significant(s string) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, s), "0")
}
