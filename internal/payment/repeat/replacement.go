package repeat

import "github.com/remessa/remessa/internal/payment"

// A Replacement works out what a new version of a batch has dropped.
type Replacement struct {
	// firstVersion is the batch that the others are new versions of.
	firstVersion payment.BatchNo
	matched      map[int64]bool
	// kept counts the live payments of the earlier versions that the new one has too.
	kept    int
	missing []int64
	// copied holds the originals of the new version's copies.
	copied map[int64]bool
	// Corrections are the earlier versions' held lines that the new one repeats
	// unchanged, by batch. Replacing with it means replacing with them.
	Corrections map[payment.BatchNo][]int64
	// Faulty counts the new version's lines that were refused for their own fields.
	Faulty int
	// heldByRestore means that a restore has held the new version. missingInDoubt means that
	// the restore did not hold the new version, but still holds a payment that is missing from
	// it, and that may have been paid.
	heldByRestore, missingInDoubt bool
}

// NewReplacement takes the number of the first version.
func NewReplacement(of payment.BatchNo) *Replacement {
	return &Replacement{firstVersion: of, matched: map[int64]bool{}, copied: map[int64]bool{}, Corrections: map[payment.BatchNo][]int64{}}
}

// AddMatch notes an earlier payment that the new version has too.
func (p *Replacement) AddMatch(number int64) { p.matched[number] = true }

// AddNew notes a payment of the new version. Call it for all of them before AddEarlier.
func (p *Replacement) AddNew(e *payment.Entry) {
	if e.IsCopy() {
		p.copied[e.Original()] = true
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
	switch {
	case e.IsInstruction:
	case p.matched[e.Number]:
		p.kept++
		if p.copied[e.Number] && e.Holds&payment.HoldRepeat != 0 {
			p.Corrections[e.Batch.No()] = append(p.Corrections[e.Batch.No()], e.Number)
		}
		if !e.Accepts(e.Original()) {
			p.matched[e.Original()] = true
		}
	case len(e.Accepted()) > 0 && e.Batch.No() != p.firstVersion: // A person chose to pay it as well, so it is not part of an earlier version.
	case e.State.Live():
		p.missing = append(p.missing, e.Number)
		p.missingInDoubt = p.missingInDoubt || e.Holds&payment.HoldRestore != 0 && !p.heldByRestore
	}
}

// ReplacesWhole reports whether a version stands for the whole batch, by how many of its live payments it has and lacks.
func ReplacesWhole(kept, missing int) bool { return missing <= kept }

// Missing returns the live payments of the earlier versions that the new one lacks.
func (p *Replacement) Missing() []int64 { return p.missing }

// LeftOut returns the earlier payments that the new version lacks. If more are missing
// than were kept, the new version only corrects a few lines instead of replacing the whole
// batch: it then leaves out nothing, and whole is false.
func (p *Replacement) LeftOut() (numbers []int64, whole bool) {
	if !ReplacesWhole(p.kept, len(p.missing)) {
		return nil, false
	}
	return p.missing, true
}

// Dropped is LeftOut for a replace, which cancels none while one of them may have been paid.
func (p *Replacement) Dropped() (numbers []int64, whole bool) {
	if p.missingInDoubt {
		return nil, false
	}
	return p.LeftOut()
}
