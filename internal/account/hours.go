package account

import (
	"strings"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// Hours say when a bank takes payments: PIX at any time, and each other kind
// from the opening of a business day until its own cut-off.
type Hours struct {
	Calendar calendar.Banking
	Opens    calendar.TimeOfDay
	// TED is also the cut-off for transfers within the payer's bank, and Tax for taxes with a barcode.
	TED, Boleto, Bill, Tax calendar.TimeOfDay
}

// kindOf is a payment's method, except that a bill for a tax is a tax.
func kindOf(p *splitter.Payment) splitter.Method {
	// A bill's second digit is its sector: city, government and traffic fines are taxes.
	if p.Method == splitter.Bill && strings.ContainsAny(p.Barcode[1:2], "157") {
		return splitter.TaxSlip
	}
	return p.Method
}

func (h *Hours) window(kind splitter.Method, t time.Time) (opens, closes time.Time) {
	day := calendar.Hours{Open: h.Opens, CutOff: h.TED}
	switch kind {
	case splitter.Boleto:
		day.CutOff = h.Boleto
	case splitter.Bill:
		day.CutOff = h.Bill
	case splitter.TaxSlip:
		day.CutOff = h.Tax
	default:
	}
	return h.Calendar.Window(day, t)
}

// Next returns t if the payment can be sent then, and else when it first can.
func (h *Hours) Next(p *splitter.Payment, t time.Time) time.Time {
	if p.Method == splitter.Pix {
		return t
	}
	if opens, _ := h.window(kindOf(p), t); opens.After(t) {
		return opens
	}
	return t
}

// CutOff returns the cut-off for a kind of payment on the day of t. It is the zero time if
// the cut-off has passed, the kind has none, or the bank is closed that day.
func (h *Hours) CutOff(kind splitter.Method, t time.Time) time.Time {
	if _, closes := h.window(kind, t); kind != splitter.Pix && calendar.DateOf(closes) == calendar.DateOf(t) {
		return closes
	}
	return time.Time{}
}

// LastDay returns the last day on which a payment can be made without penalty,
// if it has one. A boleto or a utility bill that falls due on a closed day may
// wait for the next business day, and a tax may not.
func (h *Hours) LastDay(p *splitter.Payment) splitter.Date {
	kind := kindOf(p)
	switch {
	case p.DueDate == "" || kind == splitter.TaxSlip:
		return p.DueDate
	case kind == splitter.Boleto || kind == splitter.Bill:
		return h.Calendar.BusinessDayFrom(p.DueDate)
	}
	return ""
}
