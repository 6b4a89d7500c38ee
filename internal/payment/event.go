package payment

import (
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A Cause is who caused a transition, when and why.
type Cause struct {
	At     time.Time
	Actor  string
	Reason reason.Reason
}

// The actors that are not people.
const (
	ActorSystem  = "remessa"
	ActorRail    = "rail"
	ActorPayer   = "payer"
	ActorRestore = account.PausedByRestore
	// ActorInbox is the submitter of every batch that came as a file.
	ActorInbox = "inbox"
)

func bySystem(now time.Time, why reason.Reason) Cause {
	return Cause{At: now, Actor: ActorSystem, Reason: why}
}

func byRail(now time.Time, why reason.Reason) Cause {
	return Cause{At: now, Actor: ActorRail, Reason: why}
}

// A Verb names a kind of event.
type Verb string

// The verbs. The first three are the normal course of a payment. Their events are derived
// from its fields and not stored with it.
const (
	VerbAccept      Verb = "accepted"
	VerbSend        Verb = "sent"
	VerbSettle      Verb = "settled"
	VerbRefuse      Verb = "refused"
	VerbReturn      Verb = "returned"
	VerbPostpone    Verb = "postponed"
	VerbHold        Verb = "held"
	VerbRelease     Verb = "released"
	VerbCancel      Verb = "cancelled"
	VerbReschedule  Verb = "rescheduled"
	VerbRetry       Verb = "retried"
	VerbApply       Verb = "applied"
	VerbFindPaid    Verb = "found paid"
	VerbFindUnpaid  Verb = "found not paid"
	VerbRecheck     Verb = "rechecked"
	VerbAnswer      Verb = "answered"
	VerbNotAsk      Verb = "not asked"
	VerbApprove     Verb = "approved"
	VerbSign        Verb = "signed"
	VerbDecline     Verb = "declined"
	VerbPause       Verb = "paused"
	VerbResume      Verb = "resumed"
	VerbReplace     Verb = "replaced"
	VerbPayAgain    Verb = "paid again"
	VerbReturnCopy  Verb = "copy returned"
	VerbRefundPart  Verb = "partly refunded"
	VerbAcknowledge Verb = "acknowledged"
	VerbMakeGood    Verb = "made good"
	VerbSee         Verb = "marked as seen"

	VerbPauseAccount  Verb = "paused an account"
	VerbResumeAccount Verb = "resumed an account"

	VerbDisableCustomer Verb = "disabled a customer"
	VerbPauseCustomer   Verb = "paused a customer"
	VerbResumeCustomer  Verb = "resumed a customer"
	VerbSetAside        Verb = "set aside"
)

// An Event is a line of history. One about a whole batch has no PaymentID, and
// one about all sending has no BatchID either.
type Event struct {
	Cause
	Verb      Verb
	Code      splitter.Code
	BatchID   string
	PaymentID string
	Customer  splitter.CustomerName
	Payer     string
}

func (e *Entry) record(verb Verb, cause Cause) {
	e.UpdatedAt = cause.At
	e.Events = append(e.Events, Event{Cause: cause, Verb: verb, Code: e.OutcomeCode()})
}

// sentEvent returns the event for this attempt's first call.
func (s *Status) sentEvent() Event {
	return Event{Verb: VerbSend, Cause: bySystem(s.SentAt, reason.Attempt.With(s.Attempt))}
}

// History merges a payment's stored events with those of its normal course (accepted,
// sent, settled), which are derived from its fields to save writes.
func (e *Entry) History(b *Batch, stored []Event) []Event {
	place := message.New("number %d of batch %s", e.Sequence(), b.ID)
	if b.FileName != "" {
		place = message.New("%s, file %s", place, b.FileName)
	}
	if e.Line > 0 {
		place = message.New("%s, line %d", place, e.Line)
	}
	events := []Event{{Verb: VerbAccept, Cause: Cause{At: b.AcceptedAt, Actor: b.Submitter, Reason: reason.Accepted.With(place)}}}
	if e.State == Refused && !slices.ContainsFunc(stored, func(e Event) bool { return e.Verb != VerbSee && e.Verb != VerbMakeGood }) {
		events = append(events, Event{Verb: VerbRefuse, Code: e.Code, Cause: bySystem(b.AcceptedAt, e.Reason)})
	}
	if e.Sent() {
		events = append(events, e.sentEvent())
	}
	if !e.SettledAt.IsZero() && !slices.ContainsFunc(stored, func(e Event) bool { return e.Verb == VerbFindPaid }) {
		settledAt := e.SettledAt
		if settledAt.Before(e.SentAt) { // The rail's clock is behind ours.
			settledAt = e.SentAt
		}
		events = append(events, Event{Verb: VerbSettle, Cause: byRail(settledAt, reason.RailID.Saying(message.Verbatim(e.RailID)))})
	}
	events = append(events, stored...)
	slices.SortStableFunc(events, func(a, b Event) int { return a.At.Compare(b.At) })
	return events
}
