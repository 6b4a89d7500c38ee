package payment

import (
	"cmp"
	"time"

	"github.com/remessa/remessa/splitter"
)

// RailStatus is what a rail knows of an attempt.
type RailStatus int

// The statuses, which the package settlement describes for those who write rails.
const (
	RailUnknown RailStatus = iota
	RailAccepted
	RailSettled
	RailRefused
	RailUnfunded
	RailReturned
	RailHeld
	RailAbsent
)

// A Response is what a rail says about one attempt. Its fields are those of settlement.Outcome.
type Response struct {
	Status   RailStatus
	Attempt  int
	RailID   string
	Code     splitter.Code
	Reason   string
	Hold     Holds
	At       time.Time
	AskAfter time.Duration

	NothingSent     bool
	Trouble         string
	Halts, Isolated bool
}

// ends reports whether the attempt is over.
func (r *Response) ends() bool {
	return r.Status == RailSettled || r.Status == RailRefused || r.Status == RailUnfunded || r.Status == RailReturned
}

func (r *Response) failed() bool { return r.Status == RailRefused || r.Status == RailUnfunded }

// objects reports whether the rail turned the order away, for a fault that may or may not be the payment's.
func (r *Response) objects() bool { return r.Status == RailHeld && r.Trouble != "" }

const (
	firstBackOff = time.Second
	// MaxBackOff is the longest that a sent payment waits to be asked about.
	MaxBackOff = 15 * time.Minute
)

func backOff(calls int) time.Duration { return min(firstBackOff<<min(calls-1, 10), MaxBackOff) }

// Record applies the response to a call, and reports whether the delivery that
// led to it is to be dead-lettered. mayBeAcked says that an earlier try at
// recording this response may have taken effect.
func (e *Entry) Record(call *Call, r *Response, mayBeAcked bool, now time.Time) (deadLetter bool) {
	// If another worker or the scheduler met the payment during the call, this
	// delivery may be acked already, so a refusal is published again in order to dead-letter it.
	mayBeAcked = mayBeAcked || !e.DueAt.IsZero() || !now.Before(call.Deadline)
	latest := e.Calls == call.Nth
	switch {
	case latest && e.Calling:
		e.applyResponse(call, r, now)
	// Whoever has asked the rail since, or a person who has decided since, knows
	// better than this call, unless it says that money moved.
	case r.Status == RailSettled && (e.State != Settled || e.ByFinding || e.PaidAttempt != r.Attempt):
		e.conclude(r, now)
	}
	if !latest || e.State != Refused {
		return false
	}
	if e.NeedsDeadLetter = mayBeAcked; mayBeAcked {
		e.wait(now, now)
	}
	return !mayBeAcked
}

func (e *Entry) applyResponse(call *Call, r *Response, now time.Time) {
	e.Calling = false
	// Only the attempt's first call can know that no order has ever left.
	if r.NothingSent && !call.MayHaveBeenSent {
		e.unsend()
	}
	switch {
	case r.ends():
		e.conclude(r, now)
		return
	case r.Status == RailHeld && e.Sent():
		e.hold(HoldUnknown, byRail(now, r.Reason))
		return
	// While sending is paused only probes are made, so a fault of the rail holds nothing.
	case r.Status == RailHeld && (!r.objects() || call.FailedBefore && !call.Probe):
		e.hold(cmp.Or(r.Hold&Releasable, HoldRail), byRail(now, r.Reason))
		return
	}
	e.RailID, e.Reason, e.Failing = cmp.Or(r.RailID, e.RailID), cmp.Or(r.Reason, r.Trouble), r.Trouble != ""
	if (r.Halts || r.objects() && call.Probe) && !e.Sent() {
		e.park(now)
		return
	}
	e.wait(now.Add(cmp.Or(r.AskAfter, backOff(e.Calls))), now)
}

// conclude applies a response that ends an attempt.
func (e *Entry) conclude(r *Response, now time.Time) {
	cause := byRail(now, r.Reason)
	switch r.Status {
	case RailSettled:
		e.paid(r, now)
	case RailReturned:
		e.cameBack(r, now)
	case RailRefused:
		e.RailID = cmp.Or(r.RailID, e.RailID)
		e.refuse(r.Code, VerbRefuse, cause)
		e.Retryable = true
		if e.Waived&HoldUnverified != 0 {
			e.Waived, e.NeedsDeadLetter = e.Waived&^HoldUnverified, false
			e.hold(HoldRestore|HoldUnverified, bySystem(now, "it may have been refused since the backup too, and then retried and paid"))
		}
	default:
		if e.Misread {
			e.refuse(CodeNotCompleted, VerbRefuse, cause)
			e.Retryable = true
			return
		}
		// Our lack of funds is not the payment's fault, so it starts over by itself.
		e.beginAttempt(e.Attempt + 1)
		e.Holds, e.Reason = 0, cause.Reason
		e.park(now)
		e.record(VerbRetry, cause)
	}
}

// concludeWithoutMessage is conclude for a caller that has no delivery to dead-letter.
func (e *Entry) concludeWithoutMessage(r *Response, now time.Time) {
	e.conclude(r, now)
	if e.NeedsDeadLetter {
		e.DueAt = now
	}
}

// soonEnough is how near a payment's next call must be for an update not to bring it forward.
const soonEnough = time.Minute

// ApplyUpdate applies a provider's status update. That money moved is always
// believed. That it did not is believed only of the very order that the journal
// is waiting for, since a copy of it may fail while the order itself is paid.
func (e *Entry) ApplyUpdate(r *Response, controls *Controls, now time.Time) {
	awaited := e.State.Open() && e.Sent() && r.Attempt == e.Attempt && !e.InCall(now) && !e.InDoubt && !e.Retryable
	switch {
	case e.IsInstruction:
	case r.Status == RailSettled, r.Status == RailReturned:
		e.conclude(r, now)
	case r.failed() && e.isPaidBy(r.RailID) && r.At.After(e.SettledAt):
		e.cameBack(r, now)
	case r.failed() && awaited && (r.RailID == e.RailID || e.State == Held):
		e.concludeWithoutMessage(r, now)
		if r.Status == RailUnfunded {
			controls.Trip(Fault{Cause: noFunds}, e, now)
		}
	case awaited && e.State == Pending && r.Status != RailAccepted && r.RailID == e.RailID && e.DueAt.After(now.Add(soonEnough)):
		e.wait(now, now) // Such as a duplicate: a worker looks for the original.
	}
}
