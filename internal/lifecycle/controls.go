package lifecycle

import "time"

const (
	firstProbe = 2 * time.Second
	lastProbe  = time.Minute
)

// Controls decide whether anything may be sent. All processes share them.
type Controls struct {
	// Paused is a person's decision, and only a person lifts it.
	Paused bool
	Pause  Cause

	// Fault says what is wrong with us or the rail, with no personal data. It
	// lifts by itself when a probe gets through.
	Fault      string
	FaultSince time.Time
	ProbeAt    time.Time
}

// Open reports whether sending is unrestricted.
func (c *Controls) Open() bool { return !c.Paused && c.Fault == "" }

// Restoring reports whether the journal was restored, and has not been resumed since.
func (c *Controls) Restoring() bool { return c.Paused && c.Pause.Actor == ActorRestore }

// ProbeDue reports whether one payment may test a faulty rail now.
func (c *Controls) ProbeDue(now time.Time) bool {
	return !c.Paused && c.Fault != "" && !now.Before(c.ProbeAt)
}

// Admit reports whether a call may be made now, and whether it is the probe.
func (c *Controls) Admit(now time.Time) (admitted, probe bool) {
	if !c.ProbeDue(now) {
		return c.Open(), false
	}
	c.ProbeAt = now.Add(min(max(now.Sub(c.FaultSince)/2, firstProbe), lastProbe))
	return true, true
}

// Trip stops sending because of a fault. It reports whether that is news.
func (c *Controls) Trip(fault string, now time.Time) bool {
	news := c.Fault == ""
	if news {
		c.FaultSince, c.ProbeAt = now, now.Add(firstProbe)
	}
	c.Fault = fault
	return news
}

// Recover lifts a fault. It reports whether there was one.
func (c *Controls) Recover() bool {
	news := c.Fault != ""
	c.Fault, c.FaultSince, c.ProbeAt = "", time.Time{}, time.Time{}
	return news
}
