package operator

import (
	"context"
	"fmt"

	"github.com/remessa/remessa/internal/payment"
)

// Sending returns whether payments are being sent, and why not.
func (s *Service) Sending(ctx context.Context) (payment.Controls, error) {
	controls, _, err := s.journal.Sending(ctx)
	return controls, err
}

// SetPaused pauses or resumes all sending. Outcomes are still recorded during a pause.
func (s *Service) SetPaused(ctx context.Context, actor Actor, paused bool, r *ActionInput) error {
	if err := actor.requireInstitution(); err != nil {
		return err
	}
	if actor.scope != (payment.Scope{}) {
		return &InputError{"customer", "this is about all sending; for one customer, use /customers/{name}/pause and /resume, or `remessa customers pause`"}
	}
	cause, err := s.causeOf(actor, r)
	if err != nil {
		return err
	}
	if r.DryRun {
		return errDryRun
	}
	_, err = s.actOnce(ctx, actor, fmt.Sprint("paused ", paused), r, func() (*Result, error) {
		if err := s.journal.SetPaused(ctx, paused, r.Version, cause); err != nil {
			return nil, err
		}
		s.Log.Warn("an operator has set sending", "paused", paused, "actor", actor.Name)
		return &Result{}, nil
	})
	return err
}
