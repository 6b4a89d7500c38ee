package metrics

import "context"

// An endpoint has these series only while events wait for it. The institution's has an empty customer.
var (
	webhooksWaiting = describe("webhook_events_waiting", "Events that an endpoint has yet to take.", "customer")
	oldestWebhook   = describe("oldest_undelivered_webhook_age_seconds", "How long an endpoint's oldest event has waited.", "customer")
	webhookFailing  = describe("webhook_failing", "Whether an endpoint has failed to take an event that still waits.", "customer")
)

func (s *Sources) collectWebhooks(ctx context.Context, g gauges) error {
	backlogs, err := s.Journal.Everything().WebhookBacklogs(ctx)
	for _, b := range backlogs {
		customer := string(b.Customer)
		g.set(webhooksWaiting, float64(b.Waiting), customer)
		g.set(oldestWebhook, max(0, s.Now().Sub(b.Oldest).Seconds()), customer)
		g.flag(webhookFailing, !b.Cause.IsZero(), customer)
	}
	return err
}
