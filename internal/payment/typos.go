package payment

import (
	"cmp"
	"strings"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

// The rules in this file catch slips in typing or pasting: 3.501,00 for 35,01, 2072 for 2027, or half of a BR Code.

// DifferingFaceValue returns the amount that a payment's barcode or BR Code states. It
// returns zero if the code states none, or the same as the payment.
func DifferingFaceValue(p *splitter.Payment) (cents int64) {
	if brcode.Is(p.QRCode) {
		cents = brcode.AmountCents(p.QRCode)
	} else if p.Barcode != "" {
		if barcode, err := cnab.ParseBarcode(p.Barcode); err == nil {
			cents = barcode.AmountCents()
		}
	}
	if cents == p.AmountCents {
		return 0
	}
	return cents
}

// HoldsOnArrival returns the holds for a payment whose amount or date looks mistyped.
func HoldsOnArrival(p *splitter.Payment, accepted splitter.Date) (holds Holds) {
	// Interest and fines are normal, but seldom as much as the debt itself.
	if face := DifferingFaceValue(p); face > 0 && p.AmountCents >= 2*face {
		holds |= HoldFaceValue
	}
	if isOverAYearAhead(p.Date, accepted) {
		holds |= HoldFarDate
	}
	return holds
}

func isOverAYearAhead(date, today splitter.Date) bool {
	if date <= today {
		return false
	}
	day, err := time.Parse(time.DateOnly, string(today))
	return err == nil && string(date) > day.AddDate(1, 0, 0).Format(time.DateOnly)
}

// verifyBRCode also catches a code that was cut to fit a field, and so passes as a URL or an e-mail key.
func verifyBRCode(p *splitter.Payment) error {
	if code := cmp.Or(p.QRCode, p.Payee.PixKey); brcode.Is(code) {
		return brcode.Verify(code)
	}
	return nil
}

// holdsForBRCode holds an unsent payment whose faulty code an earlier release accepted. Releasing it refuses it.
func (e *Entry) holdsForBRCode(now time.Time) bool {
	if e.Sent() || !strings.Contains(e.Body, `"`+brcode.Start) { // Most payments need not be decoded.
		return false
	}
	details, err := e.Details()
	if err != nil {
		return false
	}
	if err = verifyBRCode(&details.Payment); err != nil {
		e.Code = CodeQRCode
		e.hold(HoldReread, bySystem(now, reason.Invalid.With(err)))
	}
	return err != nil
}
