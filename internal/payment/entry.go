package payment

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/kit/notfound"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// ErrNotFound means that the journal has no such batch or payment.
var ErrNotFound = notfound.Err

// An Entry is one payment, or one instruction, in the journal.
type Entry struct {
	// Number is the payment's place in the whole journal: its nosso número.
	Number int64
	Batch  *BatchHeader
	Line   int

	Method      splitter.Method
	AmountCents int64
	Reference   string
	// Document is the payee's CPF or CNPJ. It and PayeeName are also in Body, and spare an export decoding that.
	Document, PayeeName string
	IsInstruction       bool
	// UnmetCancellation marks a cancellation until it has stopped its payee from being paid.
	UnmetCancellation bool
	Fingerprint       fingerprint.Fingerprint
	// Body is the [splitter.Details] in JSON, or empty once retention has removed it.
	Body string

	// decoded is what a new entry's Body was made from.
	decoded *splitter.Details

	Status
	// Saves counts the changes that the journal has stored.
	Saves int
	// ChildSaves counts the saves that changed its child rows: Attempts, Links and FormerDates.
	ChildSaves int
	// Events are those that transitions have added since the entry was loaded.
	Events []Event
}

// Status is the part of an entry that transitions change.
type Status struct {
	State  State
	Code   splitter.Code
	Reason reason.Reason
	Holds  Holds
	// Waived is the holds that a person has lifted, so that the payment is not held for them again.
	Waived    Holds
	Attention Attention
	// Unseen is set by a refusal or a return, until a person marks it as seen.
	Unseen bool
	// Date is the day on which it is to be paid.
	Date splitter.Date
	// ReleasedOn is the day on which a hold, a pause or a closed bank let it go, if that was after its date.
	ReleasedOn splitter.Date

	// The three lists are shared between copies of a Status, so they are replaced and never changed in place.
	Attempts []Attempt
	Links    []Link
	// FormerDates are the days that it was moved from, or that an earlier attempt was sent on, oldest first.
	FormerDates []calendar.Day

	// InDoubt means that the journal was restored, and the rail has yet to be asked about it.
	InDoubt bool

	// DueAt is when the scheduler publishes the payment again. While it is
	// zero, a pending payment is on the queue or with a worker.
	DueAt time.Time
	// Parked payments are due, and wait for sending to resume.
	Parked bool
	// AwaitsFile means that a worker has taken its message, and it waits to be put in a [BankFile].
	AwaitsFile bool
	// NeedsDeadLetter means that a refusal has yet to go to the dead-letter queue.
	NeedsDeadLetter bool

	Attempt int
	// Calls counts the calls to the rail, so that a late response can be told from the current one.
	Calls int
	// SentAt is when this attempt was first marked sent.
	SentAt time.Time
	// SentTo is where this attempt was sent. No other rail is asked about it.
	SentTo RailName
	// BankOrder is zero unless this attempt is in a bank file.
	BankOrder BankOrder
	// NoCallsUntil is set while a person is looking for the payment at the bank.
	NoCallsUntil time.Time
	// Deadline is when the last call must have ended. Calling is set until its response is recorded.
	Deadline time.Time
	Calling  bool
	// Failing means that the last call ended in an error.
	Failing bool
	RailID  string
	// EndToEndID is that of the PIX which RailID names, if the rail gave it.
	EndToEndID string
	// SettledAt is kept even if the payment is later returned.
	SettledAt time.Time
	// AttemptFailed means that the rail refused the current attempt, or that a person found it not paid.
	AttemptFailed bool
	// OriginalUnpaid means that the payment was refused as a copy, and its original then went unpaid.
	OriginalUnpaid bool
	// Misread means that it was sent before an upgrade, and its file may now
	// read differently. It gets no further attempt.
	Misread bool

	// Revision is the journal's count of changes when the outcome last changed.
	Revision  int64
	UpdatedAt time.Time
}

// HasRetryableRefusal reports whether the payment was refused for a reason other than its own fields.
// It stays true while a restore holds that payment, since a forgotten retry may have paid it.
func (s *Status) HasRetryableRefusal() bool { return s.AttemptFailed || s.OriginalUnpaid }

// CanRetry reports whether the payment stands refused, and the refusal allows a new attempt.
func (s *Status) CanRetry() bool { return s.State == Refused && s.HasRetryableRefusal() }

