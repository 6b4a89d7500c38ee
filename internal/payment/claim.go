package payment

import (
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A Claim says what a worker does with a delivery: make the call if there is
// one, and else dead-letter it or ack it.
type Claim struct {
	Call       *Call
	DeadLetter bool
}

// A Call is one exchange with the rail about one attempt.
type Call struct {
	splitter.Envelope
	// body is decoded by [Call.Item], once the journal's writer is free.
	body string
	// Number is the payment's number, and Nth is this call's position among all of the payment's calls.
	Number   int64
	Nth      int
	Deadline time.Time
	// PayerID is the CPF or CNPJ of the batch's payer.
	PayerID string
	// Probe marks the call that tests whether a fault is over.
	Probe bool
	// MayHaveBeenSent means that an earlier call for this attempt may have
	// reached the rail. Waited is the time since the first such call.
	MayHaveBeenSent bool
	Waited          time.Duration
	RailID          string
	// AnyOwner means that a person has accepted whoever owns the destination.
	AnyOwner bool
	// FailedBefore means that the last call about this payment ended in an error too.
	FailedBefore bool
}

// Item returns what is to be paid.
func (c *Call) Item() (splitter.Item, error) {
	details, err := decodeDetails(c.body, c.PaymentID)
	return splitter.Item{Envelope: c.Envelope, Details: details}, err
}

// Claim marks a payment sent if it is to go to the rail now. From then on it cannot be
// cancelled or changed. In every other case it leaves the payment in a state from which
// the scheduler or a person will have it published again if need be, so that a worker
// never waits with an unacked delivery.
func (r *Rules) Claim(e *Entry, controls *account.Controls, redelivered bool, now time.Time) Claim {
	switch {
	case e.State == Refused:
		// A duplicate message for a refused payment is acked. A redelivery is dead-lettered
		// again, since the earlier try at dead-lettering it may have been lost.
		claim := Claim{DeadLetter: e.NeedsDeadLetter || redelivered}
		e.NeedsDeadLetter, e.DueAt = false, time.Time{}
		return claim
	case e.State != Pending && e.State != Scheduled, e.DueAt.After(now):
		return Claim{}
	case e.inCall(now):
		e.wait(e.Deadline, now)
		return Claim{}
	case e.Damaged():
		r.HoldWhileDamaged(e, now)
		return Claim{}
	case e.Batch.Account != "":
		if !e.holdsForBRCode(now) {
			r.awaitFile(e, now)
		}
		return Claim{}
	case now.Before(e.NoCallsUntil):
		e.wait(e.NoCallsUntil, now)
		return Claim{}
	case !r.Rail.Reaches(e.SentTo):
		e.awaitOwnRail(now)
		return Claim{}
	case e.holdsForBRCode(now):
		return Claim{}
	}

	if e.Body == "" || r.Hours != nil {
		details, err := e.Details()
		if err != nil {
			e.hold(HoldRail, bySystem(now, reason.Unreadable.With(err)))
			return Claim{}
		}
		if !e.Sent() && r.waitsForHours(e, &details.Payment, now) {
			return Claim{}
		}
	}
	admitted, probe := controls.Admit(e.Caller(), now)
	if !admitted {
		e.park(now)
		return Claim{}
	}

	call := &Call{
		Envelope: e.Envelope(), body: e.Body, Number: e.Number, Nth: e.Calls + 1,
		Deadline: now.Add(r.CallTimeout), PayerID: e.Batch.Payer, Probe: probe, MayHaveBeenSent: e.Sent(),
		RailID: e.RailID, AnyOwner: e.Waived&HoldOwner != 0, FailedBefore: e.Failing,
	}
	if !e.Sent() {
		e.SentAt, e.Reason = now, reason.Reason{}
	}
	e.SentTo = r.Rail.Name
	call.Waited = now.Sub(e.SentAt)
	e.State, e.DueAt, e.Parked, e.UpdatedAt = Pending, time.Time{}, false, now
	e.Calls, e.Calling, e.Deadline = call.Nth, true, call.Deadline
	return Claim{Call: call}
}

// Caller describes the payment to a circuit breaker.
func (e *Entry) Caller() account.Caller {
	return account.Caller{Number: e.Number, LastOfBatch: e.Batch.Last(), FirstCall: e.Calls == 0}
}

// inCall reports whether some worker may be talking to the rail about it.
func (s *Status) inCall(now time.Time) bool { return s.Calling && now.Before(s.Deadline) }

// waitsForHours postpones a payment while its rail is closed, or holds one
// that waiting has made, or would make, overdue.
func (r *Rules) waitsForHours(e *Entry, p *splitter.Payment, now time.Time) bool {
	if r.Hours == nil {
		return false
	}
	opens := r.Hours.Next(p, now)
	switch {
	case e.HoldIfOverdue(p, r.Hours, calendar.DateOf(opens), now):
	case opens.After(now):
		cause := bySystem(now, reason.BankClosed.With(message.Date(opens.In(calendar.SaoPaulo).Format("2006-01-02 15:04"))))
		e.State, e.Reason, e.DueAt, e.Parked = Scheduled, cause.Reason, opens, false
		e.record(VerbPostpone, cause)
	default:
		return false
	}
	return true
}

// Foresee postpones or holds a new payment as its first claim will, if the bank is closed then.
func (r *Rules) Foresee(e *Entry, now time.Time) {
	if r.Hours == nil || e.State != Pending && e.State != Scheduled {
		return
	}
	if e.DueAt.After(now) {
		now = e.DueAt
	}
	if details, err := e.Details(); err == nil {
		r.waitsForHours(e, &details.Payment, now)
	}
}

// A Pick says which of the due payments the scheduler takes first.
type Pick int

// The picks.
const (
	PickDue Pick = iota // those not parked, longest due first
	PickLongestParked
	PickNewestParked // the one accepted last, of those that have never been sent
)

// Wake marks a due payment as queued. The caller then publishes it.
func (e *Entry) Wake(now time.Time) {
	if e.State == Scheduled {
		e.State = Pending
	}
	e.DueAt, e.Parked, e.UpdatedAt = time.Time{}, false, now
}

// Requeue has a payment published again at a time, if it needs a worker and
// its message may be lost.
func (e *Entry) Requeue(at, now time.Time) {
	if e.DueAt.IsZero() && (e.NeedsDeadLetter || e.State == Pending && !e.inCall(now) && !e.AwaitsFile && !e.InFile()) {
		e.wait(at, now)
	}
}
