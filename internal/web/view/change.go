package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// A Change is one field of a payment, as the earlier version has it and as the new one does.
type Change struct {
	Field string `json:"field"`
	Old   string `json:"old"`
	New   string `json:"new"`
}

func changesOf(e, original *payment.Entry) (changes []Change) {
	for _, field := range e.Differences(original) {
		changes = append(changes, Change{field, fieldOf(original, field), fieldOf(e, field)})
	}
	return changes
}

// fieldOf writes one of the fields that [payment.Entry.Differences] names.
func fieldOf(e *payment.Entry, field string) string {
	switch field {
	case "amount":
		return money.Reais(e.AmountCents)
	case "date":
		return string(e.Date)
	case "reference":
		return e.Reference
	}
	details, err := e.Details()
	if err != nil {
		return ""
	}
	p := &details.Payment
	if field == "document" {
		return p.Payee.TaxID
	}
	parts := []string{p.Payee.PixKey, cmp.Or(p.Payee.Bank, p.Payee.ISPB), p.Payee.Branch, p.Payee.Account, p.Barcode, p.QRCode}
	if p.Tax != nil {
		parts = fingerprint.ExactDestination(p)
	}
	parts = slices.Concat([]string{strings.ToUpper(string(p.Method))}, parts)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
