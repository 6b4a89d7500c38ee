package lifecycle

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/calendar"
	"github.com/remessa/remessa/splitter"
)

// Rules are the settings that decide a payment's first state.
type Rules struct {
	// SendFrom is when a scheduled payment goes out on its day.
	SendFrom calendar.TimeOfDay
	// TakePastDates is for the sandbox, where old files are tried.
	TakePastDates bool
	// HoldRepeats lists the rows of the repeat table that hold.
	HoldRepeats []RepeatRule
	// Screen, if set, says what the rail cannot pay.
	Screen func(*splitter.Order) *splitter.Refusal
}

// Verdict returns the reason, if any, to refuse an item accepted on a day.
func (r *Rules) Verdict(item *splitter.Item, accepted splitter.Date) *splitter.Refusal {
	pays := item.Instruction == nil
	switch {
	case item.Refusal != nil:
		return item.Refusal
	case !pays && item.Instruction.Action == splitter.ChangeAmount:
		return &splitter.Refusal{Code: CodeUnsupported,
			Reason: "an amount cannot be changed: cancel the payment and include it again"}
	case !pays && item.Instruction.Action != splitter.ChangeDate:
		return nil
	case item.Payment.Date < accepted && !r.TakePastDates:
		return &splitter.Refusal{Code: CodeDate,
			Reason: fmt.Sprintf("its date, %s, had passed when the batch was accepted on %s", item.Payment.Date, accepted)}
	case pays && r.Screen != nil:
		return r.Screen(&item.Order)
	}
	return nil
}

// NewEntry enters an item in the books. It depends on the batch and the rules
// alone, not on the clock, so a split that is resumed gives the same entries.
func (r *Rules) NewEntry(batch *Batch, item *splitter.Item) (*Entry, error) {
	body, err := json.Marshal(&item.Order)
	if err != nil {
		return nil, fmt.Errorf("encode payment %s: %w", item.PaymentID, err)
	}
	payment := &item.Payment
	e := &Entry{
		Number:        batch.First + int64(item.Sequence) - 1,
		Batch:         &batch.Identity,
		Line:          item.Line,
		Method:        payment.Method,
		AmountCents:   payment.AmountCents,
		Reference:     payment.Reference,
		Document:      payment.Payee.TaxID,
		IsInstruction: item.Instruction != nil,
		Body:          string(body),
		Status:        Status{State: Pending, Date: payment.Date, Attempt: 1, UpdatedAt: batch.AcceptedAt},
	}
	// A payment that may have been made on its day must not be reported as refused.
	accepted := batch.Date
	if batch.AfterRestore && !r.TakePastDates {
		accepted = min(accepted, payment.Date)
	}
	if refusal := r.Verdict(item, accepted); refusal != nil {
		e.State, e.Code, e.Reason, e.OwesLetter = Refused, refusal.Code, refusal.Reason, true
		return e, nil
	}
	if e.IsInstruction {
		return e, nil
	}
	e.Print = printOf(&item.Order)
	if item.Blocked {
		e.Holds |= HoldBlocked
	}
	if batch.NeedsApproval {
		e.Holds |= HoldApproval
	}
	if accepted < batch.Date {
		e.Holds |= HoldOverdue
		e.Reason = "its date has passed, and it may have been paid since the backup: release it only if it was accepted then"
	}
	switch {
	case e.Holds != 0:
		e.State = Held
	case e.Date > batch.Date:
		e.State, e.DueAt = Scheduled, r.SendFrom.On(e.Date)
	}
	return e, nil
}

// reopen puts an unsent payment back on its way, unless something holds it.
func (r *Rules) reopen(e *Entry, now time.Time) {
	e.Code, e.Parked = "", false
	switch {
	case e.Holds != 0:
		e.State, e.DueAt = Held, time.Time{}
	case e.Date > calendar.DateOf(now):
		e.State, e.DueAt = Scheduled, r.SendFrom.On(e.Date)
	default:
		e.State, e.DueAt = Pending, now
	}
}