// Equal reports whether every field and every list is the same in both.
func (s *Status) Equal(other *Status) bool { return reflect.DeepEqual(s, other) }

// AddFormerDate adds a day to FormerDates, unless it is zero or there already.
func (s *Status) AddFormerDate(day calendar.Day) {
	if day != 0 && !slices.Contains(s.FormerDates, day) {
		s.FormerDates = append(slices.Clip(s.FormerDates), day)
	}
}

// Sequence is the payment's place in its batch, from 1.
func (e *Entry) Sequence() int { return int(e.Number-e.Batch.First) + 1 }

// ID returns the payment's id.
func (e *Entry) ID() splitter.PaymentID { return e.Batch.Key.PaymentID(e.Sequence()) }

// BankReference is Number as a retorno gives it. Nine digits fit every bank.
func (e *Entry) BankReference() string { return fmt.Sprintf("%09d", e.Number) }

// Sent reports whether a call for this attempt may have reached the rail.
func (s *Status) Sent() bool { return !s.SentAt.IsZero() }

// Unsent reports whether the payment can still be changed or cancelled.
func (e *Entry) Unsent() bool { return e.requireUnsent() == nil }

// Tally counts this one payment.
func (e *Entry) Tally() Tally { return Tally{Count: 1, Cents: e.AmountCents} }

// Details decodes the body.
func (e *Entry) Details() (splitter.Details, error) {
	if e.decoded != nil {
		return *e.decoded, nil
	}
	if e.Damaged() {
		return splitter.Details{}, errDamagedDetails
	}
	return decodeDetails(e.Body, e.ID())
}

func decodeDetails(body string, id splitter.PaymentID) (details splitter.Details, err error) {
	if json.Unmarshal([]byte(body), &details) != nil {
		// The decoder's own message would quote the payment.
		return details, message.Errorf("the details of payment %s are missing or damaged", id)
	}
	return details, nil
}

// Envelope describes the entry as an item of its batch.
func (e *Entry) Envelope() splitter.Envelope {
	envelope := e.Batch.Envelope(e.Sequence())
	envelope.Attempt = e.Attempt
	if e.State == Refused {
		envelope.Refusal = &splitter.Refusal{Code: e.Code, Reason: e.Reason.String()}
	}
	return envelope
}

// Message is the entry as it is published. A rail's item has no state, since
// every call under one idempotency key must have the same body.
func (e *Entry) Message() (broker.Message, error) {
	envelope := e.Envelope()
	envelope.State = splitter.State(e.State)
	return envelope.Message(e.Body)
}

// OutcomeCode is empty until there is an outcome. A held payment may keep the
// code with which it is to be refused.
func (s *Status) OutcomeCode() splitter.Code {
	if s.State.Open() {
		return ""
	}
	return s.Code
}

// Occurrence is the code that a retorno gives: BD until there is an outcome.
func (s *Status) Occurrence() splitter.Code {
	if s.State.Open() {
		return CodeAccepted
	}
	return s.Code
}

// reasons lists why the payment is in its state: the holds that explain themselves, and then its own reason.
func (s *Status) reasons() (reasons []reason.Reason) {
	for _, n := range holdNames {
		if s.Holds&n.hold != 0 && n.explanation != "" {
			reasons = append(reasons, n.explanation.With())
		}
	}
	if !s.Reason.IsZero() {
		reasons = append(reasons, s.Reason)
	}
	return reasons
}

// Explanation joins all the reasons why the payment is in its state.
func (s *Status) Explanation() message.Message {
	var sentences []message.Message
	for _, r := range s.reasons() {
		sentences = append(sentences, r.Message())
	}
	return message.Join("; ", sentences...)
}

// ReasonCode is the code of the first reason in the explanation, if there is one.
func (s *Status) ReasonCode() reason.Code { return cmp.Or(s.reasons()...).Code }

// nameOf names another payment, for a reason that is stored with e. If e's submitter
// may not see the other payment, the name leaves out its id.
func (e *Entry) nameOf(other *Entry) message.Message {
	if !e.Batch.MaySee(other.Batch) {
		return message.New("a payment from another submitter")
	}
	return message.New("payment %s (number %d of batch %s)", other.ID(), other.Sequence(), other.Batch.ID)
}

// A Loader returns another payment, in the same transaction. What a transition
// changes in it is saved too.
type Loader func(number int64) (*Entry, error)
