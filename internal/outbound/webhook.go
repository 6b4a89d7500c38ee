package outbound

import (
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// WebhookType says what a webhook event tells of.
type WebhookType string

// The types of webhook event.
const (
	BatchAccepted    WebhookType = "batch.accepted"
	BatchRejected    WebhookType = "batch.rejected"
	BatchReported    WebhookType = "batch.reported"
	BatchCompleted   WebhookType = "batch.completed"
	BatchNeedsPerson WebhookType = "batch.needs_person"
	BatchDeclined    WebhookType = "batch.declined"
	PaymentReturned  WebhookType = "payment.returned"
	BankFileWaiting  WebhookType = "bank_file.waiting"
)

// A Webhook is one event for an endpoint. Its ID and Body never change.
type Webhook struct {
	// Number rises in the order in which events were committed.
	Number    int64
	ID        string
	Body      []byte
	Tries     int
	Delivered bool
}

// A WebhookBody is what an endpoint receives, as JSON.
type WebhookBody struct {
	Type      WebhookType `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      WebhookData `json:"data"`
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
	// Needs names a hold, a reason for attention, "set-aside" or "bank-silent".
	Needs string `json:"needs,omitzero"`

	// Account is set for a batch that is paid by file, and for a bank file.
	Account account.Name   `json:"account,omitzero"`
	FileID  payment.FileID `json:"fileId,omitzero"`

	PaymentID string          `json:"paymentId,omitzero"`
	Sequence  int             `json:"sequence,omitzero"`
	Code      splitter.Code   `json:"code,omitzero"`
	Tag       string          `json:"tag,omitzero"`
	Codes     []splitter.Code `json:"codes,omitempty"`
}

// A WebhookTry is an event that is due, and where it goes.
type WebhookTry struct {
	Webhook
	Customer splitter.CustomerName
	// URL and Secret are empty for the institution, whose endpoint is a setting.
	URL, Secret string
	// FormerSecret is set while a secret that was replaced still signs.
	FormerSecret string
	// Failures counts the tries in a row that have found the endpoint down.
	Failures int
}

// A Rejection is what a webhook may say about a rejected file: nothing of its name or its content.
type Rejection struct {
	// BatchID is empty if the file has no valid one.
	BatchID string
	// Tag is the part of the answer's name that tells one arrival in the inbox from another.
	Tag   string
	Codes []splitter.Code
}

// A WebhookFailure is a try that did not deliver an event.
type WebhookFailure struct {
	// Cause is in our own words, and never quotes the URL or the response.
	Cause message.Message
	// Down means that the endpoint takes nothing at the moment, so all its events wait, and not only this one.
	Down bool
	// RetryAt is zero if the endpoint has asked for no more.
	At, RetryAt time.Time
}

// A WebhookBacklog is the events that one endpoint has yet to take.
type WebhookBacklog struct {
	Customer splitter.CustomerName
	Waiting  int
	Oldest   time.Time
	// Cause and FailingSince are set while an event that has been tried is still waiting.
	Cause        message.Message
	FailingSince time.Time
	// RetryAt is zero if the next try is due now, or if Stopped.
	RetryAt time.Time
	Stopped bool
}
