// Package settlement is the contract between the daemon and a rail, which is
// whatever moves the money. A rail implements [Rail], and may also implement
// [LookUpRail] and [Provider]. Each rail that ships with remessa is a sub-package.
package settlement

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A Rail moves money.
type Rail interface {
	// Settle makes a payment or, if it was asked before, finds out what became
	// of it. However often it is called for one key, it pays at most once. It
	// sends nothing after ctx's deadline.
	Settle(ctx context.Context, request *Request) Response
}

// A LookUpRail can also be asked about an attempt without paying it.
type LookUpRail interface {
	// LookUp says what became of the request's own attempt, and of no other.
	LookUp(ctx context.Context, request *Request) Response
}

// A Request is one attempt at one payment.
type Request struct {
	splitter.Item
	// MayHaveBeenSent means that an earlier call for this attempt may have
	// reached the rail. Waited is the time since the first such call.
	MayHaveBeenSent bool
	Waited          time.Duration
	// RailID is the rail's own id, if it has given one.
	RailID string
	// AnyOwner means that a person has accepted whoever owns the destination.
	AnyOwner bool
}

// Key is the same for every call of one attempt, and for no other.
func (r *Request) Key() string {
	if r.Attempt == 1 {
		return r.PaymentID.String()
	}
	return fmt.Sprintf("%s-%d", r.PaymentID, r.Attempt)
}

// Status is what a rail knows of a payment.
type Status int

// The statuses. Unknown is the zero value, since it is the only safe default.
const (
	// Unknown means: ask again, under the same key.
	Unknown Status = iota
	// Accepted means that the rail has it, and has not finished.
	Accepted
	Settled
	// Refused means that this attempt did not pay, and never will.
	Refused
	// Unfunded is a refusal for the payer's lack of funds. It pauses that payer.
	Unfunded
	// Returned means that it was paid, and all of the money came back.
	Returned
	// Held means that only a person can decide. With CallError, it is an objection
	// that every payment might meet: the payment is held only if it fails
	// again, after AskAfter, and many in a row pause sending instead.
	Held
	// Absent is for a look-up alone: the rail has never seen this attempt.
	Absent
)

// A Hold is why a rail asks for a person.
type Hold int

// The reasons to hold a payment.
const (
	// HoldUnclear means that the rail's response is not
	// understood. An operator's release sends the payment again, under the same key.
	HoldUnclear Hold = iota
	// HoldOwner means that the destination belongs to someone other than the
	// payee. After a release, the request has AnyOwner set.
	HoldOwner
	// HoldUnknown means that the payment was sent, and that asking again is not
	// safe. An operator finds out at the bank, and resolves it.
	HoldUnknown
)

// A Response is what a rail says about an attempt.
type Response struct {
	Status Status
	// Attempt is the attempt that it is about. Zero means the request's own.
	Attempt int
	RailID  string
	// EndToEndID is the Banco Central's id for a PIX, if the rail tells it.
	EndToEndID string
	Code       splitter.Code
	// Reason is for people, and may hold personal data.
	Reason string
	// Hold says why, if the status is Held.
	Hold Hold
	// At is when it was paid, if the rail says.
	At time.Time
	// PartlyRefunded, with Settled, means that money came back, but not all of it, or not surely all. Reason says how much.
	PartlyRefunded bool
	// Order is as much as the rail tells of the amount and the destination that it has for the
	// attempt, or nil. Reconciling compares it with the journal.
	Order *splitter.Payment
	// AskAfter, if set, replaces the usual back-off.
	AskAfter time.Duration

	// NothingSent means that this call surely sent the rail nothing to pay. With
	// Absent, it means that the rail surely does not have the attempt, and is not merely slow to list it.
	NothingSent bool
	// CallError says why a call failed. It is logged, so it has no personal data.
	CallError string
	// PausesSending marks trouble that every other payment would meet too.
	PausesSending bool
	// PausesPayer marks trouble that every other payment of this payer would meet too.
	PausesPayer bool
	// RateLimited, with PausesPayer, marks a limit on calls that may be this payer's or everyone's.
	// All sending pauses once several payers meet it in a row.
	RateLimited bool
	// Isolated marks trouble with this payment alone, from a rail that is otherwise healthy.
	Isolated bool

	reason, callError *message.Message
}

// WithReason returns the response with a Reason that can also be shown in another language.
// A Reason that is set directly is shown as it is.
func (r Response) WithReason(why message.Message) Response {
	r.Reason, r.reason = why.String(), &why
	return r
}

// WithCallError is [Response.WithReason] for the CallError.
func (r Response) WithCallError(why message.Message) Response {
	r.CallError, r.callError = why.String(), &why
	return r
}

// ReasonMessage returns the Reason as a message.
func (r Response) ReasonMessage() message.Message { return message.Behind(r.Reason, r.reason) }

// CallErrorMessage returns the CallError as a message.
func (r Response) CallErrorMessage() message.Message { return message.Behind(r.CallError, r.callError) }

// A Provider is a rail whose own records of payments and balance can be read.
type Provider interface {
	// Updates yields the latest change to each payment since a time.
	Updates(ctx context.Context, since time.Time) iter.Seq2[Update, error]
	// Ledger yields every payment created in a range of days.
	Ledger(ctx context.Context, first, last splitter.Date) iter.Seq2[Update, error]
	BalanceCents(ctx context.Context) (int64, error)
}

// An Update is a provider's status update on one of our attempts.
type Update struct {
	Response
	PaymentID splitter.PaymentID
}
