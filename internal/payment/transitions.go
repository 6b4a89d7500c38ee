package payment

import (
	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// The transitions in this file are those that a person, or the payer's file, asks
// for. Each changes nothing when it returns a [StateError], and nothing when
// what it asks for is already so.

// A StateError says why a payment's state does not allow a transition.
type StateError string

func (e StateError) Error() string { return string(e) }

// Message implements [message.Carrier].
func (e StateError) Message() message.Message { return message.Term(e) }

// StateErrorf returns an error that wraps a [StateError], for a sentence that has values in it.
func StateErrorf(format string, values ...any) error {
	why := message.New(format, values...)
	return why.Wrap(StateError(why.String()))
}

const errSent = StateError("too late: the payment has been sent, and only the rail's response or a finding resolves it")

func (e *Entry) requireUnsent() error {
	switch {
	case e.IsInstruction:
		return StateError("this is an instruction, not a payment")
	case !e.State.Open():
		return StateErrorf("too late: the payment is %s", message.Term(e.State))
	case e.InFile():
		return ErrInFile
	case e.Sent():
		return errSent
	}
	return nil
}

// cancel ends a payment that has not been sent, or a copy that was left unpaid.
func (e *Entry) cancel(cause Cause) error {
	if e.State == Cancelled {
		return nil
	}
	if err := e.requireUnsent(); err != nil && e.Attention != UnpaidCopy {
		return err
	}
	if e.Holds&HoldRepeat != 0 {
		e.Link(LinkRepeat, e.Original(), Decided)
	}
	e.finish(Cancelled, CodeCancelled, cause.Reason, cause.At)
	e.record(VerbCancel, cause)
	return nil
}

// HoldUnsent holds a payment that has not been sent.
func (e *Entry) HoldUnsent(why Holds, cause Cause) error {
	if err := e.requireUnsent(); err != nil || e.Holds&why != 0 {
		return err
	}
	e.hold(why, cause)
	return nil
}

// mayLift reports whether there is anything to do, or why it cannot be done.
func (e *Entry) mayLift(lift Holds) (bool, error) {
	if e.Holds == 0 && e.Waived&lift != 0 {
		return false, nil
	}
	// After a restore, a sent payment is held too. Releasing it is safe, since the rail is
	// only asked about it again.
	if err := e.requireUnsent(); err != nil && (e.Holds == 0 || e.Holds&HoldUnknown != 0) {
		return false, err
	}
	switch {
	case e.Holds == 0:
		return false, StateError("the payment is not held")
	case e.Holds&lift == 0:
		return false, StateErrorf("the payment is held for another reason: %s", e.Explanation())
	}
	return true, nil
}

// lift takes some holds off a payment, and lets it proceed if no other remains.
func (r *Rules) lift(e *Entry, lift Holds, verb Verb, cause Cause) {
	faulty := e.Holds&lift&HoldReread != 0 && e.Code != ""
	e.Waived |= e.Holds & lift
	e.Holds &^= lift
	switch {
	case faulty:
		e.record(verb, cause)
		e.refuse(e.Code, VerbRefuse, bySystem(cause.At, e.Reason))
		e.DueAt = cause.At
		e.UnlinkOriginal()
		return
	case e.HasRetryableRefusal() && e.Holds == 0:
		e.confirmRefusal()
	case e.HasRetryableRefusal():
	default:
		if e.Holds&^selfExplained == 0 {
			e.Reason = reason.Reason{}
		}
		e.CarryOver(cause.At)
		r.reopen(e, cause.At)
	}
	e.record(verb, cause)
}

// reschedule changes the date of a payment that has not been sent.
func (r *Rules) reschedule(e *Entry, date splitter.Date, cause Cause) error {
	if err := e.requireUnsent(); err != nil || e.Date == date {
		return err
	}
	broughtForward := date < e.Date
	if err := e.redate(date); err != nil {
		return err
	}
	e.Holds &^= HoldOverdue | HoldFarDate
	if isOverAYearAhead(date, calendar.DateOf(cause.At)) {
		e.Holds |= HoldFarDate
	}
	if e.Holds&^selfExplained == 0 {
		e.Reason = reason.Reason{}
	}
	// What was approved was this amount on that day.
	if broughtForward && e.NeedsApproval() {
		e.Holds |= HoldApproval
	}
	r.reopen(e, cause.At)
	e.record(VerbReschedule, cause)
	return nil
}

func (e *Entry) redate(date splitter.Date) error {
	details, err := e.Details()
	if err != nil {
		return err
	}
	details.Payment.Date = date
	body, err := json.Marshal(&details)
	if err != nil {
		return err
	}
	if former := calendar.DayOf(e.Date); date != e.Date && former != e.Fingerprint.Ordered {
		e.AddFormerDate(former)
	}
	e.Date, e.Body, e.decoded = date, string(body), nil
	return nil
}

// acknowledge records that a person has dealt with what needed their attention.
func (e *Entry) acknowledge(cause Cause) {
	if e.Attention != "" {
		e.Attention = ""
		e.record(VerbAcknowledge, cause)
	}
}
