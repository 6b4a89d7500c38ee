package view

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Webhook is the body of a webhook.
type Webhook struct {
	Type      outbound.WebhookType `json:"type"`
	Timestamp time.Time            `json:"timestamp"`
	Data      WebhookData          `json:"data"`
}

// WebhookData has only ids, counts and codes. It leaves the daemon, and outlives
// retention at its receiver, so no name, document, file name or free text belongs here.
type WebhookData struct {
	Customer splitter.CustomerName `json:"customer,omitzero"`
	Sandbox  bool                  `json:"sandbox"`
	BatchID  string                `json:"batchId,omitzero"`
	// Total and AmountCents are the batch's, except that a returned payment gives its own amount.
	Total       int                   `json:"total,omitzero"`
	AmountCents int64                 `json:"amountCents,omitzero"`
	Counts      map[payment.State]int `json:"counts,omitzero"`
	// Report and Retornos count those that the batch has.
	Report   int `json:"report,omitzero"`
	Retornos int `json:"retornos,omitzero"`
	// Needs names a hold, a reason for attention, or "set-aside".
	Needs string `json:"needs,omitzero"`

	PaymentID string          `json:"paymentId,omitzero"`
	Sequence  int             `json:"sequence,omitzero"`
	Code      splitter.Code   `json:"code,omitzero"`
	Tag       string          `json:"tag,omitzero"`
	Codes     []splitter.Code `json:"codes,omitempty"`
}

// WebhookBody writes an event as it is signed and sent.
func WebhookBody(kind outbound.WebhookType, at time.Time, data WebhookData) ([]byte, error) {
	return json.Marshal(Webhook{kind, local(at).Truncate(time.Millisecond), data}, json.Deterministic(true))
}

// WebhookEvent is an event in a list, and how its delivery stands.
type WebhookEvent struct {
	ID string `json:"id"`
	Webhook
	Delivered bool `json:"delivered"`
	Tries     int  `json:"tries"`
	// Cursor asks for the events after this one.
	Cursor int64 `json:"cursor,string"`
}

// OfWebhook describes a stored event.
func OfWebhook(w *outbound.Webhook) (WebhookEvent, error) {
	v := WebhookEvent{ID: w.ID, Delivered: w.Delivered, Tries: w.Tries, Cursor: w.Number}
	err := json.Unmarshal(w.Body, &v.Webhook)
	return v, err
}

// FailingWebhook is an endpoint that is not taking its events. The URL is left out, since it may hold a secret.
type FailingWebhook struct {
	Customer splitter.CustomerName `json:"customer,omitzero"`
	Waiting  int                   `json:"waiting"`
	Since    time.Time             `json:"since"`
	Cause    string                `json:"cause"`
	RetryAt  time.Time             `json:"retryAt,omitzero"`
	// Stopped means that it responded with 410, and is not tried until a person says so.
	Stopped bool `json:"stopped"`
}

// OfFailingWebhook describes a backlog that has a cause.
func OfFailingWebhook(b *outbound.WebhookBacklog) FailingWebhook {
	return FailingWebhook{b.Customer, b.Waiting, local(b.FailingSince), b.Cause, local(b.RetryAt), b.Stopped}
}
