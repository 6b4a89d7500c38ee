package payment

// A RepeatRule names some rows of the table of repeats.
type RepeatRule string

// The rules. Those that a user can turn off are in [HoldingRules].
const (
	// A payment that matches ExactCopy is refused. One that matches any other rule is held.
	ExactCopy          RepeatRule = "copy"
	SameDebt           RepeatRule = "debt"
	SameReference      RepeatRule = "reference"
	SameDate           RepeatRule = "date"
	SameBarcode        RepeatRule = "barcode"
	SameBatch          RepeatRule = "batch"
	FailedCancellation RepeatRule = "cancellation"
)

// HoldingRules lists the rules that REMESSA_HOLD_REPEATS can name.
var HoldingRules = []RepeatRule{SameReference, SameDate, SameBarcode, SameBatch}

// DefaultRepeatDays is less than a month, so that monthly references go through.
const DefaultRepeatDays = 20

const (
	// correctionDays is how far a corrected line's date may be from its original's.
	correctionDays = 3
	// nearDays is less than a week, so that weekly wages go through.
	nearDays   = 6
	chargeDays = 20
)

// A ruleRow is one row of the table of repeats. It matches two payments if one of its
// links joins them, they have the same reference and amount where it requires that, and
// fits returns true.
type ruleRow struct {
	rule                      RepeatRule
	links                     []link
	sameReference, sameAmount bool
	fits                      func(later, earlier *traits) bool
}

// A link joins a later payment to an earlier one if laterHash of the first equals
// earlierHash of the second, and allows returns true.
type link struct {
	laterHash, earlierHash func(*Candidate) Hash
	allows                 func(later, earlier *traits) bool
}

// traits are all that a row may look at beyond the hashes. They are few, so
// that many payments share theirs, and a search made for one serves the rest.
type traits struct {
	dates                                 dates
	ordered, due                          Day
	bank                                  bank
	hasReference, hasDocument, hasBarcode bool
	// charge is as in [Fingerprint], and json means that it came as JSON.
	charge, json bool
	// open means that it has no outcome yet, and waiting that it is scheduled or held.
	open, waiting bool
}

func (c *Candidate) traits() traits {
	return traits{
		dates: c.dates, ordered: c.Ordered, due: c.due, bank: c.bank(),
		hasReference: c.reference() != 0, hasDocument: c.Document != 0, hasBarcode: c.Barcode != 0,
		charge: c.Charge, json: c.Batch.Format == JSON, open: c.open, waiting: c.waiting,
	}
}

func always(_, _ *traits) bool { return true }

func document(c *Candidate) Hash    { return c.Document }
func destination(c *Candidate) Hash { return c.Destination }
func alias(c *Candidate) Hash       { return c.Alias }
func format1(c *Candidate) Hash     { return c.Format1 }
func reference(c *Candidate) Hash   { return c.reference() }

func number(c *Candidate) Hash  { return Hash(c.Number) }
func resends(c *Candidate) Hash { return Hash(c.Resends) }

// exact returns zero for a payment with no reference, not even a label, since two equal
// payments without one may both be intended.
func exact(c *Candidate) Hash {
	if c.Reference == 0 {
		return 0
	}
	return c.Exact
}

// withReference adds the reference to a hash that does not cover it.
func withReference(hash func(*Candidate) Hash) func(*Candidate) Hash {
	return func(c *Candidate) Hash {
		if c.Reference == 0 {
			return 0
		}
		return hash(c) ^ c.Reference
	}
}

func barcode(c *Candidate) Hash {
	if c.Barcode == 0 {
		return 0
	}
	return c.Destination ^ Hash(c.Barcode)
}

func banksMayAgree(later, earlier *traits) bool { return later.bank.mayBe(earlier.bank) }

func notTwoBarcodes(later, earlier *traits) bool { return !later.hasBarcode || !earlier.hasBarcode }

