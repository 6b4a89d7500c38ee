package payment

import (
	"slices"
	"time"
)

// An Attempt is one try at paying, under its own idempotency key.
//
// The current attempt is in the fields of [Status], so a payment that settles at its first attempt
// stores no Attempt. One is added when an attempt gives way to another, when a person records
// its outcome, and for each further payout. A rail that pays twice under one key gives two with the same number.
type Attempt struct {
	Number int
	// SentTo and SentAt are empty if the journal did not see the attempt go, as after a restore.
	SentTo  RailName
	SentAt  time.Time
	RailID  string
	Outcome Outcome
	// ByFinding means that a person recorded the outcome, and the rail has not confirmed it.
	ByFinding bool
	// Main marks the payout that the payment's own RailID and its retorno report.
	// If no attempt of a paid payment has the mark, that payout is the current attempt's.
	Main bool
}

// An Outcome is what became of an attempt. The values are stored.
type Outcome string

// The outcomes.
const (
	// OutcomeUnknown is for an attempt that was still under way when an earlier one turned out to be paid.
	OutcomeUnknown  Outcome = "unknown"
	OutcomeFailed   Outcome = "failed"
	OutcomePaid     Outcome = "paid"
	OutcomeReturned Outcome = "returned"
)

func (a Attempt) paidOut() bool { return a.Outcome == OutcomePaid || a.Outcome == OutcomeReturned }

func (a Attempt) payout() Payout {
	return Payout{Attempt: a.Number, RailID: a.RailID, Returned: a.Outcome == OutcomeReturned}
}

// AsAttempt returns the attempt that made the payout, as far as the payout tells.
func (p Payout) AsAttempt() Attempt {
	a := Attempt{Number: p.Attempt, RailID: p.RailID, Outcome: OutcomePaid}
	if p.Returned {
		a.Outcome = OutcomeReturned
	}
	return a
}

// PaidAttempt returns the number of the attempt whose payout the payment reports, or zero if none has paid.
func (s *Status) PaidAttempt() int {
	switch i := s.indexOfMain(); {
	case i >= 0:
		return s.Attempts[i].Number
	case s.State == Settled || s.State == Returned:
		return s.Attempt
	}
	return 0
}

// OtherPayouts lists the further times that the rail paid the payment.
func (s *Status) OtherPayouts() (payouts []Payout) {
	for _, a := range s.Attempts {
		if a.paidOut() && !a.Main {
			payouts = append(payouts, a.payout())
		}
	}
	return payouts
}

// ByFinding reports whether a person recorded the current attempt's outcome, and the rail has not confirmed it.
func (s *Status) ByFinding() bool { return s.indexOfFinding() >= 0 }

func (s *Status) indexOfFinding() int {
	return slices.IndexFunc(s.Attempts, func(a Attempt) bool { return a.ByFinding && a.Number == s.Attempt })
}

func (s *Status) indexOfMain() int {
	return slices.IndexFunc(s.Attempts, func(a Attempt) bool { return a.Main })
}

func (s *Status) indexOfPayout(p Payout) int {
	return slices.IndexFunc(s.Attempts, func(a Attempt) bool { return a.paidOut() && a.payout() == p })
}

func (s *Status) indexOfUnpaid(number int) int {
	return slices.IndexFunc(s.Attempts, func(a Attempt) bool { return a.Number == number && !a.paidOut() })
}

func (s *Status) indexOfAttempt(number int) int {
	return slices.IndexFunc(s.Attempts, func(a Attempt) bool { return a.Number == number })
}

// putAttempt replaces the attempt at an index, or with an index of -1 adds one.
func (s *Status) putAttempt(i int, a Attempt) {
	if i < 0 {
		s.Attempts = append(slices.Clip(s.Attempts), a)
		return
	}
	s.Attempts = slices.Clone(s.Attempts)
	s.Attempts[i] = a
}

func (s *Status) currentAttempt(outcome Outcome) Attempt {
	return Attempt{Number: s.Attempt, SentTo: s.SentTo, SentAt: s.SentAt, RailID: s.RailID, Outcome: outcome}
}

// keepCurrentAttempt adds the current attempt to Attempts, if it was sent and is not there yet.
func (s *Status) keepCurrentAttempt(outcome Outcome) {
	if s.Sent() && s.indexOfAttempt(s.Attempt) < 0 {
		s.putAttempt(-1, s.currentAttempt(outcome))
	}
}

// MarkByFinding records that the payment is settled or refused on a person's word.
func (s *Status) MarkByFinding() {
	a, i := s.currentAttempt(OutcomeFailed), -1
	if s.State == Settled {
		a.Outcome, a.Main, i = OutcomePaid, true, s.indexOfMain()
	}
	a.ByFinding = true
	s.putAttempt(i, a)
}

// forgetFinding undoes [Status.MarkByFinding]. The finding stays in the payment's events.
func (s *Status) forgetFinding() {
	if i := s.indexOfFinding(); i >= 0 {
		s.Attempts = slices.Concat(s.Attempts[:i], s.Attempts[i+1:])
	}
}

// putPayout writes a payout over the attempt at an index. With an index of -1 the payout is
// a new one, and corrects the attempt of its number if that was not known to have paid.
func (s *Status) putPayout(i int, p Payout, main bool) {
	a := p.AsAttempt()
	a.Main = main
	if known := s.indexOfAttempt(p.Attempt); known >= 0 {
		a.SentTo, a.SentAt = s.Attempts[known].SentTo, s.Attempts[known].SentAt
	} else if p.Attempt == s.Attempt {
		a.SentTo, a.SentAt = s.SentTo, s.SentAt
	}
	if i < 0 {
		i = s.indexOfUnpaid(p.Attempt)
	}
	s.putAttempt(i, a)
}

// setMainPayout makes p, which the rail has reported, the payout that the payment reports.
func (s *Status) setMainPayout(p Payout) {
	s.forgetFinding()
	i := s.indexOfMain()
	if i < 0 {
		i = s.indexOfPayout(p)
	}
	if i >= 0 || p.Attempt != s.Attempt || s.indexOfUnpaid(p.Attempt) >= 0 {
		s.putPayout(i, p, true)
	}
	if p.Attempt != s.Attempt || s.RailID != "" && s.RailID != p.RailID {
		s.EndToEndID = "" // It was another payout's.
	}
	s.RailID = p.RailID
}

// addOtherPayout adds a payout beside the main one.
func (s *Status) addOtherPayout(p Payout) { s.putPayout(-1, p, false) }

// demoteMainPayout keeps the main payout, which p describes, as one of the others.
func (s *Status) demoteMainPayout(p Payout) { s.putPayout(s.indexOfMain(), p, false) }

// markPayoutReturned records that one of the other payouts came back.
func (s *Status) markPayoutReturned(p Payout) {
	s.putPayout(s.indexOfPayout(p), Payout{Attempt: p.Attempt, RailID: p.RailID, Returned: true}, false)
}
