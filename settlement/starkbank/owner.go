package starkbank

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// An owner is who a key or a QR code really pays.
type owner struct {
	Name  string `json:"name"`
	TaxID string `json:"taxId"`
}

// check holds a payment whose destination belongs to someone other than its payee.
func (o *owner) check(request *settlement.Request) *settlement.Response {
	if request.AnyOwner || o.matches(&request.Payment.Payee) {
		return nil
	}
	return held(settlement.HoldOwner, message.New("the key belongs to %s (%s), who is not the payee", o.Name, o.TaxID))
}

// matches compares the tax id if the payee has one, and otherwise the name.
func (o *owner) matches(payee *splitter.Payee) bool {
	if payee.TaxID == "" {
		return payee.Name == "" || sameName(payee.Name, o.Name)
	}
	// A CPF comes masked, as ***.345.678-**.
	shown := strings.ToUpper(strings.NewReplacer(".", "", "-", "", "/", "").Replace(o.TaxID))
	if len(shown) != len(payee.TaxID) {
		return false
	}
	for i := range len(shown) {
		if shown[i] != '*' && shown[i] != payee.TaxID[i] {
			return false
		}
	}
	return true
}

// sameName allows for names left out or cut short: the first words must agree,
// and each other word of the shorter name must start one of the longer.
func sameName(a, b string) bool {
	short, long := wordsIn(a), wordsIn(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	if len(short) == 0 || short[0] != long[0] {
		return false
	}
	for _, word := range short[1:] {
		if !slices.ContainsFunc(long, func(w string) bool { return strings.HasPrefix(w, word) || strings.HasPrefix(word, w) }) {
			return false
		}
	}
	return true
}

func wordsIn(name string) []string {
	return strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsMark(r) || unicode.IsPunct(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name)))
}
