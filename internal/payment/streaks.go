package payment

import "time"

// failuresPerPayer is the most that one payer adds to the streak that stops everyone.
const failuresPerPayer = failuresToHalt / 4

// Streaks tells one payer's run of errors, which stops that payer, from a run
// that several payers share, which stops them all.
type Streaks struct {
	all    FailureStreak
	payers map[string]FailureStreak
	// added is how many of the failures in all are each payer's.
	added map[string]int
}

// Fault says whether sending must stop after a response to a payer's call, and for whom.
func (s *Streaks) Fault(payer string, call *Call, r *Response, now time.Time) Fault {
	if s.payers == nil {
		s.payers, s.added = map[string]FailureStreak{}, map[string]int{}
	}
	own := s.payers[payer]
	fault := own.Fault(call, r, now)
	s.payers[payer] = own
	if fault.Cause != "" && !fault.Inferred {
		return fault
	}
	fault.OnePayer = fault.Inferred
	failed := r.CallError != "" && !r.Isolated
	if failed && (call.FailedBefore || s.added[payer] == failuresPerPayer) {
		return fault
	}
	s.added[payer]++
	shared := s.all.Fault(call, r, now)
	if s.all.failed == 0 {
		clear(s.added)
	}
	if shared.Cause != "" {
		return shared
	}
	return fault
}
