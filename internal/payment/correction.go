package payment

import (
	"errors"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
)

// The transitions in this file allow a payment to be sent although it may repeat another, so
// each needs a fresh search for repeats first.

// Others is the rest of the journal, as a transition sees it from inside its transaction.
type Others struct {
	Load Loader
	// Repeats is what a search for repeats has found, by payment.
	Repeats map[int64]Repeat
}

// original returns the payment that a search finds, or nil.
func (o Others) original(e *Entry) (original *Entry, isCopy bool, err error) {
	repeat, found := o.Repeats[e.Number]
	if found {
		original, err = o.Load(repeat.Original)
	}
	return original, repeat.IsCopy, err
}

// originals follows the chain of repeats from e: its original, then the original's original,
// and so on. The chain ends at a pair that a person has chosen to pay both of. A failed cancellation
// leads on to the payment that it named.
func (e *Entry) originals(load Loader) ([]*Entry, error) {
	var chain []*Entry
	for last := e; last.Original() != 0 && !last.Accepts(last.Original()); {
		next, err := load(last.Original())
		if errors.Is(err, ErrNotFound) { // Its batch could not be staged, and was cancelled.
			break
		}
		if err != nil {
			return nil, err
		}
		if next.Batch.First == e.Batch.First && !next.IsInstruction && !last.IsInstruction || slices.Contains(chain, next) {
			break
		}
		chain, last = append(chain, next), next
	}
	return chain, nil
}

func (r *Rules) release(e *Entry, d *Decision, others Others) error {
	if needed, err := e.mayLift(d.Lift); !needed {
		return err
	}
	lift := d.Lift
	if lift&HoldRestore != 0 {
		lift |= HoldUnverified
	}
	lifted := e.Holds & lift
	otherHolds := lifted &^ HoldPaused
	switch {
	// A person who only means to undo a pause must not release a repeat by accident.
	case !d.LiftNamed && lifted&HoldPaused != 0 && otherHolds != 0:
		return StateErrorf("it is paused, and also held as %s: resume the batch, or name the hold to lift", message.Terms(otherHolds.Names()))
	case d.WholeBatch && lifted&HoldRestore != 0 && e.Holds&(HoldRepeat|HoldInstruction) != 0:
		return StateError("the journal was restored, and an instruction or a repeat touches this payment: decide on it alone")
	case lifted&HoldRestore != 0 && e.Holds&HoldRepeat == 0 && !e.HasRetryableRefusal() && !e.Sent():
		return r.releaseAfterRestore(e, lift, d.Cause, others)
	case lifted&HoldRepeat == 0 || e.HasRetryableRefusal():
		r.lift(e, lift, verbForLifting(lifted), d.Cause)
		return nil
	}

	chain, err := e.originals(others.Load)
	if err != nil {
		return err
	}
	another, _, err := others.original(e)
	if err != nil {
		return err
	}
	cause := d.Cause
	for len(chain) > 0 {
		accepted := chain[0]
		chain = chain[1:]
		// Releasing beside an original that went unpaid is not a choice to pay both, so it makes no link.
		if accepted.IsInstruction || accepted.State.Live() {
			e.Link(LinkAccepted, accepted.Number, Decided)
		}
		if accepted.State.Live() {
			cause.Reason = reason.PaidAsWell.With(cause.Reason, e.nameOf(accepted))
		}
		if !accepted.IsInstruction {
			break
		}
	}
	if i := slices.IndexFunc(chain, func(o *Entry) bool { return o.State.Live() && !e.Accepts(o.Number) }); i >= 0 && another == nil {
		another = chain[i]
	}
	r.lift(e, lift, VerbRelease, cause)
	if another != nil && e.State.Open() && !e.Accepts(another.Number) {
		e.holdAsRepeat(another, others.Repeats[e.Number].Why, cause.At)
	}
	return nil
}

func verbForLifting(lifted Holds) Verb {
	switch lifted {
	case HoldApproval:
		return VerbApprove
	case HoldPaused:
		return VerbResume
	default:
		return VerbRelease
	}
}