// The links. A payment that format 1 purged has that format's hash as its destination.
var (
	byExactness = []link{{exact, exact, always}, {withReference(format1), withReference(destination), always}}

	byDebt        = []link{{resends, resends, always}, {resends, number, always}, {number, resends, always}}
	byBarcode     = []link{{barcode, barcode, always}, {format1, destination, always}}
	byReference   = []link{{reference, reference, always}}
	byDestination = []link{
		{destination, destination, banksMayAgree}, {alias, destination, banksMayAgree}, {destination, alias, banksMayAgree},
		{format1, destination, always},
	}
	byPayee = append(byDestination[:len(byDestination):len(byDestination)], link{document, document, always})
	// A supplier's two boletos are two debts, however alike they are.
	byPayeeNotBarcodes = append(byDestination[:len(byDestination):len(byDestination)], link{document, document, notTwoBarcodes})
)

func within(days int) func(later, earlier *traits) bool {
	return func(later, earlier *traits) bool { return later.dates.within(days, &earlier.dates) }
}

// table is the table of repeats, closest match first.
func (r *Rules) table() []ruleRow {
	return []ruleRow{
		{rule: ExactCopy, links: byExactness, fits: func(later, earlier *traits) bool {
			return later.ordered == earlier.ordered || later.dates.everyDayBetween && later.dates.within(0, &earlier.dates)
		}},

		{rule: SameDebt, links: byDebt, fits: always},

		{rule: SameReference, links: byPayee, sameReference: true, sameAmount: true, fits: within(r.RepeatDays)},
		{rule: SameReference, links: byPayee, sameReference: true, fits: within(correctionDays)},
		{rule: SameReference, links: byReference, sameAmount: true, fits: func(later, earlier *traits) bool {
			return (!later.hasDocument || !earlier.hasDocument) && later.dates.within(correctionDays, &earlier.dates)
		}},

		{rule: SameBarcode, links: byBarcode, sameAmount: true, fits: func(later, _ *traits) bool { return later.hasBarcode }},
		{rule: SameBarcode, links: byDestination, fits: func(later, earlier *traits) bool {
			return later.charge && later.dates.within(chargeDays, &earlier.dates)
		}},

		{rule: SameDate, links: byPayeeNotBarcodes, sameReference: true, sameAmount: true, fits: within(0)},
		{rule: SameDate, links: byPayeeNotBarcodes, sameAmount: true, fits: func(later, earlier *traits) bool {
			referencesTellApart := later.json && earlier.json && later.hasReference && earlier.hasReference
			return !referencesTellApart && later.dates.within(0, &earlier.dates)
		}},
		{rule: SameDate, links: byPayeeNotBarcodes, sameAmount: true, fits: func(later, earlier *traits) bool {
			return (!later.hasReference || !earlier.hasReference) && later.dates.within(nearDays, &earlier.dates)
		}},
		{rule: SameDate, links: byPayeeNotBarcodes, fits: func(later, earlier *traits) bool {
			return (!later.hasReference || !earlier.hasReference) && earlier.waiting && later.dates.within(0, &earlier.dates)
		}},
	}
}

// looseRow is too loose to hold a new payment by itself. It counts towards a
// new version of a batch, and holds a retry.
var looseRow = ruleRow{rule: SameBatch, links: byPayeeNotBarcodes, sameAmount: true, fits: func(later, earlier *traits) bool {
	return later.dates.within(nearDays, &earlier.dates) || earlier.open && later.due < earlier.due
}}

// payeeRow pairs what is left of two versions of one batch.
var payeeRow = ruleRow{rule: SameBatch, links: byPayeeNotBarcodes, fits: always}

// cancellationRow holds any new payment to a payee for whom a cancellation failed recently.
func cancellationRow(today Day) ruleRow {
	return ruleRow{rule: FailedCancellation, links: byPayee, fits: func(_, cancellation *traits) bool {
		return cancellation.dates.last() >= today.Plus(-nearDays)
	}}
}
