package operator

import (
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/view"
)

const (
	maxListed = 100
	maxShown  = 20
)

// A Result says what an action on a batch did, or in a dry run what it would do.
type Result struct {
	Changed payment.Tally `json:"changed"`
	// Shown has the first of those, for a confirmation to show. After an approval, it has only those that go out.
	Shown []view.Payment `json:"-"`
	// Left counts the payments that it was meant for and could not change. The
	// first hundred are in LeftPayments, each with the cause as its reason.
	Left         payment.Tally  `json:"left"`
	LeftPayments []view.Outcome `json:"leftPayments"`
	// StillHeld counts those of Changed that are still held for another reason.
	StillHeld payment.Tally `json:"stillHeld,omitzero"`
	// GoesOut is set by an approval: it is Changed without StillHeld.
	GoesOut *payment.Tally `json:"goesOut,omitzero"`
	// Dropped counts the payments of an earlier version that a replace cancelled
	// because the new one left them out. The first hundred are in DroppedPayments.
	Dropped         payment.Tally  `json:"dropped,omitzero"`
	DroppedPayments []view.Payment `json:"droppedPayments,omitempty"`

	// Notice tells of what the action leaves for a person to do.
	Notice string `json:"notice,omitzero"`

	// Version and Warning are for a dry run. Passing Version to the real action
	// makes it fail if anything has changed since.
	Version payment.Version `json:"version,omitzero"`
	Warning string          `json:"warning,omitzero"`
}

// ChangesNothing reports whether the action leaves every payment as it was.
func (r *Result) ChangesNothing() bool { return r.Changed.Count+r.Dropped.Count == 0 }

func tallyOf(e *payment.Entry) payment.Tally {
	return payment.Tally{Count: 1, Cents: e.AmountCents}
}

func (r *Result) addLeft(e *payment.Entry, why error) {
	r.Left = r.Left.Plus(tallyOf(e))
	if len(r.LeftPayments) < maxListed {
		left := view.OfOutcome(e)
		left.Reason = why.Error()
		r.LeftPayments = append(r.LeftPayments, left)
	}
}

func (r *Result) addChanged(e *payment.Entry, decision *payment.Decision) {
	r.Changed = r.Changed.Plus(tallyOf(e))
	held := e.State == payment.Held
	if held && decision.Action != payment.Pause {
		r.StillHeld = r.StillHeld.Plus(tallyOf(e))
	}
	if len(r.Shown) < maxShown && (!held || !decision.Approves()) {
		r.Shown = append(r.Shown, view.OfPayment(e))
	}
}

func (r *Result) addDropped(e *payment.Entry) {
	r.Dropped = r.Dropped.Plus(tallyOf(e))
	if len(r.DroppedPayments) < maxListed {
		r.DroppedPayments = append(r.DroppedPayments, view.OfPayment(e))
	}
}

func (r *Result) add(part *Result) {
	r.Changed, r.Left, r.StillHeld = r.Changed.Plus(part.Changed), r.Left.Plus(part.Left), r.StillHeld.Plus(part.StillHeld)
	r.Shown = append(r.Shown, part.Shown...)
	r.Shown = r.Shown[:min(len(r.Shown), maxShown)]
	r.LeftPayments = append(r.LeftPayments, part.LeftPayments...)
	r.LeftPayments = r.LeftPayments[:min(len(r.LeftPayments), maxListed)]
}
