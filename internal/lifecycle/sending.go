package lifecycle

import (
	"fmt"
	"time"

	"github.com/remessa/remessa/splitter"
)

// A Pick says which of the payments that are due to wake first.
type Pick int

// The picks.
const (
	PickDue Pick = iota // those not parked, longest due first
	PickLongestParked
	PickLastParked
)

// Wake hands a due payment to the queue.
func (e *Entry) Wake(now time.Time) {
	if e.State == Scheduled {
		e.State = Pending
	}
	e.DueAt, e.Parked, e.UpdatedAt = time.Time{}, false, now
}

// Wait leaves a payment to the scheduler until a time.
func (e *Entry) Wait(until, now time.Time) {
	e.DueAt, e.Parked, e.UpdatedAt = until, false, now
}

// Park leaves a due payment to the scheduler until sending resumes.
func (e *Entry) Park(now time.Time) {
	e.State, e.DueAt, e.Parked, e.UpdatedAt = Pending, now, true, now
}

// Postpone schedules an unsent payment for when the rail opens.
func (e *Entry) Postpone(until time.Time, cause Cause) {
	e.State, e.Reason, e.DueAt, e.Parked = Scheduled, cause.Reason, until, false
	e.record(VerbPostpone, cause)
}

// InCall reports whether some worker may be talking to the rail about it.
func (s *Status) InCall(now time.Time) bool { return s.Calling && now.Before(s.Deadline) }

// BeginCall marks the payment sent. From here on it cannot be cancelled,
// changed or released.
func (e *Entry) BeginCall(now, deadline time.Time) {
	if !e.Sent() {
		e.SentAt, e.Reason = now, ""
	}
	e.State, e.DueAt, e.Parked, e.UpdatedAt = Pending, time.Time{}, false, now
	e.Calls++
	e.Calling, e.Deadline = true, deadline
}

// Unsend takes the mark back. Only the worker that made the attempt's first
// call may do so, and only if it knows that no order left.
func (e *Entry) Unsend() { e.SentAt, e.Deadline = time.Time{}, time.Time{} }

func (e *Entry) finish(state State, code splitter.Code, reason string, now time.Time) {
	e.State, e.Code, e.Reason, e.UpdatedAt = state, code, reason, now
	e.Holds, e.DueAt = 0, time.Time{}
	e.Parked, e.Calling, e.OwesLetter, e.Retryable = false, false, false, false
}

// Settle records that the money has moved. The rail's word outranks what the
// books said before, short of a return.
func (e *Entry) Settle(railID string, paidAt, now time.Time) {
	if e.State == Settled && railID != "" {
		e.RailID = railID // A finding may have had another id, or none.
	}
	if e.State == Settled || e.State == Returned {
		return
	}
	was := e.State
	e.finish(Settled, CodePaid, "", now)
	e.RailID, e.SettledAt = railID, paidAt
	if !was.Open() {
		e.Reason = "the rail paid it, although it was " + string(was)
		e.record(VerbFindPaid, Cause{At: now, Actor: ActorRail, Reason: e.Reason})
	}
}

// Refuse ends a payment unpaid. Its message is due for the dead-letter queue.
func (e *Entry) Refuse(code splitter.Code, cause Cause) {
	e.refuse(code, cause)
	e.Retryable = cause.Actor == ActorRail
	e.record(VerbRefuse, cause)
}

func (e *Entry) refuse(code splitter.Code, cause Cause) {
	e.finish(Refused, refusalCode(code), cause.Reason, cause.At)
	e.OwesLetter = true
}

// Return records that the money came back. Nothing sends it again.
func (e *Entry) Return(railID string, cause Cause) {
	if e.State == Returned {
		return
	}
	e.finish(Returned, CodeReturned, cause.Reason, cause.At)
	e.RailID = railID
	if e.SettledAt.IsZero() {
		e.SettledAt = cause.At
	}
	e.record(VerbReturn, cause)
}

// Hold leaves an open payment to a person.
func (e *Entry) Hold(why Holds, cause Cause) {
	e.State, e.DueAt, e.Parked = Held, time.Time{}, false
	e.Holds |= why
	if why&(HoldPaused|HoldBlocked) == 0 {
		e.Reason = cause.Reason
	}
	e.record(VerbHold, cause)
}

// StartOver begins a new attempt after the rail has failed this one for a
// fault that is not the payment's, such as our lack of funds.
func (e *Entry) StartOver(cause Cause) {
	e.newAttempt()
	e.Holds, e.Reason = 0, cause.Reason
	e.Park(cause.At)
	e.record(VerbRetry, cause)
}

// Sending is the line of history for this attempt's first call.
func (s *Status) Sending() Event {
	return Event{Verb: VerbSend, Cause: Cause{At: s.SentAt, Actor: ActorSystem, Reason: fmt.Sprint("attempt ", s.Attempt)}}
}

func (e *Entry) newAttempt() {
	if e.Sent() {
		e.Events = append(e.Events, e.Sending()) // It could no longer be derived.
	}
	e.Attempt++
	e.Unsend()
	e.RailID, e.Reason = "", ""
	e.Calling, e.Retryable, e.OwesLetter = false, false, false
}
