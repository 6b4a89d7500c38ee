package repeat

import (
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

const (
	// correctionDays is how far a corrected line's date may be from its original's.
	correctionDays = 3
	// nearDays is less than a week, so that weekly wages go through.
	nearDays   = 6
	chargeDays = 20
	anyDay     = -1
)

// A likeness is one way in which a later payment may look like an earlier one.
type likeness struct {
	why payment.Likeness
	// rule is the name in REMESSA_HOLD_REPEATS that turns it on. Without one it is always on.
	rule       account.RepeatRule
	joins      []join
	sameAmount bool
	// days is how far apart their dates may be. With orOpen, an earlier payment that has no outcome yet fits on any day.
	days   int
	orOpen bool
	// fits, if set, must be true of the pair.
	fits func(later, earlier traits) bool
	// among, if set, chooses the earlier payments to compare with, in place of the live ones.
	among func(*Candidate) bool
	// shared lets one earlier payment match any number of later ones.
	shared bool
}

// traits are all that a likeness may look at beyond the hashes and the dates. They are few, so
// that many payments share theirs, and a search made for one serves the rest.
type traits struct {
	habits
	bank                                  fingerprint.Bank
	hasReference, hasDocument, hasBarcode bool
	// charge is as in [fingerprint.Fingerprint], and json means that it came as JSON.
	charge, json bool
	// The rest are as in [Candidate] and [dates].
	open, waiting, everyDayBetween, retried, answered bool
}

func (c *Candidate) traits() traits {
	return traits{
		habits: c.habits, bank: c.Fingerprint().PayeeBank(),
		hasReference: c.reference() != 0, hasDocument: c.Document != 0, hasBarcode: c.Barcode != 0,
		charge: c.Charge, json: c.Batch.Format == payment.JSON,
		open: c.open, waiting: c.waiting, everyDayBetween: c.dates.everyDayBetween, retried: c.retried, answered: c.answered,
	}
}

// unidentified reports whether the references say nothing on whether the two are one debt.
func unidentified(later, earlier traits) bool {
	return !later.hasReference || !earlier.hasReference || later.reusedReference
}

// numberedByProgram reports whether both came as JSON with references. A program keeps its
// ids when it sends a payment again, whereas an export may number its lines anew.
func numberedByProgram(later, earlier traits) bool {
	return later.json && earlier.json && !unidentified(later, earlier)
}

func unusual(later, _ traits) bool { return !later.usualAmount }

// sameBill lists the likenesses of two payments that name one debt, closest first.
func sameBill(r *payment.Rules) []likeness {
	return []likeness{
		{why: payment.Identical, joins: both([]join{{ordered, ordered, nil}}, byExactness), days: anyDay},
		{why: payment.Identical, joins: byExactness, fits: func(later, _ traits) bool { return later.everyDayBetween }},
		{why: payment.SameDebt, joins: byDebt, days: anyDay},

		{why: payment.SameCharge, rule: account.SameBarcode, joins: byBarcode, sameAmount: true, days: anyDay,
			fits: func(later, _ traits) bool { return later.hasBarcode }},
		{why: payment.SameCharge, rule: account.SameBarcode, joins: byDestination, days: chargeDays,
			fits: func(later, _ traits) bool { return later.charge }},

		{why: payment.SameReference, rule: account.SameReference, joins: byReferenceAndPayee, sameAmount: true, days: r.RepeatDays, orOpen: true,
			fits: func(later, _ traits) bool { return !later.reusedReference || !later.usualAmount }},
		{why: payment.SameReference, rule: account.SameReference, joins: byReferenceAndPayee, days: correctionDays, orOpen: true,
			fits: func(later, _ traits) bool { return !later.reusedReference }},
		{why: payment.SameReference, rule: account.SameReference, joins: byReference, sameAmount: true, days: correctionDays,
			fits: func(later, earlier traits) bool { return lacksDocument(later, earlier) && !later.usualAmount }},
	}
}

// tooSoon lists the likenesses of a payee who gets the same amount again.
var tooSoon = []likeness{
	{why: payment.SameDay, rule: account.SameDate, joins: both(byReference[:1], byPayeeNotBarcodes), sameAmount: true},
	{why: payment.SameDay, rule: account.SameDate, joins: byPayeeNotBarcodes, sameAmount: true,
		fits: func(later, earlier traits) bool { return !numberedByProgram(later, earlier) }},
	{why: payment.TooSoon, rule: account.SameDate, joins: byPayeeNotBarcodes, sameAmount: true, days: nearDays,
		fits: func(later, earlier traits) bool { return unidentified(later, earlier) && !later.usualAmount }},
}

// stillOpen lists the likenesses to a payment that has not gone out, which the later one may be meant to mend.
var stillOpen = []likeness{
	{why: payment.StillOpen, rule: account.SameDate, joins: byPayeeNotBarcodes, sameAmount: true, days: anyDay, among: isOpen,
		fits: func(later, earlier traits) bool { return !numberedByProgram(later, earlier) && !later.usualAmount }},
	{why: payment.StillOpen, rule: account.SameDate, joins: byPayeeNotBarcodes, among: isOpen, fits: unidentified},
	{why: payment.SameReference, rule: account.SameReference, joins: byReference, sameAmount: true, among: isWaiting},
}

func isOpen(c *Candidate) bool    { return c.Live && c.open }
func isWaiting(c *Candidate) bool { return c.Live && c.waiting }

// sameAmountNearby is too weak to hold a new payment by itself. It counts towards a
// run that is sent again, and holds a retry.
var sameAmountNearby = likeness{why: payment.SameRun, joins: byPayeeNotBarcodes, sameAmount: true, days: nearDays, orOpen: true, fits: unusual}

// afterFailedCancellation holds any new payment to a payee for whom a cancellation failed recently.
func afterFailedCancellation(today calendar.Day) *likeness {
	return &likeness{joins: byPayee, days: anyDay, shared: true, among: func(c *Candidate) bool {
		return c.FailedCancellation && c.dates.last() >= today.Plus(-nearDays)
	}}
}

// matchAlone matches the likenesses that hold a payment whatever the rest of its batch is. Each is matched for
// every payment before the next, so that a loose match never takes the earlier payment that a closer one needs.
func (p *pairing) matchAlone(r *payment.Rules) {
	all := slices.Concat(sameBill(r), tooSoon, stillOpen)
	for i := range all {
		if l := &all[i]; l.rule == "" || slices.Contains(r.HoldRepeats, l.rule) {
			p.match(l)
		}
	}
}
