package repeat

import (
	"cmp"
	"slices"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// A Candidate is an entry as the rule for repeats sees it. It is small, since
// a whole batch of them may be in memory.
type Candidate struct {
	Number      int64
	Batch       *payment.BatchHeader
	AmountCents int64
	fingerprint.Fingerprint
	// plainReference is the reference without its case and leading zeros, and cutReference that of the
	// first 20 characters of a longer one. They and nameWithAmount are zero once retention has taken the texts.
	plainReference, cutReference, nameWithAmount fingerprint.Hash

	original int64
	// Resends is [payment.Status.Resends].
	Resends int64
	dates   dates
	due     calendar.Day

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
	habits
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
	c := Candidate{
		Number: e.Number, Batch: e.Batch, AmountCents: e.AmountCents, Fingerprint: e.Fingerprint,
		original: e.Original(), Resends: e.Resends(), dates: datesOf(e, today), due: calendar.DayOf(e.Date),
		Unpaid: !e.State.Live() && !e.IsInstruction && !e.IsCopy(),
		Live:   e.State.Live() && !e.IsInstruction, open: e.State.Open(), waiting: e.State == payment.Scheduled || e.State == payment.Held, sent: e.Sent(),
		label: labels.Has(e.Fingerprint.Reference), acceptedOriginal: e.Accepts(e.Original()),
		heldAsRepeat: e.Holds&payment.HoldRepeat != 0, retried: e.Attempt > 1,
	}
	c.plainReference, c.cutReference = e.Fingerprint.OfReference(e.Reference)
	c.nameWithAmount = e.Fingerprint.OfName(e.PayeeName, e.AmountCents)
	if e.FailedCancellation() {
		c.FailedCancellation, c.dates = true, dates{days: [6]calendar.Day{calendar.DayOf(e.Batch.Date)}}
	}
	return c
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
	for i := range candidates {
		candidates[i].label = l.Has(candidates[i].Reference)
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
