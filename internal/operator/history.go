package operator

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/view"
)

// Describe returns a payment with its history, from file and line to the
// rail's answer. The plain path is derived, so that it costs no writes.
func (d *Desk) Describe(ctx context.Context, e *lifecycle.Entry) (view.Payment, error) {
	stored, err := d.Journal.Events(ctx, e)
	if err != nil {
		return view.Payment{}, err
	}
	b, err := d.Journal.Batch(ctx, e.Batch.ID)
	if err != nil {
		return view.Payment{}, err
	}
	place := fmt.Sprintf("number %d of batch %s", e.Sequence(), b.ID)
	if b.FileName != "" {
		place += ", file " + b.FileName
	}
	if e.Line > 0 {
		place += fmt.Sprintf(", line %d", e.Line)
	}
	derive := func(verb lifecycle.Verb, at time.Time, actor, reason string) lifecycle.Event {
		return lifecycle.Event{Verb: verb, Cause: lifecycle.Cause{At: at, Actor: actor, Reason: reason}}
	}
	events := []lifecycle.Event{derive(lifecycle.VerbAccept, b.AcceptedAt, b.Submitter, place)}
	if e.State == lifecycle.Refused && len(stored) == 0 {
		refusal := derive(lifecycle.VerbRefuse, b.AcceptedAt, lifecycle.ActorSystem, e.Reason)
		refusal.Code = e.Code
		events = append(events, refusal)
	}
	if e.Sent() {
		events = append(events, e.Sending())
	}
	if !e.SettledAt.IsZero() && !slices.ContainsFunc(stored, func(e lifecycle.Event) bool { return e.Verb == lifecycle.VerbFindPaid }) {
		events = append(events, derive(lifecycle.VerbSettle, latest(e.SettledAt, e.SentAt), lifecycle.ActorRail, e.RailID))
	}
	events = append(events, stored...)
	slices.SortStableFunc(events, func(a, b lifecycle.Event) int { return a.At.Compare(b.At) })

	payment := view.OfPayment(e)
	for _, event := range events {
		payment.History = append(payment.History, view.OfEvent(event))
	}
	return payment, nil
}

// latest keeps a rail whose clock is behind from settling a payment before it was sent.
func latest(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
