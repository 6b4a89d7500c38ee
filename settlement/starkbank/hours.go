package starkbank

import (
	"strings"
	"time"

	"github.com/remessa/remessa/internal/calendar"
	"github.com/remessa/remessa/splitter"
)

// Hours implements settlement.Hours: PIX goes at any time, and everything
// else in the hours of a business day.
type Hours struct {
	Calendar calendar.Banking
	Day      calendar.Hours
}

// Next returns t if the payment can be sent then, and else when it first can.
func (h Hours) Next(p *splitter.Payment, t time.Time) time.Time {
	if opens, _ := h.Calendar.Window(h.Day, t); p.Method != splitter.Pix && opens.After(t) {
		return opens
	}
	return t
}

// CutOff returns when the day of t stops taking TEDs, boletos and bills, or
// the zero time if it already has, or is closed.
func (h Hours) CutOff(t time.Time) time.Time {
	if _, closes := h.Calendar.Window(h.Day, t); calendar.DateOf(closes) == calendar.DateOf(t) {
		return closes
	}
	return time.Time{}
}

// LastDay lets a boleto or a utility bill that falls due on a closed day wait
// for the next business day. A tax must be paid by its day.
func (h Hours) LastDay(p *splitter.Payment) splitter.Date {
	// A bill's second digit is its sector: city, government and traffic fines are taxes.
	isTax := p.Method == splitter.TaxSlip || p.Method == splitter.Bill && strings.ContainsAny(p.Barcode[1:2], "157")
	switch {
	case p.DueDate == "" || isTax:
		return p.DueDate
	case p.Method == splitter.Boleto || p.Method == splitter.Bill:
		return h.Calendar.BusinessDayFrom(p.DueDate)
	}
	return ""
}
