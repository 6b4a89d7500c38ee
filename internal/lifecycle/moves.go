package lifecycle

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/calendar"
	"github.com/remessa/remessa/splitter"
)

// The moves in this file are those that a person, or the payer's file, asks
// for. Each changes nothing when it returns an error, and nothing when what it
// asks for is already so.

// A MoveError says why a payment's state does not allow a move.
type MoveError string

func (e MoveError) Error() string { return string(e) }

const errSent = MoveError("too late: the payment has been sent, and only the rail's answer or a finding resolves it")

func (e *Entry) requireUnsent() error {
	switch {
	case e.IsInstruction:
		return MoveError("this is an instruction, not a payment")
	case !e.State.Open():
		return MoveError("too late: the payment is " + e.State)
	case e.Sent():
		return errSent
	}
	return nil
}

// Cancel ends a payment that has not been sent.
func (e *Entry) Cancel(cause Cause) error {
	if e.State == Cancelled {
		return nil
	}
	if err := e.requireUnsent(); err != nil {
		return err
	}
	e.finish(Cancelled, CodeCancelled, cause.Reason, cause.At)
	e.record(VerbCancel, cause)
	return nil
}

// Block holds a payment that has not been sent.
func (e *Entry) Block(why Holds, cause Cause) error {
	if err := e.requireUnsent(); err != nil || e.Holds&why != 0 {
		return err
	}
	e.Hold(why, cause)
	return nil
}

// Release lifts some of the holds on a payment that has not been sent.
func (r *Rules) Release(e *Entry, lift Holds, cause Cause) error {
	if e.Holds == 0 && e.Waived&lift != 0 {
		return nil
	}
	if err := e.requireUnsent(); err != nil {
		return err
	}
	switch {
	case e.Holds == 0:
		return MoveError("the payment is not held")
	case e.Holds&lift == 0:
		return MoveError("the payment is held for another reason: " + e.Explanation())
	}
	e.Waived |= e.Holds & lift
	e.Holds &^= lift
	if e.Holds&^(HoldApproval|HoldPaused|HoldBlocked) == 0 {
		e.Reason = ""
	}
	r.reopen(e, cause.At)
	e.record(VerbRelease, cause)
	return nil
}

// Reschedule changes the date of a payment that has not been sent.
func (r *Rules) Reschedule(e *Entry, date splitter.Date, cause Cause) error {
	if err := e.requireUnsent(); err != nil || e.Date == date {
		return err
	}
	if err := e.redate(date); err != nil {
		return err
	}
	if e.Holds &^= HoldOverdue; e.Holds == 0 {
		e.Reason = ""
	}
	r.reopen(e, cause.At)
	e.record(VerbReschedule, cause)
	return nil
}

func (e *Entry) redate(date splitter.Date) error {
	order, err := e.Order()
	if err != nil {
		return err
	}
	order.Payment.Date = date
	body, err := json.Marshal(&order)
	if err != nil {
		return err
	}
	e.Date, e.Print, e.Body = date, printOf(&order), string(body)
	return nil
}

// A Finding is what a person learned, at the bank, about a payment that was sent.
type Finding struct {
	Paid   bool
	RailID string
	// PaidOn is the day on which it was paid. If empty, the day it was sent.
	PaidOn splitter.Date
}

// Resolve records a finding, once no call for the payment can be under way.
func (e *Entry) Resolve(f Finding, cause Cause) error {
	switch {
	case e.Sent() && (f.Paid && e.State == Settled || !f.Paid && e.State == Refused):
		return nil
	case !e.State.Open():
		return MoveError("the payment is already " + e.State)
	case !e.Sent():
		return MoveError("the payment has not been sent: cancel or release it instead")
	case cause.At.Before(e.Deadline):
		return MoveError(fmt.Sprintf("the last call to the rail may still take effect for %s; pause sending, or try again then",
			e.Deadline.Sub(cause.At).Round(time.Second)))
	case f.PaidOn != "" && f.PaidOn < calendar.DateOf(e.SentAt):
		return MoveError(fmt.Sprintf("it cannot have been paid on %s: it was sent on %s", f.PaidOn, calendar.DateOf(e.SentAt)))
	case !f.Paid:
		e.refuse(CodeNotCompleted, cause)
		e.Retryable, e.DueAt = true, cause.At
		e.record(VerbFindUnpaid, cause)
		return nil
	}
	paidAt := e.SentAt
	if f.PaidOn != "" && f.PaidOn != calendar.DateOf(paidAt) {
		paidAt = calendar.TimeOfDay{Hour: 12}.On(f.PaidOn)
	}
	if f.RailID == "" {
		f.RailID = e.RailID
	}
	e.Settle(f.RailID, paidAt, cause.At)
	e.record(VerbFindPaid, cause)
	return nil
}

// Recheck has the rail asked now about a payment whose outcome is unknown.
func (e *Entry) Recheck(cause Cause) error {
	if e.State != Pending || !e.Sent() {
		return MoveError("only a pending payment that was sent can be asked about")
	}
	if e.DueAt.After(cause.At) {
		e.DueAt = cause.At
		e.record(VerbRecheck, cause)
	}
	return nil
}

// Retry orders a new attempt at a payment that the rail refused, unless the
// payer has sent it again in the meantime.
func (r *Rules) Retry(e *Entry, twins TwinFinder, cause Cause) error {
	switch {
	case e.Attempt > 1 && (e.State.Open() || e.State == Settled):
		return nil
	case e.State != Refused:
		return MoveError("the payment is " + e.State + ", not refused")
	case !e.Retryable:
		return MoveError("the payment was refused for its own fields; mend them and send it in a new batch")
	case e.Body == "":
		return MoveError("the payment is past the retention period")
	}
	today := calendar.DayNumber(calendar.DateOf(cause.At))
	others, err := twins(e, today)
	if err != nil {
		return err
	}
	repeat, found := r.repeatOfRetry(e, others, today)
	if found && repeat.Rule == SameReferenceAndDate {
		return MoveError("the payer has sent it again: " + repeat.String())
	}
	// It is paid today, so today is the date by which a later batch may repeat it.
	if err := e.redate(max(e.Date, calendar.DateOf(cause.At))); err != nil {
		return err
	}
	e.newAttempt()
	r.reopen(e, cause.At)
	e.record(VerbRetry, cause)
	if found {
		e.Hold(HoldRepeat, Cause{At: cause.At, Actor: ActorSystem, Reason: repeat.String()})
	}
	return nil
}
