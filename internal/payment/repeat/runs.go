package repeat

import (
	"cmp"
	"slices"

	"github.com/remessa/remessa/internal/payment"
)

// A LiveCounter counts the live payments of each version of a batch so far, itself included.
type LiveCounter func(*payment.BatchHeader) ([]LiveCount, error)

// A LiveCount has a batch's First, its live payments, and how many of those are held as repeats.
type LiveCount struct {
	First      int64
	Live, Held int
}

// A run is an earlier batch together with its versions, since a correction spreads the live payments over them.
type run struct {
	// newest is the newest of its batches that has a match.
	newest        *payment.BatchHeader
	live, matched int
	// size is live without the lines that wait beside another version's: a run of 10 that
	// was sent twice has 20 live payments, and a size of 10.
	size int
	// resent means that the new batch sends it again, and byUnpaid that this shows once its unpaid lines are counted.
	resent, byUnpaid bool
}

func newRun(versions []LiveCount) *run {
	var live, held, largest int
	for _, v := range versions {
		live, held, largest = live+v.Live, held+v.Held, max(largest, v.Live)
	}
	return &run{live: live, size: max(live-held, largest)}
}

// An overlap measures how much a new batch has in common with each earlier run.
type overlap struct {
	*pairing
	countLive LiveCounter
	// runs has each run under the First of each of its batches.
	runs map[int64]*run
	// matched counts the pairs.
	matched int
}

// measure counts the pairs as they now are.
func (o *overlap) measure() error {
	o.matched = 0
	for _, r := range o.runs {
		r.matched = 0
	}
	for _, pair := range o.pairs {
		if pair.like == nil {
			continue
		}
		b := pair.earlier.Batch
		r := o.runs[b.First]
		if r == nil {
			versions, err := o.countLive(b)
			if err != nil {
				return err
			}
			r = newRun(versions)
			o.runs[b.First] = r
			for _, v := range versions {
				o.runs[v.First] = r
			}
		}
		if r.matched == 0 || b.First > r.newest.First {
			r.newest = b
		}
		r.matched, o.matched = r.matched+1, o.matched+1
	}
	return nil
}

// otherAmountNearby lists the weakest likenesses, by which a run is known after every amount was worked out again.
var otherAmountNearby = []likeness{
	{why: payment.SameRun, joins: byPayeeNotBarcodes, days: correctionDays, among: isOpen, fits: unusualPayee},
	{why: payment.SameRun, joins: byReferenceAndPayee, days: correctionDays, fits: unusualPayee},
}

func unusualPayee(later, _ traits) bool { return !later.usualPayee }

// findResent marks the runs that the batch sends again, and pairs its lines with theirs.
func (o *overlap) findResent() error {
	// Of two equal lines for one payee, the one on the very day is the repeat.
	o.match(&likeness{why: payment.SameRun, joins: byPayeeNotBarcodes, sameAmount: true, fits: unusual})
	o.match(&sameAmountNearby)
	if err := o.measure(); err != nil {
		return err
	}
	mostlyOld := 2*o.matched >= o.unusualLines()
	for _, r := range o.runs {
		r.resent = mostlyOld || r.mostlyMatched()
	}
	if err := o.markResentByUnpaid(); err != nil {
		return err
	}
	for i := range otherAmountNearby {
		o.match(&otherAmountNearby[i])
	}
	if err := o.measure(); err != nil {
		return err
	}
	for _, r := range o.runs {
		r.resent = r.resent || 2*r.matched > r.size && 2*o.matched > len(o.later)
	}
	if o.isLonePayout() {
		clear(o.runs)
	}
	o.unmatch(func(p pair) bool { return p.like.why == payment.SameRun && !o.isResent(p.earlier) })

	// The rest of a run that is sent again may have only its payees in common with it.
	o.match(&likeness{why: payment.SameRun, joins: byPayeeNotBarcodes, sameAmount: true, days: anyDay, among: o.isResent})
	if err := o.measure(); err != nil {
		return err
	}
	o.match(&likeness{why: payment.SameRun, joins: byPayeeNotBarcodes, days: anyDay, among: o.isMostlyResent})
	// In a file that has only a few of its lines, a payee who is paid every day is no sign of a mend.
	o.match(&likeness{why: payment.SameRun, joins: byPayeeNotBarcodes, days: anyDay, among: o.isResent,
		fits: func(later, _ traits) bool { return !later.regular }})
	return o.measure()
}