// replace cancels the payment that a held one repeats, and releases the held one.
func (r *Rules) replace(e *Entry, d *Decision, others Others) error {
	if e.Holds&HoldRepeat == 0 && e.Waived&HoldRepeat != 0 && len(e.Accepted()) == 0 {
		return nil
	}
	if err := e.requireUnsent(); err != nil {
		return err
	}
	if e.Holds&HoldRepeat == 0 {
		return StateError("the payment is not held as a repeat")
	}
	if e.Batch.Contains(e.Original()) {
		if twin, err := others.Load(e.Original()); err != nil {
			return err
		} else if !twin.IsInstruction && twin.State != Cancelled {
			return StateError("it repeats another line of its own batch: cancel the wrong one, or release this one to pay both")
		}
	}
	chain, err := e.originals(others.Load)
	if err != nil {
		return err
	}
	first := e
	if len(chain) > 0 {
		first = chain[len(chain)-1]
	}
	if first.Holds&HoldRepeat != 0 && first.Original() == 0 && !d.NothingMissing {
		return StateError("it matches no payment of the first version, and one that is missing from its own may be paid: release it if it is an addition")
	}
	for _, earlier := range chain {
		if !e.Batch.mayTouch(earlier.Batch) {
			return StateError("the payment that it repeats is now another customer's: cancel this one, or release it to pay both")
		}
		if !d.Reaches(earlier.Batch) {
			return ErrAnothersPayment
		}
		if err := earlier.requireReplaceable(d.Cause.At); err != nil {
			return err
		}
		// Replacing would lift the restore's hold on the original, and pay e with nobody asked to check the statement.
		if earlier.heldByRestore() && !e.WasHeldByRestore() {
			return StateErrorf("payment %s, which it repeats, is held since a restore, and may have been paid from another export: "+
				"check the statement, and decide on that one first", earlier.ID())
		}
	}
	another, _, err := others.original(e)
	if err != nil {
		return err
	}

	inherited := d.RunHolds
	if first.Holds&HoldRepeat != 0 && first.Original() == 0 {
		inherited |= d.DroppedHolds
	}
	for _, earlier := range chain {
		inherited |= earlier.HoldsToPassOn()
		if earlier.State.Open() {
			earlier.finish(Cancelled, CodeCancelled, reason.Replaced.With(earlier.nameOf(e)), d.Cause.At)
			earlier.Link(LinkReplacedBy, e.Number, Decided)
			earlier.record(VerbCancel, Cause{At: d.Cause.At, Actor: d.Cause.Actor, Reason: reason.ReplacedByChoice.With(d.Cause.Reason, earlier.nameOf(e))})
		}
	}
	// An approval of this very payment counts, but a pause that was lifted from it says nothing of the earlier one's.
	e.Holds |= inherited &^ (e.Waived & HoldApproval)
	r.lift(e, HoldRepeat, VerbReplace, d.Cause)
	if another != nil && !slices.Contains(chain, another) {
		e.holdAsRepeat(another, others.Repeats[e.Number].Why, d.Cause.At)
	}
	return nil
}

func (e *Entry) requireReplaceable(now time.Time) error {
	tooLate := func(state string) error {
		return StateErrorf("too late: payment %s, which it repeats, %s: cancel this one, or release it to pay both", e.ID(), message.Term(state))
	}
	switch {
	case e.IsInstruction && e.Original() == 0:
		return StateError("the cancellation that failed named no payment, so there is none to replace: release this one, or cancel it")
	case e.needsStatement(now):
		return tooLate("may have been paid since the backup")
	case e.State == Settled:
		return tooLate("has been paid")
	case e.State.Open() && e.InFile():
		return &OriginalInFileError{e}
	case e.State.Open() && e.Sent():
		return tooLate("has been sent")
	}
	return nil
}

// retry starts a new attempt at a payment that the rail refused, or at a copy that was
// left unpaid, unless the payer has sent it again in the meantime.
func (r *Rules) retry(e *Entry, cause Cause, others Others) error {
	switch {
	case e.Attempt > 1 && e.State.Live() && !e.HasRetryableRefusal():
		return nil
	case e.State != Refused:
		return StateErrorf("the payment is %s, not refused", message.Term(e.State))
	case e.Body == "":
		return StateError("the payment is past the retention period")
	case !e.HasRetryableRefusal() && e.IsCopy():
		return StateError("it is a copy of a payment that is paid, or still may be")
	case !e.HasRetryableRefusal():
		return StateError("the payment was refused for its own fields; mend them and send it in a new batch")
	case e.Misread:
		return StateError("since the upgrade its file may read differently from what was sent; check it and send it in a new batch")
	}
	original, isCopy, err := others.original(e)
	if err != nil {
		return err
	}
	if isCopy {
		return StateErrorf("the payer has sent it again, as payment %s of batch %s", original.ID(), original.Batch.ID)
	}
	last, err := e.LastOrder(others.Load)
	if err != nil {
		return err
	}
	if original == nil && last.State.Live() {
		original = last
	}
	if err := e.prepareRetry(others.Load, cause.At); err != nil {
		return err
	}
	r.reopen(e, cause.At)
	e.record(VerbRetry, cause)
	if original != nil {
		e.holdAsRepeat(original, others.Repeats[e.Number].Why, cause.At)
	}
	return nil
}

// holdFormerCopy gives a copy that may now be paid the holds that it came with, since it
// was refused before anyone had lifted them.
func (e *Entry) holdFormerCopy(load Loader, now time.Time) error {
	original, err := load(e.Original())
	if err != nil {
		return err
	}
	details, err := e.Details()
	if err != nil {
		return err
	}
	e.Holds |= HoldsOnArrival(&details.Payment, calendar.DateOf(now))
	// Cancelling a run that awaits approval, and paying its copies in a smaller batch, is no way round the approver.
	if e.Batch.NeedsApproval || original.wasDeclined() || original.NeedsApproval() && original.Waived&HoldApproval == 0 {
		e.Holds |= HoldApproval
	}
	if details.Blocked {
		e.Holds |= HoldBlocked
	}
	return nil
}

func (e *Entry) prepareRetry(load Loader, now time.Time) error {
	if e.IsCopy() {
		if err := e.holdFormerCopy(load, now); err != nil {
			return err
		}
	}
	e.unlink(LinkAccepted)
	e.beginAttempt(e.Attempt + 1)
	return e.redate(max(e.Date, calendar.DateOf(now)))
}

// Drop cancels a payment that a new version of its batch has left out.
func (e *Entry) Drop(by *BatchHeader, cause Cause) error {
	if e.needsStatement(cause.At) {
		return errUnverified
	}
	if !e.State.Live() {
		return nil
	}
	if e.Batch.MaySee(by) {
		cause.Reason = reason.LeftOut.With(cause.Reason, by.ID)
	} else {
		cause.Reason = reason.LeftOutByAnother.With(cause.Reason)
	}
	if err := e.cancel(cause); err != nil {
		return err
	}
	e.Link(LinkReplacedByBatch, by.First, Decided)
	return nil
}
