package repeat

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/splitter"
)

// QuotedNumber returns the nosso número that an instruction quotes, or zero.
func QuotedNumber(details *splitter.Details) int64 {
	number, _ := strconv.ParseInt(details.Instruction.BankReference, 10, 64) // What is not a number names no payment.
	return number
}

// Targets finds the payments that one batch's instructions name.
type Targets struct {
	candidates []Candidate
	// indexes has one for each combination of fields that the records give.
	indexes map[givenFields]index
	// remaining holds, for identical records, the identical payments that are still to be named.
	remaining map[instructionRecord][]*Candidate
}

type givenFields struct{ reference, amount bool }

// An instructionRecord is all that an instruction says about the payment that it names.
type instructionRecord struct {
	fingerprint.Fingerprint
	cents  int64
	action splitter.Action
}

// These stand in for a payee's hash in the indexes.
const (
	anyPayee   fingerprint.Hash = 2
	noDocument fingerprint.Hash = 4
)

// NewTargets takes the entries that the instructions may name, and keeps those from
// earlier batches that the submitter may see.
func NewTargets(batch *payment.BatchHeader, candidates []Candidate) *Targets {
	candidates = slices.DeleteFunc(candidates, func(c Candidate) bool {
		return c.FailedCancellation || c.Number >= batch.First || !batch.MaySee(c.Batch)
	})
	slices.SortFunc(candidates, func(a, b Candidate) int { return cmp.Compare(a.Number, b.Number) })
	candidates = slices.CompactFunc(candidates, func(a, b Candidate) bool { return a.Number == b.Number })
	return &Targets{candidates: candidates, indexes: map[givenFields]index{}, remaining: map[instructionRecord][]*Candidate{}}
}

// Find returns the target of the batch's next instruction. Identical records
// name identical payments one for one.
func (t *Targets) Find(instruction *payment.Entry, details *splitter.Details) payment.Target {
	r := instructionRecord{instruction.Fingerprint, instruction.AmountCents, details.Instruction.Action}
	quoted, found := slices.BinarySearchFunc(t.candidates, QuotedNumber(details), func(c Candidate, n int64) int { return cmp.Compare(c.Number, n) })
	if found && r.agrees(&t.candidates[quoted]) {
		return payment.Target{Number: t.candidates[quoted].Number}
	}
	line, seen := t.remaining[r]
	if !seen {
		line = r.narrow(t.agreeing(&r))
	}
	switch {
	case len(line) == 0:
		return payment.Target{}
	case !seen && !interchangeable(line):
		return payment.Target{Several: len(line)}
	case len(line) > 1:
		t.remaining[r] = line[1:]
	}
	return payment.Target{Number: line[0].Number}
}

// agrees reports whether a payment is the payer's, and has all that the record gives.
func (r *instructionRecord) agrees(c *Candidate) bool {
	return r.Payer == c.Payer &&
		(r.Reference == 0 || r.Reference == c.Reference) &&
		(r.cents == 0 || r.cents == c.AmountCents) &&
		(r.Document == 0 || c.Document == 0 || r.Document == c.Document) &&
		(r.Destination == 0 || r.SameDestination(c.Fingerprint()))
}

func (t *Targets) agreeing(r *instructionRecord) []*Candidate {
	var payees []fingerprint.Hash
	switch {
	case r.Destination != 0:
		payees = []fingerprint.Hash{r.Destination, r.Alias}
	case r.Document != 0 && r.Reference != 0:
		payees = []fingerprint.Hash{r.Document, noDocument}
	case r.Document != 0:
		payees = []fingerprint.Hash{r.Document}
	case r.Reference != 0:
		payees = []fingerprint.Hash{anyPayee}
	}
	index := t.index(givenFields{r.Reference != 0, r.cents != 0})
	var found []*Candidate
	for _, payee := range payees {
		for _, e := range index.find(indexKey{payee, r.Reference, r.cents}.sum()) {
			if c := &t.candidates[e.position]; r.agrees(c) {
				found = append(found, c)
			}
		}
	}
	// Those that an instruction can still change come first, and of them the newest version.
	slices.SortFunc(found, func(a, b *Candidate) int {
		if a.changeable() != b.changeable() {
			if a.changeable() {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(b.Batch.First, a.Batch.First), cmp.Compare(a.Number, b.Number))
	})
	return slices.Compact(found)
}

func (c *Candidate) changeable() bool { return c.open && !c.sent }

func (t *Targets) index(g givenFields) index {
	if x, built := t.indexes[g]; built {
		return x
	}
	var x index
	for i := range t.candidates {
		c := &t.candidates[i]
		var key indexKey
		if g.reference {
			key.reference = c.Reference
		}
		if g.amount {
			key.cents = c.AmountCents
		}
		for _, payee := range []fingerprint.Hash{c.Destination, c.Alias, cmp.Or(c.Document, noDocument), anyPayee} {
			key.payee = payee
			if payee != 0 {
				x = append(x, indexed{key: key.sum(), position: int32(i)})
			}
		}
	}
	x.sort()
	t.indexes[g] = x
	return x
}

// narrow chooses among the payments that agree with a record, by each
// preference in turn, until those left are alike.
func (r *instructionRecord) narrow(found []*Candidate) []*Candidate {
	prefer := func(wanted func(*Candidate) bool) {
		if slices.ContainsFunc(found, wanted) {
			found = slices.DeleteFunc(found, func(c *Candidate) bool { return !wanted(c) })
		}
	}
	// The same reference may be used every month. A change of date gives only the new one.
	if r.action != splitter.ChangeDate {
		prefer(func(c *Candidate) bool { return c.Ordered == r.Ordered || c.due == r.Ordered })
	}
	prefer(func(c *Candidate) bool { return c.Live })
	if !interchangeable(found) {
		prefer(func(c *Candidate) bool { return c.open })
		prefer(func(c *Candidate) bool { return c.Exact == r.Exact })
	}
	// Where none is open, the instruction is too late whichever it means.
	if len(found) > 0 && !interchangeable(found) && !slices.ContainsFunc(found, func(c *Candidate) bool { return c.open }) {
		return found[:1]
	}
	return found
}

func interchangeable(found []*Candidate) bool {
	return !slices.ContainsFunc(found, func(c *Candidate) bool { return c.Exact != found[0].Exact || c.Ordered != found[0].Ordered })
}
