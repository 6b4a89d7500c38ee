package operator

import (
	"context"
	"fmt"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// Sending returns whether payments are being sent, and why not.
func (s *Service) Sending(ctx context.Context) (account.Controls, error) {
	controls, _, err := s.journal.Sending(ctx)
	return controls, err
}

// SetPaused pauses or resumes all sending. Outcomes are still recorded during a pause.
func (s *Service) SetPaused(ctx context.Context, actor auth.Actor, paused bool, r *ActionInput) error {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return err
	}
	if !actor.Scope().IsEverything() {
		return Invalid("customer", "this is about all sending; for one customer, use /customers/{name}/pause and /resume, or `remessa customers pause NAME --reason …`")
	}
	return s.pauseOnce(ctx, actor, fmt.Sprint("paused ", paused), r, func(cause payment.Cause) error {
		err := s.journal.SetPaused(ctx, paused, r.Version, cause)
		if err == nil {
			s.Log.Warn("an operator has set sending", "paused", paused, "actor", actor.Name)
		}
		return err
	})
}

// pauseOnce is [Service.actOnce] for a pause or a resume, which has neither a dry run nor a result.
func (s *Service) pauseOnce(ctx context.Context, actor auth.Actor, subject string, r *ActionInput, set func(payment.Cause) error) error {
	cause, err := s.causeOf(actor, r)
	if err != nil {
		return err
	}
	if r.DryRun {
		return errDryRun
	}
	_, err = s.actOnce(ctx, actor, subject, r, func() (*Result, error) { return &Result{}, set(cause) })
	return err
}

// Pauses is all that keeps payments from being sent, as far as an actor may know.
type Pauses struct {
	// Sending is set while a person or a restore has paused all sending, and Rail while a fault has.
	Sending, Rail *view.Event
	// Explained means that Sending has its own actor and reason, and not a text that stands for them.
	Explained bool
	// Payers have a fault of their own. Customers has one payer of each customer that is paused.
	Payers, Customers []PausedPayer
}

// Restoring reports whether sending waits for a person since the journal was restored.
func (p Pauses) Restoring() bool { return p.Sending != nil && p.Sending.Actor == payment.ActorRestore }

// Pauses returns those that bear on a batch that the actor sees or, if it is nil, on the actor's scope.
func (s *Service) Pauses(ctx context.Context, actor auth.Actor, b *payment.BatchHeader) (Pauses, error) {
	var o Overview
	err := s.fillControls(ctx, actor, &o)
	pauses := Pauses{Sending: o.Pause, Rail: o.Fault, Explained: actor.May(auth.Monitor)}
	for _, p := range o.PausedPayers {
		switch {
		case b != nil && p.Payer != b.Payer:
		case b == nil && actor.IsInstitution() && !actor.May(auth.SeeAll): // It knows only the payers of its own batches.
		case p.Fault != "":
			pauses.Payers = append(pauses.Payers, p)
		case !slices.ContainsFunc(pauses.Customers, func(listed PausedPayer) bool { return listed.Customer == p.Customer }):
			pauses.Customers = append(pauses.Customers, p)
		}
	}
	return pauses, err
}

// Due tallies what has yet to be sent today in the actor's scope, which is what a pause keeps waiting.
func (s *Service) Due(ctx context.Context, actor auth.Actor) (payment.Tally, error) {
	var o Overview
	err := s.fillDue(ctx, actor, &o)
	return o.Due, err
}
