package settlement

import (
	"fmt"
	"time"

	"github.com/remessa/remessa/internal/calendar"
	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/splitter"
)

// A step is what a worker does with a delivery: call the rail if there is an
// order, and else ack it or dead-letter it.
type step struct {
	dead  bool
	order *Order
	// number is the payment's, and call numbers this call among its calls.
	number   int64
	call     int
	deadline time.Time
	probe    bool
}

// claim marks a payment sent if it is to go to the rail now. In every other
// case it leaves the payment where something will bring it back: a worker
// never waits while it holds a delivery.
func (w *Worker) claim(e *lifecycle.Entry, controls *lifecycle.Controls, redelivered bool) step {
	now := w.Now().Round(0)
	switch {
	case e.State == lifecycle.Refused:
		// A second copy of the message is dropped, but a redelivery may be the
		// only copy, whose dead-lettering did not take effect.
		dead := e.OwesLetter || redelivered
		e.OwesLetter, e.DueAt = false, time.Time{}
		return step{dead: dead}
	case e.State != lifecycle.Pending && e.State != lifecycle.Scheduled, e.DueAt.After(now):
		return step{}
	case e.InCall(now):
		e.Wait(e.Deadline, now)
		return step{}
	}

	order, err := e.Order()
	if err != nil {
		e.Hold(lifecycle.HoldRail, lifecycle.Cause{At: now, Actor: lifecycle.ActorSystem, Reason: err.Error()})
		return step{}
	}
	if !e.Sent() && w.waitsForHours(e, &order.Payment, now) {
		return step{}
	}
	admitted, probe := controls.Admit(now)
	if !admitted {
		e.Park(now)
		return step{}
	}

	next := step{number: e.Number, probe: probe, deadline: now.Add(w.CallTimeout), order: &Order{
		Item:     splitter.Item{Envelope: e.Envelope(), Order: order},
		Again:    e.Sent(),
		RailID:   e.RailID,
		AnyOwner: e.Waived&lifecycle.HoldOwner != 0,
	}}
	e.BeginCall(now, next.deadline)
	next.call, next.order.Waited = e.Calls, now.Sub(e.SentAt)
	return next
}

// waitsForHours postpones a payment while its rail is closed, or holds one
// that waiting has made, or would make, overdue.
func (w *Worker) waitsForHours(e *lifecycle.Entry, p *splitter.Payment, now time.Time) bool {
	if w.Hours == nil {
		return false
	}
	opens, cause := w.Hours.Next(p, now), lifecycle.Cause{At: now, Actor: lifecycle.ActorSystem}
	payDay, lastDay := calendar.DateOf(opens), w.Hours.LastDay(p)
	switch {
	// A payer who dates a payment after its due date knows that it is late.
	case lastDay != "" && payDay > lastDay && p.Date <= lastDay && e.Waived&lifecycle.HoldOverdue == 0:
		cause.Reason = fmt.Sprintf("it is due on %s, and cannot be paid before %s", p.DueDate, payDay)
		e.Hold(lifecycle.HoldOverdue, cause)
	case opens.After(now):
		cause.Reason = "the bank is closed until " + opens.In(calendar.SaoPaulo).Format("2006-01-02 15:04")
		e.Postpone(opens, cause)
	default:
		return false
	}
	return true
}
