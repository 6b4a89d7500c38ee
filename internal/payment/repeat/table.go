package repeat

import (
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// These rules are always on. An exact copy is refused; a match under any other rule is held.
const (
	exactCopy          account.RepeatRule = "copy"
	sameDebt           account.RepeatRule = "debt"
	failedCancellation account.RepeatRule = "cancellation"
)

const (
	// correctionDays is how far a corrected line's date may be from its original's.
	correctionDays = 3
	// nearDays is less than a week, so that weekly wages go through.
	nearDays   = 6
	chargeDays = 20
)

// A ruleRow is one row of the table of repeats. It matches two payments if one of its
// joins ties them, they have the same reference and amount where it requires that, and
// fits returns true.
type ruleRow struct {
	rule                      account.RepeatRule
	joins                     []join
	sameReference, sameAmount bool
	fits                      func(later, earlier *traits) bool
}

// A join ties a later payment to an earlier one if laterHash of the first equals
// earlierHash of the second, and allows returns true.
type join struct {
	laterHash, earlierHash func(*Candidate) fingerprint.Hash
	allows                 func(later, earlier *traits) bool
}

// traits are all that a row may look at beyond the hashes. They are few, so
// that many payments share theirs, and a search made for one serves the rest.
type traits struct {
	dates                                 dates
	ordered, due                          calendar.Day
	bank                                  fingerprint.Bank
	hasReference, hasDocument, hasBarcode bool
	// charge is as in [Fingerprint], and json means that it came as JSON.
	charge, json bool
	// open means that it has no outcome yet, and waiting that it is scheduled or held.
	open, waiting bool
}

func (c *Candidate) traits() traits {
	return traits{
		dates: c.dates, ordered: c.Ordered, due: c.due, bank: c.PayeeBank(),
		hasReference: c.reference() != 0, hasDocument: c.Document != 0, hasBarcode: c.Barcode != 0,
		charge: c.Charge, json: c.Batch.Format == payment.JSON, open: c.open, waiting: c.waiting,
	}
}

func always(_, _ *traits) bool { return true }

func document(c *Candidate) fingerprint.Hash    { return c.Document }
func destination(c *Candidate) fingerprint.Hash { return c.Destination }
func alias(c *Candidate) fingerprint.Hash       { return c.Alias }
func format1(c *Candidate) fingerprint.Hash     { return c.Format1 }
func reference(c *Candidate) fingerprint.Hash   { return c.reference() }

func number(c *Candidate) fingerprint.Hash  { return fingerprint.Hash(c.Number) }
func resends(c *Candidate) fingerprint.Hash { return fingerprint.Hash(c.Resends) }

// exact returns zero for a payment with no reference, not even a label, since two equal
// payments without one may both be intended.
func exact(c *Candidate) fingerprint.Hash {
	if c.Reference == 0 {
		return 0
	}
	return c.Exact
}

// withReference adds the reference to a hash that does not cover it.
func withReference(hash func(*Candidate) fingerprint.Hash) func(*Candidate) fingerprint.Hash {
	return func(c *Candidate) fingerprint.Hash {
		if c.Reference == 0 {
			return 0
		}
		return hash(c) ^ c.Reference
	}
}

func barcode(c *Candidate) fingerprint.Hash {
	if c.Barcode == 0 {
		return 0
	}
	return c.Destination ^ fingerprint.Hash(c.Barcode)
}

func banksMayAgree(later, earlier *traits) bool { return later.bank.MayBe(earlier.bank) }

func notTwoBarcodes(later, earlier *traits) bool { return !later.hasBarcode || !earlier.hasBarcode }

// The joins. A payment that format 1 purged has that format's hash as its destination.
var (
	byExactness = []join{{exact, exact, always}, {withReference(format1), withReference(destination), always}}

	byDebt        = []join{{resends, resends, always}, {resends, number, always}, {number, resends, always}}
	byBarcode     = []join{{barcode, barcode, always}, {format1, destination, always}}
	byReference   = []join{{reference, reference, always}}
	byDestination = []join{
		{destination, destination, banksMayAgree}, {alias, destination, banksMayAgree}, {destination, alias, banksMayAgree},
		{format1, destination, always},
	}
	byPayee = append(byDestination[:len(byDestination):len(byDestination)], join{document, document, always})
	// A supplier's two boletos are two debts, however alike they are.
	byPayeeNotBarcodes = append(byDestination[:len(byDestination):len(byDestination)], join{document, document, notTwoBarcodes})
)

func within(days int) func(later, earlier *traits) bool {
	return func(later, earlier *traits) bool { return later.dates.within(days, &earlier.dates) }
}

// table is the table of repeats, closest match first.
func table(r *payment.Rules) []ruleRow {
	return []ruleRow{
		{rule: exactCopy, joins: byExactness, fits: func(later, earlier *traits) bool {
			return later.ordered == earlier.ordered || later.dates.everyDayBetween && later.dates.within(0, &earlier.dates)
		}},

		{rule: sameDebt, joins: byDebt, fits: always},

		{rule: account.SameReference, joins: byPayee, sameReference: true, sameAmount: true, fits: within(r.RepeatDays)},
		{rule: account.SameReference, joins: byPayee, sameReference: true, fits: within(correctionDays)},
		{rule: account.SameReference, joins: byReference, sameAmount: true, fits: func(later, earlier *traits) bool {
			return (!later.hasDocument || !earlier.hasDocument) && later.dates.within(correctionDays, &earlier.dates)
		}},

		{rule: account.SameBarcode, joins: byBarcode, sameAmount: true, fits: func(later, _ *traits) bool { return later.hasBarcode }},
		{rule: account.SameBarcode, joins: byDestination, fits: func(later, earlier *traits) bool {
			return later.charge && later.dates.within(chargeDays, &earlier.dates)
		}},

		{rule: account.SameDate, joins: byPayeeNotBarcodes, sameReference: true, sameAmount: true, fits: within(0)},
		{rule: account.SameDate, joins: byPayeeNotBarcodes, sameAmount: true, fits: func(later, earlier *traits) bool {
			referencesTellApart := later.json && earlier.json && later.hasReference && earlier.hasReference
			return !referencesTellApart && later.dates.within(0, &earlier.dates)
		}},
		{rule: account.SameDate, joins: byPayeeNotBarcodes, sameAmount: true, fits: func(later, earlier *traits) bool {
			return (!later.hasReference || !earlier.hasReference) && later.dates.within(nearDays, &earlier.dates)
		}},
		{rule: account.SameDate, joins: byPayeeNotBarcodes, fits: func(later, earlier *traits) bool {
			return (!later.hasReference || !earlier.hasReference) && earlier.waiting && later.dates.within(0, &earlier.dates)
		}},
	}
}

// looseRow is too loose to hold a new payment by itself. It counts towards a
// new version of a batch, and holds a retry.
var looseRow = ruleRow{rule: account.SameBatch, joins: byPayeeNotBarcodes, sameAmount: true, fits: func(later, earlier *traits) bool {
	return later.dates.within(nearDays, &earlier.dates) || earlier.open && later.due < earlier.due
}}

// payeeRow pairs what is left of two versions of one batch.
var payeeRow = ruleRow{rule: account.SameBatch, joins: byPayeeNotBarcodes, fits: always}

// cancellationRow holds any new payment to a payee for whom a cancellation failed recently.
func cancellationRow(today calendar.Day) ruleRow {
	return ruleRow{rule: failedCancellation, joins: byPayee, fits: func(_, cancellation *traits) bool {
		return cancellation.dates.last() >= today.Plus(-nearDays)
	}}
}
