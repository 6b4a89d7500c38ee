package payment

import "slices"

// A corrected run is spread over its versions: an unchanged line is paid from the batch that first
// ordered it, and later versions refuse it as a copy. After a replace the new version stands for the
// whole run, and each of its copies stands for its original.

// StandsFor returns the number of the payment that this copy shows and acts on, or zero.
func (s *Status) StandsFor() int64 {
	if s.IsCopy() && !s.HasRetryableRefusal() && s.isDecidedCopy() {
		return s.Original()
	}
	return 0
}

func (s *Status) isDecidedCopy() bool {
	return slices.Contains(s.Links, Link{LinkCopy, s.Original(), Decided})
}

// CouldStandForOriginal reports whether the payment is a copy that no replace has taken in yet.
func (s *Status) CouldStandForOriginal() bool { return s.IsCopy() && !s.isDecidedCopy() }

// StandForOriginal makes a copy stand for its original, unless that would show one submitter's
// payment to another who may not see it. It reports whether it changed the copy.
func (e *Entry) StandForOriginal(load Loader, cause Cause) (bool, error) {
	if !e.CouldStandForOriginal() {
		return false, nil
	}
	original, err := load(e.Original())
	if err != nil || !e.Batch.MaySee(original.Batch) {
		return false, err
	}
	e.Link(LinkCopy, original.Number, Decided)
	e.FollowOriginal(original, cause.At)
	return true, nil
}

// Showing returns a copy as people see it: in its own place in its batch, with the status of the
// payment that it stands for. The result is never saved.
func (e *Entry) Showing(original *Entry) *Entry {
	shown := *e
	shown.Status = original.Status
	return &shown
}

// NeedsApproval reports whether the payment has ever had to be approved, for its
// own batch or for a version that it replaced.
func (e *Entry) NeedsApproval() bool {
	return e.Batch.NeedsApproval || (e.Holds|e.Waived)&HoldApproval != 0
}

// HoldsToPassOn returns the holds that go to a payment which takes this one's place.
func (e *Entry) HoldsToPassOn() Holds {
	holds := e.Holds & (HoldPaused | HoldBlocked)
	if e.NeedsApproval() {
		holds |= HoldApproval
	}
	return holds
}

// Lacks returns those of an earlier version's holds that the payment has yet to get. One
// that a person has lifted from this very payment is not put back.
func (e *Entry) Lacks(holds Holds) Holds {
	if !e.Unsent() {
		return 0
	}
	return holds &^ (e.Holds | e.Waived)
}

// Inherit holds an unsent payment for the reasons for which an earlier version was held.
func (e *Entry) Inherit(holds Holds, cause Cause) {
	if lacking := e.Lacks(holds); lacking != 0 {
		e.hold(lacking, cause)
	}
}

// Run returns the batch with each copy tallied as the payment that it stands for.
func (b *Batch) Run() *Batch {
	if len(b.Copied) == 0 {
		return b
	}
	run := *b
	run.Breakdown, run.Copied = Breakdown{}, nil
	for _, part := range []Breakdown{b.Breakdown, b.Copied} {
		for group, tally := range part {
			run.Breakdown.Add(group, tally)
		}
	}
	copies, standing := Group{State: Refused, Kind: KindCopy, Code: CodeRepeat}, b.Copied.Sum(Filter{})
	run.Breakdown.Add(copies, Tally{-standing.Count, -standing.Cents})
	if run.Breakdown[copies].Count <= 0 {
		delete(run.Breakdown, copies)
	}
	run.Tallies = run.Breakdown.ByState()
	return &run
}
