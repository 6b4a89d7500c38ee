package account

import (
	"fmt"
	"time"

	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment/reason"
)

// Controls decide whether anything may be sent. All nodes share them through the journal.
type Controls struct {
	// Paused is a person's decision, and only a person lifts it.
	Paused bool
	Pause  Pause

	// Breaker is for the faults that every payer would meet.
	Breaker
	// Payer is about the payer of the payment at hand, if there is one.
	Payer PayerControls
}

// A Pause says who last paused or resumed all sending, when and why.
type Pause struct {
	At     time.Time
	Actor  string
	Reason reason.Reason
}

// PausedByRestore is the actor of the pause that restoring a backup sets.
const PausedByRestore = "restore"

// PayerControls decide whether one payer's payments may be sent.
type PayerControls struct {
	// Stopped means that the payer's customer is paused or disabled.
	Stopped bool
	Breaker
}

// Open reports whether neither a stop nor a fault of this payer keeps its payments waiting.
func (p *PayerControls) Open() bool { return !p.Stopped && p.Fault.IsZero() }

// Open reports whether sending is unrestricted.
func (c *Controls) Open() bool { return !c.Paused && c.Fault.IsZero() }

// Restoring reports whether the journal was restored, and has not been resumed since.
func (c *Controls) Restoring() bool { return c.Paused && c.Pause.Actor == PausedByRestore }

// ETag stays the same for as long as nobody pauses or resumes sending.
func (c *Controls) ETag() etag.Tag { return etag.Of(fmt.Sprint(c.Paused, c.Pause.At.UnixMilli())) }

// Admit reports whether a call may be made now, and whether that call is a probe.
func (c *Controls) Admit(caller Caller, now time.Time) (admitted, probe bool) {
	// Work on copies, so that one breaker does not use up its probe on a call that the other stops.
	all, payer := c.Breaker, c.Payer.Breaker
	if c.Paused || c.Payer.Stopped || !all.pass(caller, now) || !payer.pass(caller, now) {
		return false, false
	}
	c.Breaker, c.Payer.Breaker = all, payer
	return true, !all.Fault.IsZero() || !payer.Fault.IsZero()
}

// Observe trips a breaker if a call met a fault, and resets both when a probe gets through.
// railWorks means that the call ended with no error, or with one that concerns only its payment.
func (c *Controls) Observe(fault Fault, caller Caller, probe, railWorks bool, now time.Time) {
	switch {
	case fault.OnePayer:
		c.Payer.Trip(fault, caller, now)
		if probe && !fault.Inferred {
			c.Breaker = Breaker{} // A rail that says what is wrong with one payer is working.
		}
	case !fault.Cause.IsZero():
		c.Trip(fault, caller, now)
	case probe && railWorks:
		c.Breaker, c.Payer.Breaker = Breaker{}, Breaker{}
	}
}
