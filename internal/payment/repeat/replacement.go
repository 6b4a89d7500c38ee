package repeat

import (
	"slices"

	"github.com/remessa/remessa/internal/payment"
)

// A Replacement works out what a new version of a batch has dropped.
type Replacement struct {
	// firstVersion is the batch that the others are new versions of.
	firstVersion payment.BatchNo
	matched      numberSet
	// kept counts the live payments of the earlier versions that the new one has too.
	kept int
	// unmatched lists the live payments of the earlier versions that the new one lacks, and lacked describes them.
	unmatched []int64
	lacked    map[int64]lackedPayment
	// between holds the versions between the first and the new one.
	between map[payment.BatchNo]*version
	// elsewhere lists payments that a batch which is not an earlier version orders.
	elsewhere []int64
	// copied holds the originals of the new version's copies.
	copied numberSet
	// Corrections are the earlier versions' held lines that the new one repeats
	// unchanged. Replacing with it means replacing with them.
	Corrections []int64
	// Faulty counts the new version's lines that were refused for their own fields.
	Faulty int
	// RunHolds are the earlier versions' holds that are about the whole run, and so pass to each line that changes.
	RunHolds payment.Holds
	// heldByRestore means that a restore has held the new version.
	heldByRestore bool
}

type lackedPayment struct {
	original int64
	holds    payment.Holds
}

// A version is a batch between the first version and the new one. It may be an earlier
// try at the same lines, or the other part of a run that was exported again as two files.
type version struct {
	// shared counts its lines that the new version has too, and orders has the payments behind its other lines.
	shared    int
	orders    []int64
	hasCopies bool
}

// NewReplacement takes the number of the first version.
func NewReplacement(of payment.BatchNo) *Replacement {
	return &Replacement{
		firstVersion: of, matched: numberSet{}, copied: numberSet{},
		lacked: map[int64]lackedPayment{}, between: map[payment.BatchNo]*version{},
	}
}

// AddMatch notes an earlier payment that the new version has too.
func (p *Replacement) AddMatch(number int64) { p.matched.add(number) }

// AddNew notes a payment of the new version. Call it for all of them before AddEarlier.
func (p *Replacement) AddNew(e *payment.Entry) {
	if e.IsCopy() {
		p.copied.add(e.Original())
	}
	if !e.Comparable() && !e.IsInstruction {
		p.Faulty++
	}
	p.heldByRestore = p.heldByRestore || e.WasHeldByRestore()
	for _, number := range append(e.Accepted(), e.Original()) {
		p.AddMatch(number)
	}
}

// AddEarlier notes a payment of an earlier version, newest version first.
func (p *Replacement) AddEarlier(e *payment.Entry) {
	if e.IsInstruction {
		return
	}
	original := e.Original()
	if e.Accepts(original) {
		original = 0
	}
	switch {
	case p.matched.has(e.Number):
		p.kept++
		if p.copied.has(e.Number) && e.Holds&payment.HoldRepeat != 0 {
			p.Corrections = append(p.Corrections, e.Number)
		}
		p.matched.add(original)
		p.RunHolds |= e.HoldsToPassOn() &^ payment.HoldBlocked
	case len(e.Accepted()) > 0 && e.Batch.No() != p.firstVersion: // A person chose to pay it as well, so it is not part of an earlier version.
		return
	case e.State.Live():
		p.unmatched, p.lacked[e.Number] = append(p.unmatched, e.Number), lackedPayment{original, e.Holds}
		p.RunHolds |= e.HoldsToPassOn() & payment.HoldApproval
	}
	if e.Batch.No() != p.firstVersion {
		p.addBetween(e, original)
	}
}

func (p *Replacement) addBetween(e *payment.Entry, original int64) {
	v := p.between[e.Batch.No()]
	if v == nil {
		v = &version{}
		p.between[e.Batch.No()] = v
	}
	v.hasCopies = v.hasCopies || e.IsCopy()
	switch {
	case p.matched.has(e.Number), original != 0 && p.matched.has(original):
		v.shared++
	case e.State.Live():
		v.orders = append(v.orders, e.Number)
	case e.IsCopy():
		v.orders = append(v.orders, original)
	}
}

// AddOrderedElsewhere notes payments that another batch orders, which is not one of the earlier versions.
func (p *Replacement) AddOrderedElsewhere(numbers []int64) {
	p.elsewhere = append(p.elsewhere, numbers...)
}

// ReplacesWhole reports whether a version stands for the whole batch, by how many of its live payments it has and lacks.
func ReplacesWhole(kept, missing int) bool { return missing <= kept }

// Omissions says what becomes of the live payments that the new version lacks.
type Omissions struct {
	// Missing are those that no standing batch orders, and Spared the others.
	Missing, Spared []int64
	// Whole is false if the new version lacks more than it keeps. It then only corrects
	// a few lines instead of replacing the whole batch, and leaves out nothing.
	Whole bool
	// Dropped are those that a replace cancels. It cancels none while one of them may have been paid.
	Dropped []int64
	// NothingMissing means that, once those are cancelled, no payment is left that an unmatched line may correct.
	NothingMissing bool
	// DroppedHolds are the holds that such a line takes over, since it may correct any of them.
	DroppedHolds payment.Holds
}

// Omissions is for once every payment has been added.
func (p *Replacement) Omissions() (o Omissions) {
	spared, lackedBySharing, mendsStand := p.spared()
	inDoubt := false
	for _, number := range p.unmatched {
		if spared[number] {
			o.Spared = append(o.Spared, number)
			continue
		}
		holds := p.lacked[number].holds
		o.Missing, o.DroppedHolds = append(o.Missing, number), o.DroppedHolds|holds&(payment.HoldPaused|payment.HoldBlocked)
		inDoubt = inDoubt || holds&payment.HoldRestore != 0 && !p.heldByRestore
	}
	if o.Whole = ReplacesWhole(p.kept, len(o.Missing)+lackedBySharing); o.Whole && !inDoubt {
		o.Dropped, o.NothingMissing = o.Missing, !mendsStand
	}
	return o
}

// spared returns the payments that a standing batch orders. A version stands unless the new one
// replaces it as a whole. lackedBySharing counts the lines of those that stand although they share some
// with the new one, which is then a few mended lines of theirs. mendsStand means that one of
// them has nothing but mended lines, which the new version may have mended again beyond recognition.
func (p *Replacement) spared() (spared map[int64]bool, lackedBySharing int, mendsStand bool) {
	ordered := slices.Clone(p.elsewhere)
	for _, v := range p.between {
		lacked := slices.DeleteFunc(slices.Clone(v.orders), func(number int64) bool {
			_, isLacked := p.lacked[number]
			return !isLacked
		})
		if ReplacesWhole(v.shared, len(lacked)) {
			continue
		}
		ordered, mendsStand = append(ordered, lacked...), mendsStand || !v.hasCopies
		if v.shared > 0 {
			lackedBySharing += len(lacked)
		}
	}
	spared = map[int64]bool{}
	for _, number := range ordered {
		// The payment that a held correction repeats stays until somebody decides on that correction.
		for ; number != 0 && !spared[number]; number = p.lacked[number].original {
			spared[number] = true
		}
	}
	return spared, lackedBySharing, mendsStand
}

// Missing returns the live payments of the earlier versions that the new one lacks, and that no standing batch orders.
func (p *Replacement) Missing() []int64 { return p.Omissions().Missing }

// LeftOut returns the missing payments if the new version replaces the whole batch.
func (p *Replacement) LeftOut() (numbers []int64, whole bool) {
	if o := p.Omissions(); o.Whole {
		return o.Missing, true
	}
	return nil, false
}
