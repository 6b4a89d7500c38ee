package model

import (
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// This file says which second lines for one debt the documented rule promises
// to stop. Any other looks just like a new debt, so people here do not send it.
// It is written from the documents, and shares no code with the rule.

// A likeness compares two lines for one debt, which always have the same payee.
type likeness struct {
	boleto, sameBarcode, sameAmount bool
	// sameReference and bothReferenced count neither blanks nor labels.
	sameReference, bothReferenced bool
	// toldApart means that both came as JSON, with different references.
	toldApart bool
	days      int
}

func identifies(reference string, batch []draft) bool {
	uses := 0
	for _, d := range batch {
		if d.order.Reference == reference && d.order.Action.Includes() {
			uses++
		}
	}
	return reference != "" && uses == 1
}

func compare(o *cnab.Order, format payment.Format, batch []draft, other *line) likeness {
	k := likeness{
		boleto: o.Barcode != "", sameBarcode: o.Barcode == other.order.Barcode, sameAmount: o.AmountCents == other.order.AmountCents,
		bothReferenced: identifies(o.Reference, batch) && identifies(other.order.Reference, other.file.drafts),
		days:           daysApart(splitter.Date(o.Date), splitter.Date(other.order.Date)),
	}
	k.sameReference = k.bothReferenced && o.Reference == other.order.Reference
	k.toldApart = k.bothReferenced && !k.sameReference && format == payment.JSON && other.file.format == payment.JSON
	if e := other.entry; e != nil {
		k.days = min(k.days, daysApart(splitter.Date(o.Date), e.Date))
		if e.Sent() {
			k.days = min(k.days, daysApart(splitter.Date(o.Date), calendar.DateOf(e.SentAt)))
		}
	}
	return k
}

func daysApart(a, b splitter.Date) int {
	days := calendar.DayNumber(a) - calendar.DayNumber(b)
	return max(days, -days)
}

// inTable reports whether a row of the table of repeats fits, whatever the other payment's state.
func (k likeness) inTable() bool {
	switch {
	case k.boleto:
		return k.sameBarcode || k.days <= 20
	case k.sameReference:
		return k.days <= 3 || k.sameAmount && k.days <= 20
	case k.bothReferenced:
		return k.sameAmount && k.days == 0 && !k.toldApart
	default:
		return k.sameAmount && k.days <= 6
	}
}

func (k likeness) inTableWhileWaiting() bool { return k.inTable() || !k.bothReferenced && k.days == 0 }

func (k likeness) countsTowardsVersion() bool { return k.inTable() || k.sameAmount && k.days <= 6 }

func (l *line) live() bool { return l.entry != nil && l.entry.State.Live() }

// paidWithoutTrace reports whether the debt was paid under an id that a restore
// has forgotten, and no payment in the journal stands for that one any longer.
// A cancellation that came too late brings this about when it is sent again:
// it now stops the payment that was exported anew.
func (d *debt) paidWithoutTrace() bool {
	standsIn := func(l *line) bool { return l.live() && (l.entry.ByFinding() || l.entry.Holds&payment.HoldRestore != 0) }
	return len(d.lines) > 0 && d.lines[0].paidUnderForgottenID() && !slices.ContainsFunc(d.lines, standsIn)
}

// ruleCovers reports whether the rule promises to stop each line of a new batch
// whose debt has a live payment, other than one that the same file cancels.
func (w *world) ruleCovers(format payment.Format, drafts []draft, cancelled *line) bool {
	for _, d := range drafts {
		if d.debt.paidWithoutTrace() {
			return false
		}
		for _, other := range d.debt.lines {
			if !other.live() || other == cancelled {
				continue
			}
			k := compare(&d.order, format, drafts, other)
			waiting := other.entry.State == payment.Scheduled || other.entry.State == payment.Held
			covered := k.inTable() || waiting && k.inTableWhileWaiting() || isVersionOf(other.file, format, drafts)
			if !covered {
				return false
			}
		}
	}
	return true
}

func isVersionOf(earlier *file, format payment.Format, drafts []draft) bool {
	matches, toldApart := 0, 0
	for _, d := range drafts {
		i := slices.IndexFunc(earlier.lines, func(l *line) bool { return l.debt == d.debt && l.pays() && l.live() })
		if i < 0 {
			continue
		}
		k := compare(&d.order, format, drafts, earlier.lines[i])
		if k.countsTowardsVersion() {
			matches++
			if k.toldApart {
				toldApart++
			}
		}
	}
	if matches < 10 {
		matches -= toldApart
	}
	return 2*matches >= len(drafts)
}

// beyondRule reports whether a line's debt has another live payment that only
// a person could connect with it. shown is one that the line's page names.
func (l *line) beyondRule(action payment.Action, shown *line) bool {
	if l.debt.paidWithoutTrace() {
		return true
	}
	for _, other := range l.debt.lines {
		if other == l || other == shown || !other.live() && !other.paid() {
			continue
		}
		k := compare(&l.order, l.file.format, l.file.drafts, other)
		covered := k.inTable()
		if action == payment.Retry {
			covered = k.countsTowardsVersion()
		}
		if !covered {
			return true
		}
	}
	return false
}
