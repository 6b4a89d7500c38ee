// Package view gives batches and payments the JSON shapes that users see, in
// the API, in reports and on the command line.
package view

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Batch is a batch and its progress.
type Batch struct {
	Customer    splitter.CustomerName `json:"customer,omitzero"`
	BatchID     string                `json:"batchId"`
	State       payment.BatchState    `json:"state"`
	Total       int                   `json:"total"`
	Published   int                   `json:"published"`
	AmountCents int64                 `json:"amountCents"`
	// Counts and Cents have every state, and add up to Total and AmountCents.
	Counts map[payment.State]int   `json:"counts"`
	Cents  map[payment.State]int64 `json:"cents"`
	// Breakdown is missing from a report.
	Breakdown Breakdown `json:"breakdown,omitzero"`

	Sandbox        bool              `json:"sandbox"`
	Format         payment.Format    `json:"format"`
	FileName       string            `json:"fileName,omitzero"`
	Payer          string            `json:"payer,omitzero"`
	Account        account.Name      `json:"account,omitzero"`
	Submitter      string            `json:"submitter"`
	SubmitterName  string            `json:"submitterName,omitzero"`
	AcceptedAt     time.Time         `json:"acceptedAt"`
	AwaitsApproval bool              `json:"awaitsApproval"`
	ApprovedBy     string            `json:"approvedBy,omitzero"`
	ApprovedByName string            `json:"approvedByName,omitzero"`
	Retornos       int               `json:"retornos"`
	Purged         bool              `json:"purged,omitzero"`
	Notes          []message.Message `json:"notes"`
	// SetAside says why the batch cannot be staged.
	SetAside message.Message `json:"setAside,omitempty"`
	// ToApprove is there while the batch awaits approval, once it has been staged.
	ToApprove *payment.ToApprove `json:"toApprove,omitzero"`
	// WaitsBecause is there with ToApprove.
	WaitsBecause []payment.Ground `json:"waitsBecause,omitempty"`
	// These four are there when one batch is asked for. SignaturesNeeded and TooFewApprovers are for as long as it waits.
	Signatures       []Signature `json:"signatures,omitempty"`
	SignaturesNeeded int         `json:"signaturesNeeded,omitzero"`
	TooFewApprovers  bool        `json:"tooFewApprovers,omitzero"`
	Declined         *Decline    `json:"declined,omitzero"`
	// SignedByYou means that the reader's signature counts, and the batch awaits another's.
	SignedByYou bool `json:"signedByYou,omitzero"`
	// VersionOf is the batch that this one is a new version of, for a reader who may see it.
	VersionOf string `json:"versionOf,omitzero"`
	// PaymentsHidden is set, when one batch is asked for, if it is a payroll that the reader may not see.
	PaymentsHidden bool `json:"paymentsHidden,omitzero"`
	// OtherVersions is there when one batch is asked for.
	OtherVersions []OtherVersion `json:"otherVersions,omitempty"`
}

// OfBatch describes a batch that has its tallies.
func OfBatch(b *payment.Batch, sandbox bool) Batch {
	awaitsApproval := b.AwaitsApproval()
	b = b.Run()
	v := Batch{
		Customer: b.Customer, BatchID: b.ID, State: b.State(), Total: b.Total, Published: b.Published, AmountCents: b.AmountCents,
		Counts: map[payment.State]int{}, Cents: map[payment.State]int64{},
		Sandbox: sandbox, Format: b.Format, FileName: b.FileName, Payer: b.Payer, Account: b.Account, Submitter: b.Submitter,
		AcceptedAt: local(b.AcceptedAt), AwaitsApproval: awaitsApproval, ApprovedBy: b.ApprovedBy,
		Retornos: b.Retornos, Purged: b.Purged, Notes: b.Notes, SetAside: b.SetAside.Message(), Breakdown: OfBreakdown(b.Breakdown),
	}
	for _, state := range payment.States {
		v.Counts[state], v.Cents[state] = b.Tallies[state].Count, b.Tallies[state].Cents
	}
	return v
}

