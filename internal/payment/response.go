package payment

import (
	"cmp"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/reason"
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

// A Response is what a rail says about one attempt. Its fields are those of settlement.Response.
type Response struct {
	Status     RailStatus
	Attempt    int
	RailID     string
	EndToEndID string
	Code       splitter.Code
	Reason     reason.Reason
	Hold       Holds
	At         time.Time
	AskAfter   time.Duration

	PartlyRefunded bool
	Order          *splitter.Payment

	NothingSent              bool
	CallError                reason.Reason
	PausesSending, Isolated  bool
	PausesPayer, RateLimited bool
}

// ends reports whether the attempt is over.
func (r *Response) ends() bool {
	return r.Status == RailSettled || r.Status == RailRefused || r.Status == RailUnfunded || r.Status == RailReturned
}

func (r *Response) failed() bool { return r.Status == RailRefused || r.Status == RailUnfunded }

// HeldWithError reports whether the rail declined the request with an error that may or
// may not be the payment's.
func (r *Response) HeldWithError() bool { return r.Status == RailHeld && !r.CallError.IsZero() }

// RailWorks reports whether the call ended with no error, or with one that concerns only this payment.
func (r *Response) RailWorks() bool { return r.CallError.IsZero() || r.Isolated }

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
	// If another worker or the scheduler handled the payment during the call, this delivery
	// may be acked already, so a refusal is published again in order to dead-letter it.
	mayBeAcked = mayBeAcked || !e.DueAt.IsZero() || !now.Before(call.Deadline)
	latest := e.Calls == call.Nth
	switch {
	case latest && e.Calling:
		e.applyResponse(call, r, now)
	// This response is late. A later call or a person's decision takes precedence, unless the
	// response says that money moved.
	case r.Status == RailSettled && (e.State != Settled || e.ByFinding() || e.PaidAttempt() != r.Attempt):
		e.conclude(r, now)
	}
	if !latest || e.State != Refused {
		return false
	}
	e.NeedsDeadLetter = mayBeAcked
	if mayBeAcked {
		e.wait(now, now)
	}
	return !mayBeAcked
}

func (e *Entry) applyResponse(call *Call, r *Response, now time.Time) {
	e.Calling = false
	// Only the attempt's first call can know that no request has ever been sent.
	if r.NothingSent && !call.MayHaveBeenSent {
		e.markUnsent()
	}
	switch {
	case r.ends():
		e.conclude(r, now)
		return
	case r.Status == RailHeld && e.Sent():
		e.hold(HoldUnknown, byRail(now, r.Reason))
		return
	// While sending is paused only probes are made, so a fault of the rail does not put payments on hold.
	case r.Status == RailHeld && (!r.HeldWithError() || call.FailedBefore && !call.Probe):
		e.hold(cmp.Or(r.Hold&Releasable, HoldRail), byRail(now, r.Reason))
		return
	}
	e.RailID, e.Reason, e.Failing = cmp.Or(r.RailID, e.RailID), cmp.Or(r.Reason, r.CallError), !r.CallError.IsZero()
	e.EndToEndID = cmp.Or(r.EndToEndID, e.EndToEndID)
	if (r.PausesSending || r.PausesPayer || r.HeldWithError() && call.Probe) && !e.Sent() {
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
		e.recordPayout(r, now)
	case RailReturned:
		e.recordReturn(r, now)
	case RailRefused:
		e.RailID = cmp.Or(r.RailID, e.RailID)
		e.refuse(r.Code, VerbRefuse, cause)
		e.AttemptFailed = true
		e.holdIfRefusedSinceBackup(now)
	default:
		if e.Misread {
			e.refuse(CodeNotCompleted, VerbRefuse, cause)
			e.AttemptFailed = true
			return
		}
		// Our lack of funds is not the payment's fault, so it starts over by itself.
		e.RailID = cmp.Or(r.RailID, e.RailID)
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

// nextCallSoon is the delay below which a status update does not bring a payment's next call forward.
const nextCallSoon = time.Minute

// ApplyUpdate applies a provider's status update. That money moved is always believed.
// That it did not is believed only of the exact provider order that the journal is waiting
// for, since a copy of it may fail while the order itself is paid.
func (e *Entry) ApplyUpdate(r *Response, controls *account.Controls, now time.Time) {
	awaited := e.State.Open() && e.Sent() && r.Attempt == e.Attempt && !e.inCall(now) && !e.InDoubt && !e.HasRetryableRefusal()
	switch {
	case e.IsInstruction:
	case r.Status == RailSettled, r.Status == RailReturned:
		e.conclude(r, now)
	case r.failed() && e.isPaidBy(r.RailID) && r.At.After(e.SettledAt):
		e.recordReturn(r, now)
	case r.failed() && awaited && (r.RailID == e.RailID || e.State == Held):
		e.concludeWithoutMessage(r, now)
		if r.Status == RailUnfunded {
			controls.Payer.Trip(account.Fault{Cause: reason.NoFunds.With()}, e.Caller(), now)
		}
	case awaited && e.State == Pending && r.Status != RailAccepted && r.RailID == e.RailID && e.DueAt.After(now.Add(nextCallSoon)):
		e.wait(now, now) // The provider may have flagged a duplicate, say, so a worker looks for the original now.
	}
}
