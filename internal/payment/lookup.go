package payment

import (
	"cmp"
	"time"

	"github.com/remessa/remessa/internal/payment/reason"
)

// A LookUp is the rail's response to a status query, which cannot cause a payment.
type LookUp struct {
	Response
	// Calls is the payment's count of calls, and AskedAt the time, before the rail was asked.
	Calls   int
	AskedAt time.Time
}

// NeedsLookUp reports whether the rail should be asked about the payment before the decision is carried out.
func (d *Decision) NeedsLookUp(e *Entry) bool {
	if !d.CanLookUp || !e.Sent() || e.InDoubt || e.InFile() {
		return false
	}
	awaitsOutcome := e.State.Open() && !e.HasRetryableRefusal()
	switch d.Action {
	case Cancel:
		return awaitsOutcome && !d.Cause.At.Before(e.Deadline)
	case Recheck:
		return awaitsOutcome && !e.unverified()
	case Resolve:
		return awaitsOutcome || e.ByFinding() && !e.State.Open()
	case Retry:
		return e.State == Refused && e.ByFinding()
	default:
		return false
	}
}

// lookUpFor returns the rail's response about a payment's current attempt. It returns nil if
// the decision needs none, or if a call was made after the rail was asked.
func (d *Decision) lookUpFor(e *Entry) *LookUp {
	lookUp, asked := d.LookUps[e.Number]
	if !asked || lookUp.Calls != e.Calls || !d.NeedsLookUp(e) {
		return nil
	}
	return &lookUp
}

// showsNeverArrived reports whether the rail surely does not have the attempt, and no call can still bring it there.
func (l *LookUp) showsNeverArrived(e *Entry) bool {
	return l != nil && l.Status == RailAbsent && l.NothingSent && !l.AskedAt.Before(e.Deadline)
}

// Failed reports whether the rail gave no answer, or answered that it cannot tell.
func (l *LookUp) Failed() bool { return l == nil || l.Status == RailUnknown || l.Status == RailHeld }

// answer says what the rail responded.
func (l *LookUp) answer() reason.Reason {
	switch l.Status {
	case RailAccepted:
		return reason.RailHasIt.With()
	case RailSettled:
		return reason.RailPaid.With()
	case RailRefused, RailUnfunded:
		return reason.RailRefused.With()
	case RailReturned:
		return reason.RailReturned.With()
	case RailAbsent:
		return reason.RailHasNoRecord.With()
	default:
		return reason.RailCannotTell.With(cmp.Or(l.CallError, l.Reason))
	}
}

// recheck asks the rail now about a payment whose outcome is unknown, and keeps the answer in the history.
func (r *Rules) recheck(e *Entry, d *Decision) error {
	now, lookUp := d.Cause.At, d.lookUpFor(e)
	switch {
	case e.unverified():
		return e.doubtAgain(d)
	case e.InFile():
		return StateError("a bank cannot be asked about a payment in a file: upload its retornos")
	case lookUp != nil && lookUp.ends() && !e.inCall(now):
		e.record(VerbRecheck, d.Cause)
		e.concludeWithoutMessage(&lookUp.Response, now)
		return nil
	case lookUp == nil && (e.State != Pending || !e.Sent()):
		return StateError("only a pending payment that was sent can be asked about")
	}
	verb, answer := VerbNotAsk, bySystem(now, reason.SentAgain.With())
	switch {
	case !r.Rail.Reaches(e.SentTo):
		answer.Reason = e.SentTo.Unreachable()
	case lookUp != nil:
		verb, answer = VerbAnswer, byRail(now, lookUp.answer())
	case e.inCall(now) || d.CanLookUp:
		answer.Reason = reason.CallUnderWay.With()
	case d.SendingPaused:
		answer.Reason = reason.NotAsked.With()
	}
	e.record(VerbRecheck, d.Cause)
	e.record(verb, answer)
	if e.State == Pending {
		e.Reason = answer.Reason
		e.resumeCalls(now)
	}
	return nil
}