// Outcome is what became of a payment, without who it was for.
type Outcome struct {
	PaymentID   splitter.PaymentID `json:"paymentId"`
	Sequence    int                `json:"sequence"`
	State       payment.State      `json:"state"`
	Code        splitter.Code      `json:"code"`
	Reason      message.Message    `json:"reason"`
	ReasonCode  reason.Code        `json:"reasonCode,omitzero"`
	Method      splitter.Method    `json:"method"`
	AmountCents int64              `json:"amountCents"`
	Reference   string             `json:"reference,omitzero"`
	// BankReference is the nosso número.
	BankReference string    `json:"bankReference"`
	RailID        string    `json:"railId,omitzero"`
	EndToEndID    string    `json:"endToEndId,omitzero"`
	SettledAt     time.Time `json:"settledAt,omitzero"`
	// Attention says why it needs a person although it has an outcome.
	Attention payment.Attention `json:"attention,omitzero"`
}

// OfOutcome describes what became of an entry.
func OfOutcome(e *payment.Entry) Outcome {
	return Outcome{
		PaymentID: e.ID(), Sequence: e.Sequence(), State: e.State, Code: e.OutcomeCode(), Reason: e.Explanation(), ReasonCode: e.ReasonCode(),
		Method: e.Method, AmountCents: e.AmountCents, Reference: e.Reference, BankReference: e.BankReference(),
		RailID: e.RailID, EndToEndID: e.EndToEndID, SettledAt: local(e.SettledAt), Attention: e.Attention,
	}
}

// Payment is an outcome together with the payment's details.
type Payment struct {
	Outcome
	Customer splitter.CustomerName `json:"customer,omitzero"`
	Payer    string                `json:"payer,omitzero"`
	BatchID  string                `json:"batchId"`
	// FileName is that of its batch, where a list or a page shows it.
	FileName string       `json:"fileName,omitzero"`
	Kind     payment.Kind `json:"kind"`
	// Date is the day on which it is, or was, to be paid.
	Date    splitter.Date `json:"date"`
	Line    int           `json:"line,omitzero"`
	Attempt int           `json:"attempt"`
	// Sent means that a call for this attempt may have reached the rail.
	Sent   bool      `json:"sent"`
	SentAt time.Time `json:"sentAt,omitzero"`
	DueAt  time.Time `json:"dueAt,omitzero"`
	Holds  []string  `json:"holds,omitempty"`
	// WaitsFor says why a pending or scheduled payment has no outcome yet.
	WaitsFor  payment.Wait `json:"waitsFor,omitzero"`
	BankOrder *BankOrder   `json:"bankOrder,omitzero"`
	// Version lets an action say what state it was decided on.
	Version etag.Tag `json:"version"`
	// Repeats is there for a payment that is held or cancelled as a repeat, or refused as a copy.
	Repeats *Repeat `json:"repeats,omitzero"`
	// StandsFor is there for an unchanged line of a corrected run. It names the payment
	// of an earlier batch whose state and history this one shows, and which its actions reach.
	StandsFor *Repeat `json:"standsFor,omitzero"`
	// PaidBy is the settled payment that surely made this one good. OrderedAgain is there for any payment that orders, or may order, its debt again.
	PaidBy       splitter.PaymentID `json:"paidBy,omitzero"`
	OrderedAgain *Successor         `json:"orderedAgain,omitzero"`
	// PaidAttempt is the attempt that paid, and OtherPayouts any that paid as well.
	PaidAttempt  int              `json:"paidAttempt,omitzero"`
	OtherPayouts []payment.Payout `json:"otherPayouts,omitempty"`
	// FaceValueCents is the amount in its barcode or BR Code, if that is not the amount paid.
	FaceValueCents int64 `json:"faceValueCents,omitzero"`
	// Payment is missing once retention has removed it.
	Payment     *splitter.Payment     `json:"payment,omitzero"`
	Payroll     bool                  `json:"payroll,omitzero"`
	Instruction *splitter.Instruction `json:"instruction,omitzero"`
	History     []Event               `json:"history,omitempty"`
	// OtherVersions are those of its batch. They come with History.
	OtherVersions []OtherVersion `json:"otherVersions,omitempty"`
}

