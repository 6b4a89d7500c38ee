package splitter

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/message"
)

// Action is what an instruction asks to be done to an earlier payment.
type Action string

// The actions. A change of amount, like anything unsupported, is always refused.
const (
	Cancel       Action = "cancel"
	ChangeDate   Action = "change-date"
	ChangeAmount Action = "change-amount"
	Block        Action = "block"
	Release      Action = "release"
	Unsupported  Action = "unsupported"
)

// An Instruction marks a record that pays nothing itself.
type Instruction struct {
	Action Action `json:"action"`
	// BankReference is the nosso número of the payment meant, if the payer quoted it.
	BankReference string `json:"bankReference,omitzero"`
}

// A Refusal says why a payment will not be made.
type Refusal struct {
	Code   Code   `json:"code"`
	Reason string `json:"reason"`

	why *message.Message
}

// Refuse returns a refusal whose Reason is in English, and can also be shown in another language.
func Refuse(code Code, why message.Message) *Refusal {
	return &Refusal{Code: code, Reason: why.String(), why: &why}
}

// Message returns the Reason as a message. Only one that came from [Refuse] is translated.
func (r *Refusal) Message() message.Message { return message.Behind(r.Reason, r.why) }

// Details is what the payer asked for in one item of a batch.
type Details struct {
	Payer       Payer        `json:"payer"`
	Payment     Payment      `json:"payment"`
	Instruction *Instruction `json:"instruction,omitzero"`
	// Blocked means "not to be paid until released".
	Blocked bool `json:"blocked,omitzero"`
	// Resends is the nosso número of an unpaid payment whose debt this one pays.
	Resends int64 `json:"resends,omitzero"`
	// Payroll marks a salary, for a bank that takes files. It is no part of any id, and no rail is told.
	Payroll bool `json:"payroll,omitzero"`
}

// State is where a payment stood when its item was published, such as "pending" or "held".
type State string

// An Envelope places an item in its batch.
type Envelope struct {
	// Customer owns the batch. A BatchID is unique only within its customer.
	Customer  CustomerName `json:"customer,omitzero"`
	BatchID   string       `json:"batchId"`
	Sequence  int          `json:"sequence"`
	Total     int          `json:"total"`
	PaymentID PaymentID    `json:"paymentId"`
	Attempt   int          `json:"attempt"`
	// State is set on the queue alone. It may have changed by the time that the item is read.
	State State `json:"state,omitzero"`
	// Refusal is set on an item that was refused before it was published.
	Refusal *Refusal `json:"refusal,omitzero"`
}

// An Item is one payment on its own: one message on the queue.
type Item struct {
	Envelope
	Details
	// Line is where the payment starts in a CNAB file, or its row in a spreadsheet.
	Line int `json:"-"`
}

// Message wraps details that are already in JSON, as the journal keeps them, and
// gives the same body as marshalling the whole [Item].
func (e *Envelope) Message(details string) (broker.Message, error) {
	body, err := json.Marshal(e)
	if err != nil {
		return broker.Message{}, fmt.Errorf("encode item %d: %w", e.Sequence, err)
	}
	if len(details) > len("{}") {
		body[len(body)-1] = ','
		body = append(body, details[1:]...)
	}
	return broker.Message{ID: e.PaymentID.String(), CorrelationID: e.BatchID, Body: body}, nil
}
