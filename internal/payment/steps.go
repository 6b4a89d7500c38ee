package payment

import (
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

// The steps in this file are what the transitions are made of. They check nothing.

// reopen makes a payment pending or scheduled again, or held if any hold remains.
func (r *Rules) reopen(e *Entry, now time.Time) {
	if e.Holds&HoldReread == 0 {
		e.Code = ""
	}
	e.Parked, e.AwaitsFile, e.Attention = false, false, ""
	switch {
	case e.Holds != 0:
		e.State, e.DueAt = Held, time.Time{}
	case e.Date > calendar.DateOf(now) && !e.Sent():
		e.State, e.DueAt = Scheduled, r.SendFrom.On(e.Date)
	default:
		e.State, e.DueAt = Pending, now
	}
}

// wait has the scheduler publish a payment again at the given time.
func (e *Entry) wait(until, now time.Time) {
	e.DueAt, e.Parked, e.UpdatedAt = until, false, now
}

// park has the scheduler publish a due payment again when sending resumes.
func (e *Entry) park(now time.Time) {
	e.State, e.DueAt, e.Parked, e.UpdatedAt = Pending, now, true, now
}

// hold stops a payment until a person decides on it.
func (e *Entry) hold(why Holds, cause Cause) {
	e.State, e.DueAt, e.Parked, e.AwaitsFile, e.Failing = Held, time.Time{}, false, false, false
	e.Holds |= why
	if why&^selfExplained != 0 {
		e.Reason = cause.Reason
	}
	verb := VerbHold
	if why == HoldPaused {
		verb = VerbPause
	}
	e.record(verb, cause)
}

func (e *Entry) finish(state State, code splitter.Code, why reason.Reason, now time.Time) {
	e.State, e.Code, e.Reason, e.UpdatedAt = state, code, why, now
	e.Holds, e.Attention, e.DueAt, e.Unseen = 0, "", time.Time{}, state.failed()
	e.Parked, e.AwaitsFile, e.Calling, e.Failing, e.NeedsDeadLetter = false, false, false, false, false
	e.AttemptFailed, e.OriginalUnpaid, e.NoCallsUntil = false, false, time.Time{}
	e.forgetFinding()
}

// refuse ends a payment unpaid. Its message is due for the dead-letter queue.
func (e *Entry) refuse(code splitter.Code, verb Verb, cause Cause) {
	e.finish(Refused, RefusalCode(code), cause.Reason, cause.At)
	e.NeedsDeadLetter = true
	e.record(verb, cause)
}

// markUnsent clears the sent mark of a payment that the rail certainly does not have.
func (e *Entry) markUnsent() {
	e.SentAt, e.Deadline, e.Calling, e.Failing = time.Time{}, time.Time{}, false, false
	e.SentTo, e.NoCallsUntil, e.BankOrder = "", time.Time{}, BankOrder{}
	e.forgetFinding()
}

// beginAttempt ends the current attempt, and starts one with a new idempotency key.
func (e *Entry) beginAttempt(attempt int) {
	if e.Sent() {
		e.Events = append(e.Events, e.sentEvent()) // Stored now, since it is derived from SentAt, which is cleared.
		e.AddFormerDate(calendar.DayAt(e.SentAt))
		e.keepCurrentAttempt(OutcomeFailed)
	}
	e.Attempt, e.Waived = attempt, e.Waived&^HoldUnverified
	e.markUnsent()
	e.RailID, e.EndToEndID, e.Reason = "", "", reason.Reason{}
	e.AttemptFailed, e.OriginalUnpaid, e.NeedsDeadLetter = false, false, false
}
