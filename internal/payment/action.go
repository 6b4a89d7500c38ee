package payment

import (
	"fmt"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/etag"
)

// An Action is something that a person does to a payment, or to all the payments of a batch.
type Action string

// The actions.
const (
	Cancel      Action = "cancel"
	Release     Action = "release"
	Replace     Action = "replace"
	Retry       Action = "retry"
	Recheck     Action = "recheck"
	Acknowledge Action = "acknowledge"
	Resolve     Action = "resolve"  // on one payment only
	Return      Action = "returned" // on one payment only
	MakeGood    Action = "paid-by"  // on one payment only
	Decline     Action = "decline"  // on a batch only, by an approver: a cancel of what awaits approval
	MarkSeen    Action = "seen"     // on a batch only
	Pause       Action = "pause"    // on a batch only
	Resume      Action = "resume"   // on a batch only
)

// The actions that apply to a payment, and those that apply to a batch.
var (
	PaymentActions = []Action{Cancel, Release, Replace, Retry, Recheck, Acknowledge, Resolve, Return, MakeGood}
	BatchActions   = []Action{Cancel, Release, Replace, Retry, Recheck, Acknowledge, MarkSeen, Pause, Resume}
)

// ErrChanged refuses an action that was decided on a state that has changed since.
const ErrChanged = StateError("it has changed since this was decided, so nothing was done: look at it again")

// A Decision is an action, with the options that the person gave for it.
type Decision struct {
	Action Action
	Cause  Cause
	// WholeBatch means that the person did not look at each payment.
	WholeBatch bool
	// OnlyFrom, if set, is the one submitter whose payments may be changed.
	OnlyFrom string
	// Limits keep the action from the batches that they hide.
	Limits account.Limits
	// OnlyHeld, if set, limits a cancel to the payments that have one of these holds.
	OnlyHeld Holds
	// Declines means that the cancel is an approver's, of what awaits approval.
	Declines bool
	// Attempt and ETag, if set, are the attempt and the state that the person saw.
	Attempt int
	ETag    etag.Tag
	// StatementChecked means that the person has seen, on the bank's statement, that it was not paid.
	StatementChecked bool

	// Lift is the holds that a release lifts, and LiftNamed means that the person named them.
	Lift      Holds
	LiftNamed bool
	// PaidBy is the number of the payment that made this one good, or zero for the one that was guessed.
	PaidBy int64
	// Finding is what a resolve records. A return uses its RailID.
	Finding Finding
	// NothingMissing lets a replace release the payments that match none of the earlier
	// version. That is safe because any payment that they may correct has been cancelled.
	NothingMissing bool
	// RunHolds go to each payment that a replace releases, and DroppedHolds to those that match none.
	RunHolds, DroppedHolds Holds
	// Through is the batch that the person acted on. It is not the payment's own if a copy stands for that.
	Through BatchNo
	// CanLookUp means that the rail can be asked without paying.
	CanLookUp bool
	// SendingPaused means that a person has paused all sending, or the payer's.
	SendingPaused bool
	// LookUps holds the rail's latest response, by payment number, for the payments for which
	// [Decision.NeedsLookUp] is true.
	LookUps map[int64]LookUp
}

// ETag is the same for as long as none of the fields that a person bases a decision on
// changes. That includes each call about a sent payment, since any of them may have paid it.
func (e *Entry) ETag() etag.Tag {
	calls := 0
	if e.Sent() {
		calls = e.Calls
	}
	return etag.Of(fmt.Sprintln(e.Number, e.State, e.Attempt, calls, e.Sent(), e.Calling, e.Holds, e.Date, e.Original(), e.Attention, e.Successor(), e.InDoubt))
}

