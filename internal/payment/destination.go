package payment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/splitter"
)

// PaysBarcode reports whether a payment goes to whoever issued its barcode.
func PaysBarcode(p *splitter.Payment) bool {
	return p.Method == splitter.Boleto || p.Method == splitter.Bill || p.Method == splitter.TaxSlip
}

// KeyOf returns the key or URL that a PIX goes to, whatever account it also has. It is empty for any other payment.
func KeyOf(p *splitter.Payment) string {
	if p.Method != splitter.Pix {
		return ""
	}
	return cmp.Or(brcode.Target(p.QRCode), p.Payee.PixKey)
}

// DestinationOf writes where a payment goes: a barcode, a key or an account.
func DestinationOf(p *splitter.Payment) string {
	if PaysBarcode(p) {
		return p.Barcode
	}
	return cmp.Or(KeyOf(p), AccountText(cmp.Or(p.Payee.Bank, p.Payee.ISPB), p.Payee.Branch, p.Payee.Account))
}

// AccountText writes the parts that are known, as in "341 / 1234 / 12345-6".
func AccountText(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " / ")
}
