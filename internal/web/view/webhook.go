package view

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// WebhookEvent is an event in a list, and how its delivery stands.
type WebhookEvent struct {
	ID string `json:"id"`
	outbound.WebhookBody
	Delivered bool `json:"delivered"`
	Tries     int  `json:"tries"`
	// Cursor asks for the events after this one.
	Cursor int64 `json:"cursor,string"`
}

// OfWebhook describes a stored event.
func OfWebhook(w *outbound.Webhook) (WebhookEvent, error) {
	v := WebhookEvent{ID: w.ID, Delivered: w.Delivered, Tries: w.Tries, Cursor: w.Number}
	err := json.Unmarshal(w.Body, &v.WebhookBody)
	return v, err
}

// FailingWebhook is an endpoint that is not taking its events. The URL is left out, since it may hold a secret.
type FailingWebhook struct {
	Customer splitter.CustomerName `json:"customer,omitzero"`
	Waiting  int                   `json:"waiting"`
	Since    time.Time             `json:"since"`
	Cause    message.Message       `json:"cause"`
	RetryAt  time.Time             `json:"retryAt,omitzero"`
	// Stopped means that it responded with 410, and is not tried until a person says so.
	Stopped bool `json:"stopped"`
}

// OfFailingWebhook describes a backlog that has a cause.
func OfFailingWebhook(b *outbound.WebhookBacklog) FailingWebhook {
	return FailingWebhook{b.Customer, b.Waiting, local(b.FailingSince), b.Cause, local(b.RetryAt), b.Stopped}
}
