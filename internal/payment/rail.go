package payment

import (
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/reason"
)

// A RailName says where calls go, such as "pay.example.com#5d41402a". It has no secret in it.
type RailName string

// Unreachable tells a person why a payment that was sent there is not asked about.
func (n RailName) Unreachable() reason.Reason { return reason.OtherRail.With(n) }

// A Rail is the one that this process pays through.
type Rail struct {
	Name RailName
	// Formerly lists the names that a person says were this same rail's.
	Formerly []RailName
}

// Reaches reports whether this rail knows the keys that were sent under a name. Any other rail would
// take such a key for a new payment. The name is empty for a payment that was never sent.
func (r Rail) Reaches(sentTo RailName) bool {
	return sentTo == "" || sentTo == r.Name || slices.Contains(r.Formerly, sentTo)
}

// awaitOwnRail leaves a sent payment for a process that reaches its rail, which may be another node.
// It counts as failing, so that /health and the overview show it.
func (e *Entry) awaitOwnRail(now time.Time) {
	e.Reason, e.Failing, e.Calling = e.SentTo.Unreachable(), true, false
	e.wait(now.Add(min(max(now.Sub(e.Deadline)/8, firstBackOff), account.MaxProbeDelay)), now)
}
