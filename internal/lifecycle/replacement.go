package lifecycle

// A Replacement works out what a new version of a batch has dropped.
type Replacement struct {
	// Of is the First of the batch that it is a new version of.
	Of      int64
	matched map[int64]bool
	// kept counts the live payments of the earlier versions that the new one has too.
	kept    int
	missing []int64
	// copied holds the originals of the new version's copies.
	copied map[int64]bool
	// Corrections are the earlier versions' held lines that the new one repeats
	// unchanged, by the First of their batch. Replacing with it means replacing with them.
	Corrections map[int64][]int64
	// Faulty counts the new version's lines that were refused for their own fields.
	Faulty int
	// doubted means that a restore has held the new version. missingInDoubt means
	// that it has not, and still holds a missing payment, which may have been paid.
	doubted, missingInDoubt bool
}

// AddNew notes a payment of the new version. Those come first.
func (p *Replacement) AddNew(e *Entry) {
	if p.matched == nil {
		p.matched, p.copied, p.Corrections = map[int64]bool{}, map[int64]bool{}, map[int64][]int64{}
	}
	if e.IsCopy() {
		p.copied[e.Original] = true
	}
	if !e.Comparable() && !e.IsInstruction {
		p.Faulty++
	}
	p.doubted = p.doubted || e.doubted()
	for _, number := range e.Accepted.With(e.Original).All() {
		p.matched[number] = true
	}
}

// AddEarlier notes a payment of an earlier version, newest version first.
func (p *Replacement) AddEarlier(e *Entry) {
	switch {
	case e.IsInstruction:
	case p.matched[e.Number]:
		p.kept++
		if p.copied[e.Number] && e.Holds&HoldRepeat != 0 {
			p.Corrections[e.Batch.First] = append(p.Corrections[e.Batch.First], e.Number)
		}
		if !e.Accepted.Has(e.Original) {
			p.matched[e.Original] = true
		}
	case e.Accepted != "" && e.Batch.First != p.Of: // A person chose to pay it as well, so it is no version.
	case e.State.Live():
		p.missing = append(p.missing, e.Number)
		p.missingInDoubt = p.missingInDoubt || e.Holds&HoldRestore != 0 && !p.doubted
	}
}

// Dropped returns the payments to cancel. If more are missing than were kept,
// the new batch mends a few lines and is no whole run: it drops nothing, and
// complete is false. Nor does it drop any while one of them may have been paid.
func (p *Replacement) Dropped() (numbers []int64, complete bool) {
	if len(p.missing) > p.kept || p.missingInDoubt {
		return nil, false
	}
	return p.missing, true
}

// Drop cancels a payment that a new version of its batch has left out.
func (e *Entry) Drop(by *Identity, cause Cause) error {
	if e.InDoubt || e.Holds&HoldUnverified != 0 {
		return errUnverified
	}
	if !e.State.Live() {
		return nil
	}
	version := "another submitter's new version of its batch"
	if e.Batch.MaySee(by) {
		version = "batch " + by.ID + ", a new version of its own"
	}
	cause.Reason += "; left out of " + version
	if err := e.cancel(cause); err != nil {
		return err
	}
	e.ReplacedBy = by.First
	return nil
}
