package operator

import (
	"context"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/web/view"
)

// WebhookEvents lists the events that an actor sees, oldest first.
func (s *Service) WebhookEvents(ctx context.Context, actor auth.Actor, after string, limit int) (page Page[view.WebhookEvent], err error) {
	number, err := parseCursor(after)
	if err != nil {
		return page, err
	}
	stored, err := s.visible(actor).Webhooks(ctx, number, limit+1)
	if err != nil {
		return page, err
	}
	events := make([]view.WebhookEvent, len(stored))
	for i, w := range stored {
		if events[i], err = view.OfWebhook(w); err != nil {
			return page, err
		}
	}
	return pageOf(events, limit, func(e view.WebhookEvent) int64 { return e.Cursor }), nil
}

// RetryWebhooks has the waiting events that an actor sees tried now.
func (s *Service) RetryWebhooks(ctx context.Context, actor auth.Actor) error {
	if len(actor.Payers) > 0 {
		return auth.ErrLimited // An endpoint serves all of its customer's payers.
	}
	if err := s.visible(actor).RetryWebhooks(ctx); err != nil {
		return err
	}
	s.Log.Info("webhooks are to be tried now", "customer", actor.Scope().Customer, "actor", actor.Name)
	return nil
}

func (s *Service) fillWebhooks(ctx context.Context, actor auth.Actor, o *Overview) error {
	backlogs, err := s.visible(actor).WebhookBacklogs(ctx)
	for _, b := range backlogs {
		if !b.Cause.IsZero() && len(o.FailingWebhooks) < itemsShown {
			o.FailingWebhooks = append(o.FailingWebhooks, view.OfFailingWebhook(b))
		}
	}
	return err
}
