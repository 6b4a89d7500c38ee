package operator

import (
	"fmt"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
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
	// Signed is set by an approval too. Until the signatures are enough, no payment changes.
	Signed *Signed `json:"signed,omitzero"`
	// Dropped counts the payments of an earlier version that a replace cancelled
	// because the new one left them out. The first hundred are in DroppedPayments.
	Dropped         payment.Tally  `json:"dropped,omitzero"`
	DroppedPayments []view.Payment `json:"droppedPayments,omitempty"`

	// FilesToVoid are the bank files that kept a cancel or a replace from some payments, and have not left.
	FilesToVoid []FileToVoid `json:"filesToVoid,omitempty"`
	// AtBank counts the payments that it could not stop since their files have left, and that
	// must be cancelled in internet banking. The first hundred are in AtBankPayments.
	AtBank         payment.Tally  `json:"atBank,omitzero"`
	AtBankPayments []view.Payment `json:"atBankPayments,omitempty"`

	// Unchanged counts the copies that a replace has made stand for their originals.
	Unchanged payment.Tally `json:"unchanged,omitzero"`

	// Unusual is set by the dry run of an approval, for an approver who may see the payments.
	Unusual *view.Unusual `json:"unusual,omitzero"`

	// OtherVersions are as they stand after the action, or at the time of a dry run.
	OtherVersions []view.OtherVersion `json:"otherVersions,omitempty"`
	// Notice tells of what the action leaves for a person to do.
	Notice message.Message `json:"notice,omitzero"`

	// Version and Warning are for a dry run. Passing Version to the real action
	// makes it fail if the batch has changed since, or if it would now do more.
	Version etag.Tag        `json:"version,omitzero"`
	Warning message.Message `json:"warning,omitzero"`

	// lookedUp is a digest of the payments that were changed on the strength of a look-up. The rail's
	// answers can change while the journal does not, so the batch's state does not cover them.
	lookedUp etag.Tag
}

// shownTo returns the result without its lists of payments, if the actor may see only the batch's totals.
func (r *Result) shownTo(actor auth.Actor, b *payment.Batch) *Result {
	if r == nil || actor.MayOn(auth.See, &b.BatchHeader) {
		return r
	}
	totals := *r
	totals.Shown, totals.LeftPayments, totals.DroppedPayments, totals.AtBankPayments = nil, nil, nil, nil
	return &totals
}

// ChangesNothing reports whether the action leaves every payment as it was.
func (r *Result) ChangesNothing() bool { return r.Changed.Count+r.Dropped.Count+r.Unchanged.Count == 0 }

// letGo tallies the changed payments that nothing holds any more.
func (r *Result) letGo() payment.Tally {
	return payment.Tally{Count: r.Changed.Count - r.StillHeld.Count, Cents: r.Changed.Cents - r.StillHeld.Cents}
}

// A scope is what a dry run showed. Its text is the dry run's ETag.
type scope struct {
	state, lookedUp etag.Tag
	payment.Tally
}

const scopeFormat = "%16s.%16s.%d.%d"

func (r *Result) scope(state etag.Tag) scope {
	return scope{state, etag.Of(string(r.lookedUp)), r.letGo().Plus(r.Dropped)}
}

func (s scope) etag() etag.Tag {
	return etag.Tag(fmt.Sprintf(scopeFormat, s.state, s.lookedUp, s.Count, s.Cents))
}

func parseScope(tag etag.Tag) (s scope, err error) {
	_, err = fmt.Sscanf(string(tag), scopeFormat, &s.state, &s.lookedUp, &s.Count, &s.Cents)
	return s, err
}

// isWithin reports whether a dry run starts from the same state as the one that a person saw, and does no
// more. It may do less, since payments go on settling while a person decides to cancel the rest.
func (s scope) isWithin(seen scope) bool {
	return s.state == seen.state && s.Count <= seen.Count && s.Cents <= seen.Cents
}

func (r *Result) addLeft(e *payment.Entry, why error) {
	r.Left = r.Left.Plus(e.Tally())
	if len(r.LeftPayments) < maxListed {
		left := view.OfOutcome(e)
		left.Reason, left.ReasonCode = message.Of(why), reason.NotAllowed
		r.LeftPayments = append(r.LeftPayments, left)
	}
}

func (r *Result) addChanged(e *payment.Entry, decision *payment.Decision) {
	r.Changed = r.Changed.Plus(e.Tally())
	if _, asked := decision.LookUps[e.Number]; asked {
		r.lookedUp = etag.Of(fmt.Sprintln(r.lookedUp, e.Number))
	}
	held := e.State == payment.Held
	if held && decision.Action != payment.Pause {
		r.StillHeld = r.StillHeld.Plus(e.Tally())
	}
	if len(r.Shown) < maxShown && (!held || !decision.Approves()) {
		r.Shown = append(r.Shown, view.OfPayment(e))
	}
}

func (r *Result) addDropped(e *payment.Entry) {
	r.Dropped = r.Dropped.Plus(e.Tally())
	if len(r.DroppedPayments) < maxListed {
		r.DroppedPayments = append(r.DroppedPayments, view.OfPayment(e))
	}
}
