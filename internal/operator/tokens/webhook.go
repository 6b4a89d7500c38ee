package tokens

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

const (
	replacedWebhookSecret audit.Action = "replaced a webhook secret" //nolint:gosec // It is no secret.
	// formerSecretLife gives the receiver time to switch.
	formerSecretLife = 24 * time.Hour
)

// ReplaceWebhookSecret gives a customer a new secret. The one that it replaces signs too, for a day.
// Asking again with the same seed, which may be empty, changes nothing more.
func (s *Service) ReplaceWebhookSecret(ctx context.Context, actor auth.Actor, name splitter.CustomerName, seed string) (view.WebhookSecret, error) {
	if _, err := s.operator.Customer(ctx, actor, name); err != nil {
		return view.WebhookSecret{}, err
	}
	replaced := view.WebhookSecret{Secret: auth.NewWebhookSecret(seed), FormerSignsUntil: s.now().Add(formerSecretLife).UTC().Truncate(time.Second)}
	entry := audit.Entry{At: s.operator.Now(), Actor: actor.Name, Customer: name, Action: replacedWebhookSecret, Subject: string(name)}
	if err := s.journal.ReplaceWebhookSecret(ctx, name, replaced.Secret, replaced.FormerSignsUntil, entry); err != nil {
		return view.WebhookSecret{}, err
	}
	s.operator.Log.Info("a webhook secret was replaced", "customer", name, "actor", actor.Name)
	return replaced, nil
}
