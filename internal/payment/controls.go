package payment

import (
	"cmp"
	"fmt"
	"math"
	"time"
)

const (
	minProbeDelay = 2 * time.Second
	maxProbeDelay = time.Minute

	noFunds = "the account's balance is too low"
)

// Controls decide whether anything may be sent. All processes share them.
type Controls struct {
	// Paused is a person's decision, and only a person lifts it.
	Paused bool
	Pause  Cause

	// Breaker is for the faults that every payer would meet.
	Breaker
	// Payer is about the payer of the payment at hand, if there is one.
	Payer PayerControls
}

// PayerControls decide whether one payer's payments may be sent.
type PayerControls struct {
	// Stopped means that its customer is paused or disabled.
	Stopped bool
	Breaker
}

// Open reports whether nothing of the payer's own keeps its payments waiting.
func (p *PayerControls) Open() bool { return !p.Stopped && p.Fault == "" }

// A Breaker stops sending during a fault, and lets probes through.
type Breaker struct {
	// Fault says what is wrong with us or the rail, with no personal data. It
	// lifts by itself when a probe gets through.
	Fault      string
	FaultSince time.Time
	ProbeAt    time.Time
	// ProbeAfter is a payment number. One payment with a higher number may be sent as a probe
	// before ProbeAt, since the fault may lie with the payments that have been tried, and not
	// with the rail.
	ProbeAfter int64
}

const noEarlyProbe = math.MaxInt64

// Open reports whether sending is unrestricted.
func (c *Controls) Open() bool { return !c.Paused && c.Fault == "" }

// Restoring reports whether the journal was restored, and has not been resumed since.
func (c *Controls) Restoring() bool { return c.Paused && c.Pause.Actor == ActorRestore }

// Version is the same for as long as nobody pauses or resumes sending.
func (c *Controls) Version() Version { return VersionOf(fmt.Sprint(c.Paused, c.Pause.At.UnixMilli())) }

// ProbeDue reports whether one payment may test for the fault now.
func (b *Breaker) ProbeDue(now time.Time) bool { return b.Fault != "" && !now.Before(b.ProbeAt) }

// admit reports whether a call may be made now, and whether it is a probe.
func (c *Controls) admit(e *Entry, now time.Time) (admitted, probe bool) {
	// On copies, so that neither uses up a probe that the other then stops.
	all, payer := c.Breaker, c.Payer.Breaker
	if c.Paused || c.Payer.Stopped || !all.pass(e, now) || !payer.pass(e, now) {
		return false, false
	}
	c.Breaker, c.Payer.Breaker = all, payer
	return true, all.Fault != "" || payer.Fault != ""
}

// pass reports whether a call may be made now. During a fault, that uses up a probe.
func (b *Breaker) pass(e *Entry, now time.Time) bool {
	switch {
	case b.ProbeDue(now):
		b.ProbeAt = now.Add(min(max(now.Sub(b.FaultSince)/2, minProbeDelay), maxProbeDelay))
		if b.ProbeAfter != 0 {
			b.ProbeAfter = e.Batch.Last()
		}
		return true
	case b.Fault != "" && b.ProbeAfter != 0 && e.Number > b.ProbeAfter && e.Calls == 0:
		b.ProbeAfter = noEarlyProbe // Until the next probe that is due.
		return true
	}
	return b.Fault == ""
}

// A Fault is a reason to stop sending. The zero Fault is none.
type Fault struct {
	Cause string
	// Inferred means that the rail has not said so: many payments have failed in a row.
	Inferred bool
	// OnePayer means that other payers may go on.
	OnePayer bool
}

// trip stops sending because of a fault that a payment has met.
func (b *Breaker) trip(fault Fault, e *Entry, now time.Time) {
	if b.Fault == "" {
		b.FaultSince, b.ProbeAt = now, now.Add(minProbeDelay)
	}
	b.Fault, b.ProbeAfter = fault.Cause, 0
	if fault.Inferred {
		b.ProbeAfter = e.Batch.Last()
	}
}

// Observe stops sending for a fault, or resumes it when a probe gets through.
func (c *Controls) Observe(fault Fault, e *Entry, call *Call, r *Response, now time.Time) {
	switch {
	case fault.OnePayer:
		c.Payer.trip(fault, e, now)
		if call.Probe && !fault.Inferred {
			c.Breaker = Breaker{} // A rail that says what is wrong with one payer is working.
		}
	case fault.Cause != "":
		c.trip(fault, e, now)
	case call.Probe && (r.CallError == "" || r.Isolated):
		c.Breaker, c.Payer.Breaker = Breaker{}, Breaker{}
	}
}

const (
	// failuresToHalt is how many payments must fail in a row for the fault to be
	// the rail's rather than theirs.
	failuresToHalt = 20
	// relatedHaltWindow is the time after a halt during which the next halt needs twice as
	// many failures, so that a long run of bad payments stops the others only a few times.
	relatedHaltWindow = time.Minute
)

// A FailureStreak counts the payments that have failed since the rail last responded well.
type FailureStreak struct {
	failed, limit int
	haltedAt      time.Time
}

// Fault says whether sending must stop after a response.
func (s *FailureStreak) Fault(call *Call, r *Response, now time.Time) Fault {
	switch {
	case r.Status == RailUnfunded:
		return Fault{Cause: noFunds, OnePayer: true}
	case r.PausesSending:
		return Fault{Cause: r.CallError}
	case r.PausesPayer:
		return Fault{Cause: cmp.Or(r.CallError, noFunds), OnePayer: true}
	case r.CallError == "" || r.Isolated:
		s.failed = 0
		return Fault{}
	case call.FailedBefore: // It says nothing new about the rail.
		return Fault{}
	}
	if now.Sub(s.haltedAt) > relatedHaltWindow {
		s.limit = failuresToHalt
	}
	limit := s.limit
	if r.heldWithError() { // Halt sooner, since these payments are held if sending goes on.
		limit /= 2
	}
	s.failed++
	if s.failed < limit {
		return Fault{}
	}
	fault := Fault{Cause: fmt.Sprintf("%d payments failed in a row; the last: %s", s.failed, r.CallError), Inferred: true}
	s.failed, s.limit, s.haltedAt = 0, 2*s.limit, now
	return fault
}
