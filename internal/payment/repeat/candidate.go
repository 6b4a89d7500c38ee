package repeat

import (
	"cmp"
	"slices"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// A Candidate is an entry as the rule for repeats sees it. Two whole batches of them may be in memory,
// so a [Pool] lets equal terms and equal standings be stored once. Neither may be changed after that.
type Candidate struct {
	Number int64
	*terms
	*standing
	// Barcode is as in [fingerprint.Fingerprint].
	Barcode uint32
	habits
}

// terms say what is paid and to whom. A payment that is sent again has the same.
type terms struct {
	AmountCents int64
	// These are as in [fingerprint.Fingerprint].
	Exact, Reference, Document, Destination, Alias, Format1 fingerprint.Hash
	// plainReference is the reference without its case and leading zeros, and cutReference that of the
	// first 20 characters of a longer one. They and nameWithAmount are zero once retention has taken the texts.
	plainReference, cutReference, nameWithAmount fingerprint.Hash
}

// A standing is the rest of what is known of a payment. Most lines of a batch have the same.
type standing struct {
	Batch    *payment.BatchHeader
	original int64
	// Resends is [payment.Status.Resends].
	Resends int64
	dates   dates
	due     calendar.Day

	// These are as in [fingerprint.Fingerprint].
	Payer, Group, ISPB uint32
	Bank               uint16
	Ordered            calendar.Day
	Charge             bool

	// Live, open and sent are [State.Live], [State.Open] and [Status.Sent] of the entry.
	// waiting means that it is scheduled or held.
	Live bool
	// Unpaid means that it was refused, cancelled or returned, and is no copy of another payment.
	Unpaid              bool
	open, waiting, sent bool
	// heldAsRepeat means that it waits for a person as a repeat, and retried that it is past its first attempt.
	heldAsRepeat, retried bool
	// answered means that a person is releasing it as a repeat, which answers for all that it was compared with.
	answered bool
	// label means that its batch gives its reference to several payees.
	label bool
	// acceptedOriginal means that a person chose to pay it as well as its original.
	acceptedOriginal bool
	// FailedCancellation marks a cancellation that did not stop its payment. No other
	// instruction is a candidate.
	FailedCancellation bool
}

// NewCandidate describes an entry on a day, given its batch's labels.
func NewCandidate(e *payment.Entry, labels Labels, today calendar.Day) Candidate {
	f := &e.Fingerprint
	c := Candidate{Number: e.Number, Barcode: f.Barcode}
	c.terms = &terms{
		AmountCents: e.AmountCents, nameWithAmount: f.OfName(e.PayeeName, e.AmountCents),
		Exact: f.Exact, Reference: f.Reference, Document: f.Document, Destination: f.Destination, Alias: f.Alias, Format1: f.Format1,
	}
	c.plainReference, c.cutReference = f.OfReference(e.Reference)
	c.standing = &standing{
		Batch: e.Batch, original: e.Original(), Resends: e.Resends(), dates: datesOf(e, today), due: calendar.DayOf(e.Date),
		Payer: f.Payer, Group: f.Group, ISPB: f.ISPB, Bank: f.Bank, Ordered: f.Ordered, Charge: f.Charge,
		Unpaid: !e.State.Live() && !e.IsInstruction && !e.IsCopy(),
		Live:   e.State.Live() && !e.IsInstruction, open: e.State.Open(), waiting: e.State == payment.Scheduled || e.State == payment.Held, sent: e.Sent(),
		label: labels.Has(f.Reference), acceptedOriginal: e.Accepts(e.Original()),
		heldAsRepeat: e.Holds&payment.HoldRepeat != 0, retried: e.Attempt > 1,
	}
	if e.FailedCancellation() {
		c.FailedCancellation, c.dates = true, dates{days: [6]calendar.Day{calendar.DayOf(e.Batch.Date)}}
	}
	return c
}

// Fingerprint returns the entry's fingerprint.
func (c *Candidate) Fingerprint() *fingerprint.Fingerprint {
	return &fingerprint.Fingerprint{
		Exact: c.Exact, Reference: c.Reference, Document: c.Document, Destination: c.Destination, Alias: c.Alias, Format1: c.Format1,
		Payer: c.Payer, Group: c.Group, Barcode: c.Barcode, ISPB: c.ISPB, Bank: c.Bank, Ordered: c.Ordered, Charge: c.Charge,
	}
}

// reference returns the hash of the reference, or zero if the reference is blank or a
// label, and so identifies no payment.
func (c *Candidate) reference() fingerprint.Hash {
	if c.label {
		return 0
	}
	return c.Reference
}

// Labels are the references that a batch gives to several payees, such as SALARIO on every
// line. The list is sorted.
type Labels []fingerprint.Hash

// Has reports whether a reference is one of them.
func (l Labels) Has(reference fingerprint.Hash) bool {
	_, found := slices.BinarySearch(l, reference)
	return found
}

// Mark tells candidates that were made with no labels which of them have one.
func (l Labels) Mark(candidates []Candidate) {
	var pool Pool
	for i := range candidates {
		if c := &candidates[i]; l.Has(c.Reference) {
			marked := *c.standing
			marked.label = true
			c.standing = pool.shareStanding(&marked)
		}
	}
}

// A LabelFinder finds a batch's labels. Call Add for each payment, and then Labels.
type LabelFinder struct{ uses []referenceUse }

type referenceUse struct{ reference, payee fingerprint.Hash }

// NewLabelFinder has room for a batch's payments, since growing by steps would take twice the memory.
func NewLabelFinder(total int) *LabelFinder {
	return &LabelFinder{uses: make([]referenceUse, 0, total)}
}

// Add notes a payment's reference.
func (f *LabelFinder) Add(e *payment.Entry) {
	if fp := &e.Fingerprint; fp.Reference != 0 && !e.IsInstruction {
		f.uses = append(f.uses, referenceUse{fp.Reference, cmp.Or(fp.Document, fp.Destination)})
	}
}

// Labels returns what was found.
func (f *LabelFinder) Labels() Labels {
	slices.SortFunc(f.uses, func(a, b referenceUse) int { return cmp.Compare(a.reference, b.reference) })
	var labels Labels
	for i := 1; i < len(f.uses); i++ {
		if a, b := f.uses[i-1], f.uses[i]; a.reference == b.reference && a.payee != b.payee {
			labels = append(labels, a.reference)
		}
	}
	return slices.Compact(labels)
}