// Do carries out a decision on a payment. A [StateError] says that its state does not allow it.
func (r *Rules) Do(e *Entry, d *Decision, others Others) error {
	switch {
	case !d.Reaches(e.Batch):
		return ErrAnothersPayment
	case d.lacksNamedHold(e):
		return StateError("the payment is not held for the reason that was named")
	case d.ETag != "" && d.ETag != e.ETag() && d.Action != Recheck:
		if d.Action == Resolve {
			e.StopCalls(d.Cause.At)
		}
		return ErrChanged
	case d.Action == Return && !e.InDoubt:
		return e.markReturned(d) // Its attempt names a payout, which need not be the latest attempt's.
	case d.Attempt != 0 && d.Attempt < e.Attempt && d.Action == Retry:
		return nil // The same retry was submitted twice.
	case d.Attempt != 0 && d.Attempt != e.Attempt:
		return StateErrorf("this was decided on attempt %d, and the payment is on attempt %d: look at it again", d.Attempt, e.Attempt)
	case e.InDoubt:
		return StateError("the journal was restored, and the rail is being asked about this payment: try again shortly")
	case e.Damaged() && d.needsWholeDetails():
		return errDamagedDetails
	}
	switch d.Action {
	case Cancel:
		// For a batch, this is asked once, before any payment is changed.
		if !d.WholeBatch && !d.StatementChecked && e.MayBePaidSinceBackup(d.Cause.At) {
			return StateError("it may have been paid since the backup: check the bank's statement, then ask again with statementChecked (--statement-checked)")
		}
		if d.lookUpFor(e).showsNeverArrived(e) {
			e.Events = append(e.Events, e.sentEvent())
			e.markUnsent()
		}
		wasOpen := e.State.Open()
		err := e.cancel(d.Cause)
		if err == nil && wasOpen && d.Through != e.Batch.No() {
			e.Link(LinkCancelledThrough, int64(d.Through), Decided)
		}
		return err
	case Release:
		if !d.WholeBatch && !d.StatementChecked && d.ReleasesUnverifiedToBank(e) {
			return StateError("it may have been paid since the backup: check the bank's statement, then ask again with statementChecked (--statement-checked)")
		}
		return r.release(e, d, others)
	case Replace:
		return r.replace(e, d, others)
	case MakeGood:
		return e.confirmPaidBy(d.PaidBy, d.Cause, others.Load)
	case Retry:
		if e.Kind() == KindMadeGood {
			return StateError("the payer has sent it again, and that payment has made it good")
		}
		if err := e.checkRetryAfterFinding(d); err != nil {
			return err
		}
		return r.retry(e, d.Cause, others)
	case Recheck:
		return r.recheck(e, d)
	case Acknowledge:
		e.acknowledge(d.Cause)
		return nil
	case MarkSeen:
		e.markSeen(d.Cause)
		return nil
	case Resolve:
		return e.resolve(d)
	case Pause:
		return e.HoldUnsent(HoldPaused, d.Cause)
	case Resume:
		return r.release(e, &Decision{Cause: d.Cause, Lift: HoldPaused}, others)
	}
	return ErrNotFound
}

// Concerns reports whether a decision on a whole batch applies to the payment.
func (d *Decision) Concerns(e *Entry) bool {
	switch d.Action {
	case Cancel:
		return (e.State.Live() || e.Attention == UnpaidCopy) && !d.lacksNamedHold(e)
	case Release:
		return e.Holds&(d.Lift|HoldUnknown|HoldApproval) != 0
	case Replace:
		return e.Holds&HoldRepeat != 0
	case Retry:
		return e.State == Refused && !e.IsInstruction && e.StandsFor() == 0
	case Recheck:
		return e.State == Pending && e.Sent() && !e.InFile() || e.unverified()
	case Acknowledge:
		return e.Attention != ""
	case MarkSeen:
		return e.isUnseen()
	case Pause:
		return e.State.Open()
	case Resume:
		return e.Holds&HoldPaused != 0
	default:
		return false
	}
}

// Stops reports whether the action only keeps money from going out. On a batch
// it is never refused just because payments have gone on settling.
func (a Action) Stops() bool { return a == Cancel || a == Pause }

// IsFinding reports whether the action records what only the rail's statement can show.
func (a Action) IsFinding() bool { return a == Resolve || a == Return }

// Approves reports whether the decision is the approval of a batch.
func (d *Decision) Approves() bool { return d.Action == Release && d.Lift == HoldApproval }

// NeedsRepeatSearch reports whether the payment must be part of a search for repeats first.
func (d *Decision) NeedsRepeatSearch(e *Entry) bool {
	switch d.Action {
	case Retry:
		return e.CanRetry()
	case Replace:
		return e.Holds&HoldRepeat != 0
	default:
		return d.Action == Release && e.Holds&d.Lift&(HoldRepeat|HoldRestore) != 0
	}
}

// Allowed lists the actions that a payment's state allows. canLookUp says
// whether the rail can be asked without paying.
func (e *Entry) Allowed(canLookUp bool) []Action {
	var actions []Action
	allow := func(action Action, allowed bool) {
		if allowed && !e.InDoubt {
			actions = append(actions, action)
		}
	}
	open, unverified := e.State.Open(), e.unverified()
	canLookUp = canLookUp && e.Batch.Account == ""
	allow(Replace, e.Holds&HoldRepeat != 0 && e.Original() != 0 && !e.Sent() && !e.Damaged())
	allow(Release, e.Holds&Releasable != 0 && e.Holds&HoldUnknown == 0)
	allow(Retry, e.CanRetry() && e.Body != "" && !e.Damaged() && !e.Misread && e.Kind() != KindMadeGood)
	allow(MakeGood, e.Unpaid() && e.Successor().Kind == LinkOrderedAgain && !e.Successor().IsSure())
	allow(Recheck, e.State == Pending && e.Sent() && !e.InFile() || (unverified || e.Sent() && e.Holds&HoldDamaged != 0) && canLookUp)
	allow(Resolve, open && (e.Sent() || e.heldByRestore()) || e.ByFinding() && e.Body != "")
	allow(Return, e.State == Settled && e.canComeBack())
	allow(Acknowledge, e.Attention != "")
	allow(Cancel, open && (!e.Sent() || canLookUp && !e.HasRetryableRefusal()) || e.Attention == UnpaidCopy)
	return actions
}

// DefaultHoldsToLift is what a release of the batch lifts if it names no hold. For a batch that
// needs approval that is only the approval hold: approving the total does not decide
// whether to pay a repeat.
func (b *Batch) DefaultHoldsToLift() Holds {
	if b.TakesApproval() {
		return HoldApproval
	}
	return Releasable
}