// markResentByUnpaid marks a run whose refused or cancelled lines make up half of the batch: a file that
// resends three refused lines may also resend a fourth that was paid. Those lines are evidence, and hold nothing.
func (o *overlap) markResentByUnpaid() error {
	const fewest = 3
	unpaid := likeness{why: payment.SameRun, joins: byPayeeNotBarcodes, sameAmount: true, days: nearDays, fits: unusual,
		among: func(c *Candidate) bool { return c.Unpaid }}
	o.match(&unpaid)
	if err := o.measure(); err != nil {
		return err
	}
	for _, r := range o.runs {
		r.byUnpaid = r.matched >= fewest && 2*r.matched >= len(o.later)
		r.resent = r.resent || r.byUnpaid
	}
	o.unmatch(func(p pair) bool { return p.like == &unpaid })
	return nil
}

func (o *overlap) isResent(c *Candidate) bool {
	r := o.runs[c.Batch.First]
	return c.Live && r != nil && r.resent
}

func (o *overlap) isMostlyResent(c *Candidate) bool {
	return o.isResent(c) && o.runs[c.Batch.First].mostlyMatched()
}

func (r *run) mostlyMatched() bool { return 2*r.matched >= r.size }

// unusualLines counts the lines that no habit explains. It gives at least 3 for a batch that
// has as many, so that one odd line does not make a habitual batch a repeat.
func (o *overlap) unusualLines() int {
	count := 0
	for i := range o.later {
		if !o.later[i].usualAmount {
			count++
		}
	}
	return max(count, min(len(o.later), 3))
}

// isLonePayout reports whether the only match is between two payments that a program numbered differently.
// The last chunk of a run may be a single payment, so it is not alone if the batch before it is held as a repeat.
func (o *overlap) isLonePayout() bool {
	if o.matched != 1 {
		return false
	}
	i := slices.IndexFunc(o.pairs, func(p pair) bool { return p.like != nil })
	later, p, previous := &o.later[i], o.pairs[i], &o.earlier[0]
	followsRepeat := previous.heldAsRepeat && previous.Batch.Date == later.Batch.Date && previous.due == later.due
	return p.like.why == payment.SameRun && numberedByProgram(later.traits(), p.earlier.traits()) && !followsRepeat &&
		!o.runs[p.earlier.Batch.First].byUnpaid
}

// versionOf returns the run that the batch is a new version of, or nil: one that has half of its
// lines, or else one of several payments that it has whole. Of two such, it returns the newer.
func (o *overlap) versionOf() *run {
	var half, whole *run
	for _, r := range o.runs {
		switch {
		case !r.resent || r.matched == 0:
		case 2*r.matched >= len(o.later):
			half = newer(half, r)
		case r.matched >= r.live && r.matched > 1:
			whole = newer(whole, r)
		}
	}
	return cmp.Or(half, whole)
}

func newer(a, b *run) *run {
	if a != nil && a.newest.First > b.newest.First {
		return a
	}
	return b
}

// matchAddedMends pairs a line that was added to a run with its payee's unsent payment, although another line
// has that one already: the mended row may have been added, and the wrong one left in.
func (o *overlap) matchAddedMends() {
	added := likeness{why: payment.AddedMend, joins: slices.Concat(byPayeeNotBarcodes, byReference), days: anyDay, shared: true,
		among: func(c *Candidate) bool { return c.waiting && o.isMostlyResent(c) }}
	o.match(&added)
	if !slices.ContainsFunc(o.pairs, func(p pair) bool { return p.like == &added }) {
		return
	}
	// If the other line is held, a replace would let both go. So the added one repeats that line instead.
	heldFor := map[*Candidate]*Candidate{}
	for i, p := range o.pairs {
		if p.like != nil && p.like != &added && !p.isCopy() {
			heldFor[p.earlier] = &o.later[i]
		}
	}
	for i, p := range o.pairs {
		if p.like == &added {
			o.pairs[i].earlier = cmp.Or(heldFor[p.earlier], p.earlier)
		}
	}
}

// markCopies marks the identical pairs that are surely one payment. Two branches may each owe the same, and two
// shifts may each pay a driver R$ 150 under DIARIA. So the payer must be the very same, and the reference must
// name a debt, or else nearly all of a run of varied amounts must have been sent again.
func (o *overlap) markCopies() {
	hasCodes := slices.ContainsFunc(o.later, func(c Candidate) bool { return c.reusedReference })
	varied := slices.ContainsFunc(o.later, func(c Candidate) bool { return c.AmountCents != o.later[0].AmountCents })
	for i, p := range o.pairs {
		later := &o.later[i]
		if p.like == nil || p.like.why != payment.Identical || later.Payer != p.earlier.Payer {
			continue
		}
		r := o.runs[p.earlier.Batch.First]
		if !hasCodes && !later.label && !p.earlier.label || varied && 4*r.matched >= 3*r.live {
			o.pairs[i].like = &copied
		}
	}
}