// OfPayment describes an entry.
func OfPayment(e *payment.Entry) Payment {
	v := Payment{
		Outcome: OfOutcome(e), Customer: e.Batch.Customer, Payer: e.Batch.Payer, BatchID: e.Batch.ID, Line: e.Line, Attempt: e.Attempt,
		Sent: e.Sent(), SentAt: local(e.SentAt), DueAt: local(e.DueAt), Holds: e.Holds.Names(),
		Kind: e.Kind(), Date: e.Date, Version: e.ETag(), PaidAttempt: e.PaidAttempt(), OtherPayouts: e.OtherPayouts(),
	}
	if details, err := e.Details(); err == nil {
		v.Payment, v.Instruction, v.Payroll = &details.Payment, details.Instruction, details.Payroll
		v.FaceValueCents = payment.DifferingFaceValue(v.Payment)
	}
	return v
}

// OfLine describes an entry that shows a payment, which is itself unless it is a copy that stands for another.
func OfLine(e, shows *payment.Entry) Payment {
	if e == shows {
		return OfPayment(e)
	}
	v := OfPayment(e.Showing(shows))
	v.Version, v.StandsFor = shows.ETag(), OfRepeat(e, shows)
	return v
}

// Repeat is the payment that another repeats, as it stands now.
type Repeat struct {
	PaymentID   splitter.PaymentID `json:"paymentId"`
	BatchID     string             `json:"batchId"`
	Sequence    int                `json:"sequence"`
	State       payment.State      `json:"state"`
	Sent        bool               `json:"sent"`
	AmountCents int64              `json:"amountCents"`
	// Differs names what is not the same in the two.
	Differs []string `json:"differs"`
}

// Standing is the original's state or, if it has no outcome and cannot be stopped, "sent".
func (r *Repeat) Standing() string {
	if r.Sent && r.State.Open() {
		return string(payment.VerbSend)
	}
	return string(r.State)
}

// OfRepeat describes the original of an entry.
func OfRepeat(e, original *payment.Entry) *Repeat {
	return &Repeat{
		PaymentID: original.ID(), BatchID: original.Batch.ID, Sequence: original.Sequence(),
		State: original.State, Sent: original.Sent(), AmountCents: original.AmountCents, Differs: e.Differences(original),
	}
}

// Payee names who the payment is for, from the best field that its details have.
func (p Payment) Payee() string {
	if p.Payment == nil {
		return ""
	}
	payee := &p.Payment.Payee
	return cmp.Or(payee.Name, payee.PixKey, payee.TaxID, payee.Account)
}

// OfPayments describes a list of entries.
func OfPayments(entries []*payment.Entry) []Payment {
	list := make([]Payment, len(entries))
	for i, e := range entries {
		list[i] = OfPayment(e)
	}
	return list
}

// Event is a line of a payment's history.
type Event struct {
	At         time.Time       `json:"at"`
	Actor      string          `json:"actor"`
	ActorName  string          `json:"actorName,omitzero"`
	Event      payment.Verb    `json:"event"`
	Code       splitter.Code   `json:"code,omitzero"`
	Reason     message.Message `json:"reason,omitempty"`
	ReasonCode reason.Code     `json:"reasonCode,omitzero"`
}

// OfEvent describes an event.
func OfEvent(e payment.Event, nameOf NameOf) Event {
	return Event{
		At: local(e.At), Actor: e.Actor, ActorName: nameOf(e.Actor), Event: e.Verb,
		Code: e.Code, Reason: e.Reason.Message(), ReasonCode: e.Reason.Code,
	}
}

func local(t time.Time) time.Time { return t.In(calendar.SaoPaulo) }

// Lenient writes a file name that is not UTF-8 instead of failing on it.
var Lenient = jsontext.AllowInvalidUTF8(true)

// AttentionLabels says what each reason for attention means.
var AttentionLabels = map[payment.Attention]string{
	payment.PaidTwice:      "Paid twice by the rail, or may have been",
	payment.PaidAfterAll:   "Paid after being reported as not paid",
	payment.PartlyRefunded: "Paid, and refunded in part or by an unknown amount",
	payment.CopyAtBank:     "With a second order at the bank, which can still be cancelled there",
	payment.UnpaidCopy:     "Refused as copies of payments that then went unpaid",
}

// ToApproveText tells an approver what they would let go.
func ToApproveText(a *payment.ToApprove) message.Message {
	text := message.New("%s will go out, in %s", money.Reais(a.GoesOut.Cents), payment.Counted(a.GoesOut.Count))
	if a.StillHeld.Count == 0 {
		return text
	}
	return message.New("%s. Another %s, in %s, stays held until an operator releases it", text, money.Reais(a.StillHeld.Cents), payment.Counted(a.StillHeld.Count))
}
