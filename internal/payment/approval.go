package payment

import (
	"strings"
	"time"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Grounds is a set of reasons for which a batch awaits approval. The values are stored.
type Grounds int

// The grounds.
const (
	GroundTotal Grounds = 1 << iota
	GroundDaily
	GroundChanged
	// GroundAmended is for payments that came to need approval after their batch was staged.
	GroundAmended
)

// A Ground names one of [Grounds].
type Ground string

// The names of the grounds.
const (
	groundTotal   Ground = "total"
	groundDaily   Ground = "daily"
	groundChanged Ground = "changed-destination"
	groundAmended Ground = "amended"
)

// List names the grounds in the set.
func (g Grounds) List() (list []Ground) {
	for i, name := range []Ground{groundTotal, groundDaily, groundChanged, groundAmended} {
		if g&(1<<i) != 0 {
			list = append(list, name)
		}
	}
	return list
}

// Message says the ground in words.
func (g Ground) Message() message.Message {
	switch g {
	case groundTotal:
		return message.New("its total is above the threshold")
	case groundDaily:
		return message.New("with it, its payer's unapproved payments of a day pass the daily limit")
	case groundChanged:
		return message.New("it pays a known payee at a new destination")
	case groundAmended:
		return message.New("a payment was retried, given a new date or kept past its date, or it replaces one that needed approval")
	}
	return message.Verbatim(string(g)) // A newer daemon may name a ground that this client lacks.
}

// WaitsOn returns the grounds on which a batch awaits approval.
func (b *Batch) WaitsOn() Grounds {
	grounds := b.Grounds
	if b.NeedsApproval {
		grounds |= GroundTotal
	}
	if grounds == 0 {
		return GroundAmended
	}
	return grounds
}

// AwaitApproval holds a payment of a batch that is being staged, as if it had arrived so.
func (e *Entry) AwaitApproval() {
	if e.Unsent() {
		e.State, e.DueAt, e.Holds = Held, time.Time{}, e.Holds|HoldApproval
	}
}

// IsLate reports whether the payment is free to go, and the day on which the daily limit counts it has passed.
func (e *Entry) IsLate(now time.Time) bool {
	return e.Holds == 0 && e.Unsent() && calendar.DateOf(now) > max(e.DayOfPayment(), e.Batch.Date)
}

// CarryOver has the daily limit count a late payment today. Otherwise several days' worth could be kept back, and leave together.
func (e *Entry) CarryOver(now time.Time) {
	if e.IsLate(now) {
		e.ReleasedOn, e.UpdatedAt = calendar.DateOf(now), now
	}
}

// DayOfPayment is the day on which the daily limit counts a payment: its date, or the later one to which it was carried over.
func (s *Status) DayOfPayment() splitter.Date { return max(s.Date, s.ReleasedOn) }

// ToApprove is what the approval of a batch covers. Refused and cancelled payments are no part of it.
type ToApprove struct {
	// GoesOut waits for nothing but the approval.
	GoesOut Tally `json:"goesOut"`
	// StillHeld is held for another reason too. The approver must see it, since
	// an operator can release it later with no further approval.
	StillHeld Tally `json:"stillHeld"`
}

// ToApprove tallies the payments that await approval.
func (b Breakdown) ToApprove() (a ToApprove) {
	for group, tally := range b {
		switch {
		case group.Holds == HoldApproval:
			a.GoesOut = a.GoesOut.Plus(tally)
		case group.Holds&HoldApproval != 0:
			a.StillHeld = a.StillHeld.Plus(tally)
		}
	}
	return a
}

// ErrSignedAlready refuses an approver's second signature.
const ErrSignedAlready = StateError("you have signed this already, and one person is one signature: it awaits another approver")

// Signers are the names of actors, none of which has a space.
type Signers []string

// Scan reads a column that [Signers.Stored] wrote.
func (s *Signers) Scan(value any) error {
	text, _ := value.(string)
	*s = strings.Fields(text)
	return nil
}

// Stored returns the names as the text of one column.
func (s *Signers) Stored() string { return strings.Join(*s, " ") }
