package pay

import (
	"cmp"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
)

// failuresPerPayer is the most that one payer adds to the streak that stops everyone.
const failuresPerPayer = failuresToHalt / 4

// limitedPayersToHalt is how many payers must meet a rate limit in a row for it to be everyone's.
const limitedPayersToHalt = 4

// streaks tells one payer's run of errors, which stops that payer, from a run
// that several payers share, which stops them all.
type streaks struct {
	all    failureStreak
	payers map[string]failureStreak
	// added is how many of the failures in all are each payer's.
	added map[string]int
	// limited are the payers that have met a rate limit since the rail last responded well.
	limited map[string]bool
}

// Fault says whether sending must stop after a response to a payer's call, and for whom.
func (s *streaks) Fault(payer string, call *payment.Call, r *payment.Response, now time.Time) account.Fault {
	if s.payers == nil {
		s.payers, s.added, s.limited = map[string]failureStreak{}, map[string]int{}, map[string]bool{}
	}
	own := s.payers[payer]
	fault := own.Fault(call, r, now)
	s.payers[payer] = own
	if r.RateLimited {
		s.limited[payer] = true
		fault.OnePayer = len(s.limited) < limitedPayersToHalt
	} else if r.RailWorks() {
		clear(s.limited)
	}
	if !fault.Cause.IsZero() && !fault.Inferred {
		return fault
	}
	fault.OnePayer = fault.Inferred
	failed := !r.RailWorks()
	if failed && (call.FailedBefore || s.added[payer] == failuresPerPayer) {
		return fault
	}
	s.added[payer]++
	shared := s.all.Fault(call, r, now)
	if s.all.failed == 0 {
		clear(s.added)
	}
	if !shared.Cause.IsZero() {
		return shared
	}
	return fault
}

const (
	// failuresToHalt is how many payments must fail in a row for the fault to be
	// the rail's rather than theirs.
	failuresToHalt = 20
	// relatedHaltWindow is the time after a halt during which the next halt needs twice as
	// many failures, so that a long run of bad payments stops the others only a few times.
	relatedHaltWindow = time.Minute
)

// A failureStreak counts the payments that have failed since the rail last responded well.
type failureStreak struct {
	failed, limit int
	haltedAt      time.Time
}

// Fault says whether sending must stop after a response.
func (s *failureStreak) Fault(call *payment.Call, r *payment.Response, now time.Time) account.Fault {
	switch {
	case r.Status == payment.RailUnfunded:
		return account.Fault{Cause: reason.NoFunds.With(), OnePayer: true}
	case r.PausesSending:
		return account.Fault{Cause: r.CallError}
	case r.PausesPayer:
		return account.Fault{Cause: cmp.Or(r.CallError, reason.NoFunds.With()), OnePayer: true}
	case r.RailWorks():
		s.failed = 0
		return account.Fault{}
	case call.FailedBefore: // It says nothing new about the rail.
		return account.Fault{}
	}
	if now.Sub(s.haltedAt) > relatedHaltWindow {
		s.limit = failuresToHalt
	}
	limit := s.limit
	if r.HeldWithError() { // Halt sooner, since these payments are held if sending goes on.
		limit /= 2
	}
	s.failed++
	if s.failed < limit {
		return account.Fault{}
	}
	fault := account.Fault{Cause: reason.FailedInARow.With(s.failed, r.CallError), Inferred: true}
	s.failed, s.limit, s.haltedAt = 0, 2*s.limit, now
	return fault
}
