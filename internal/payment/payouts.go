package payment

import (
	"cmp"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
)

// A Payout is one time that the rail paid a payment.
type Payout struct {
	Attempt  int    `json:"attempt"`
	RailID   string `json:"railId,omitzero"`
	Returned bool   `json:"returned,omitzero"`
}

// Message names the payout in a reason.
func (p Payout) Message() message.Message {
	if p.RailID == "" {
		return message.New("attempt %d", p.Attempt)
	}
	return message.New("attempt %d (%s)", p.Attempt, p.RailID)
}

// sameAs reports whether the two are the same payout. It compares the rail's ids where
// both have one, and else the attempts.
func (p Payout) sameAs(other Payout) bool {
	if p.RailID != "" && other.RailID != "" {
		return p.RailID == other.RailID
	}
	return p.Attempt == other.Attempt
}

func (e *Entry) payout() Payout {
	return Payout{Attempt: e.PaidAttempt(), RailID: e.RailID, Returned: e.State == Returned}
}

// IsMainPayout reports whether p is the payout in the payment's own fields, as opposed to
// one of OtherPayouts. The id in a finding is whatever a person typed, and proves nothing.
func (e *Entry) IsMainPayout(p Payout) bool {
	return e.PaidAttempt() != 0 && (e.payout().sameAs(p) || e.ByFinding() && p.Attempt == e.PaidAttempt())
}

func (e *Entry) isPaidBy(railID string) bool {
	return e.State == Settled && (railID == e.RailID ||
		slices.ContainsFunc(e.OtherPayouts(), func(p Payout) bool { return p.RailID == railID }))
}

func (e *Entry) settle(p Payout, paidAt, now time.Time) {
	e.finish(Settled, CodePaid, reason.Reason{}, now)
	e.setMainPayout(p)
	e.SettledAt = paidAt
}

// recordPayout records that money has moved. That overrides whatever the journal said before.
func (e *Entry) recordPayout(r *Response, now time.Time) {
	p, others := Payout{Attempt: r.Attempt, RailID: r.RailID}, e.OtherPayouts()
	switch {
	case e.IsMainPayout(p):
		confirmed := e.payout()
		confirmed.RailID = cmp.Or(p.RailID, e.RailID)
		e.setMainPayout(confirmed)
	case slices.ContainsFunc(others, p.sameAs):
	case e.State == Settled:
		e.addOtherPayout(p)
		e.flagForAttention(PaidTwice, VerbPayAgain, byRail(now, reason.PaidTwice.With(e.payout(), p)))
	default:
		e.recordFirstPayout(p, cmp.Or(r.At, now), now)
	}
	if e.IsMainPayout(p) {
		e.EndToEndID = cmp.Or(r.EndToEndID, e.EndToEndID)
	}
	// The rail repeats its updates. The reason has the amount and outlasts an acknowledgement, so each refund is flagged once.
	if r.PartlyRefunded && e.State == Settled && e.IsMainPayout(p) && !e.Reason.SameAs(r.Reason) {
		e.flagForAttention(cmp.Or(e.Attention, PartlyRefunded), VerbRefundPart, byRail(now, r.Reason))
	}
}

func (e *Entry) recordFirstPayout(p Payout, paidAt, now time.Time) {
	was := e.Status
	if e.State == Returned {
		e.demoteMainPayout(e.payout())
	}
	if p.Attempt > e.Attempt { // A retry that is missing from a restored journal.
		e.beginAttempt(p.Attempt)
	}
	if p.Attempt == e.Attempt {
		p.RailID, e.SentAt = cmp.Or(p.RailID, e.RailID), cmp.Or(e.SentAt, paidAt)
	} else {
		e.setAsideCurrentAttempt()
	}
	e.settle(p, paidAt, now)
	switch {
	case p.Attempt < was.Attempt && was.State.Open() && was.Sent() && !was.HasRetryableRefusal():
		e.flagForAttention(PaidTwice, VerbFindPaid, byRail(now, reason.MaybePaidTwice.With(p, was.Attempt)))
	// A restore may have put a refused payment on hold, but the payer was still told that it was refused.
	case (was.State == Refused || was.HasRetryableRefusal()) && p.Attempt <= was.Attempt && !was.InDoubt:
		e.flagForAttention(PaidAfterAll, VerbFindPaid, byRail(now, reason.PaidAfterRefusal.With()))
	case !was.State.Open() && p.Attempt <= was.Attempt && !was.InDoubt:
		e.flagForAttention(PaidAfterAll, VerbFindPaid, byRail(now, reason.PaidAfterAll.With(message.Term(was.State))))
	// It was held because the payer had sent it again, and nobody has chosen to pay both.
	case was.Holds&HoldRepeat != 0 && !was.InDoubt:
		e.flagForAttention(PaidAfterAll, VerbFindPaid, byRail(now, reason.PaidWhileHeld.With(p)))
	}
}

// setAsideCurrentAttempt keeps the current attempt, since an earlier attempt's payout is about to take its fields.
func (e *Entry) setAsideCurrentAttempt() {
	e.forgetFinding()
	if e.HasRetryableRefusal() {
		e.keepCurrentAttempt(OutcomeFailed)
	} else {
		e.keepCurrentAttempt(OutcomeUnknown)
	}
}

func (e *Entry) flagForAttention(attention Attention, verb Verb, cause Cause) {
	e.Attention, e.Reason = attention, cause.Reason
	e.record(verb, cause)
}

// recordReturn records that a payout was returned. The payment is returned only if every
// other payout was returned too, and nothing sends it again.
func (e *Entry) recordReturn(r *Response, now time.Time) {
	p, others := Payout{Attempt: r.Attempt, RailID: r.RailID, Returned: true}, e.OtherPayouts()
	notReturned := func(p Payout) bool { return !p.Returned }
	known := slices.IndexFunc(others, p.sameAs)
	// The return of an earlier attempt says nothing of the attempt that is under way.
	own := e.IsMainPayout(p) || e.PaidAttempt() == 0 && p.Attempt >= e.Attempt
	// A finding after a restore cannot know which of the retries since the backup paid.
	own = own || e.ByFinding() && p.Attempt > e.Attempt && known < 0
	next := slices.IndexFunc(others, notReturned)
	switch {
	case own && e.State == Returned, known >= 0 && others[known].Returned:
		return
	case own && next < 0:
		e.forgetFinding()
		if p.Attempt > e.Attempt {
			e.beginAttempt(p.Attempt)
		}
		e.finish(Returned, CodeReturned, r.Reason, now)
		e.SentAt, e.SettledAt, p.RailID = cmp.Or(e.SentAt, now), cmp.Or(e.SettledAt, now), cmp.Or(p.RailID, e.RailID)
		e.setMainPayout(p)
		e.record(VerbReturn, byRail(now, r.Reason))
		return
	case own:
		p.RailID = cmp.Or(p.RailID, e.RailID)
		e.forgetFinding()
		e.demoteMainPayout(p)
		e.setMainPayout(others[next])
	case known >= 0:
		e.markPayoutReturned(others[known])
	default:
		e.addOtherPayout(p)
	}
	if e.Attention == PaidTwice && !slices.ContainsFunc(e.OtherPayouts(), notReturned) && (own || known >= 0) {
		e.Attention, e.Reason = "", reason.Reason{}
	}
	e.record(VerbReturnCopy, byRail(now, reason.PayoutReturned.With(p, message.Term(e.State))))
}
