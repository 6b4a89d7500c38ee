package account

import (
	"math"
	"time"

	"github.com/remessa/remessa/internal/payment/reason"
)

// The delay between probes is half the time that the fault has lasted, within these limits.
const (
	minProbeDelay = 2 * time.Second
	MaxProbeDelay = time.Minute
)

// A Fault is a reason to stop sending. The zero Fault is none.
type Fault struct {
	Cause reason.Reason
	// Inferred means that the rail has not reported the fault: many payments have failed in a row.
	Inferred bool
	// OnePayer means that other payers may go on.
	OnePayer bool
}

// A Breaker is a circuit breaker. While it has a fault it stops all calls except for probes:
// single payments that are sent now and then, to find out whether the fault is over.
type Breaker struct {
	// Fault says what is wrong with us or the rail, with no personal data. It is
	// cleared when a probe gets through.
	Fault      reason.Reason
	FaultSince time.Time
	// ProbeAt is when the next probe is due.
	ProbeAt time.Time
	// ProbeAfter is a payment number, and is set for an inferred fault. Such a fault may lie with
	// the batch that was being paid, and not with the rail. So one payment with a higher number
	// may be sent as a probe before ProbeAt.
	ProbeAfter int64
}

// noEarlyProbe is the ProbeAfter of a breaker whose early probe has been used.
const noEarlyProbe = math.MaxInt64

// A Caller is what a breaker knows of the payment that a call is for.
type Caller struct {
	// Number is the payment's number, and LastOfBatch that of the last payment in its batch.
	Number, LastOfBatch int64
	// FirstCall means that the rail has never been called about the payment.
	FirstCall bool
}

// ProbeDue reports whether one payment may test for the fault now.
func (b *Breaker) ProbeDue(now time.Time) bool { return !b.Fault.IsZero() && !now.Before(b.ProbeAt) }

// pass reports whether a call may be made now. During a fault, a call that passes uses up a probe.
func (b *Breaker) pass(caller Caller, now time.Time) bool {
	switch {
	case b.ProbeDue(now):
		b.ProbeAt = now.Add(min(max(now.Sub(b.FaultSince)/2, minProbeDelay), MaxProbeDelay))
		if b.ProbeAfter != 0 {
			b.ProbeAfter = caller.LastOfBatch
		}
		return true
	case !b.Fault.IsZero() && b.ProbeAfter != 0 && caller.Number > b.ProbeAfter && caller.FirstCall:
		b.ProbeAfter = noEarlyProbe // Until the next probe that is due.
		return true
	}
	return b.Fault.IsZero()
}

// Trip stops sending because of a fault that a payment has met.
func (b *Breaker) Trip(fault Fault, caller Caller, now time.Time) {
	if b.Fault.IsZero() {
		b.FaultSince, b.ProbeAt = now, now.Add(minProbeDelay)
	}
	b.Fault, b.ProbeAfter = fault.Cause, 0
	if fault.Inferred {
		b.ProbeAfter = caller.LastOfBatch
	}
}
