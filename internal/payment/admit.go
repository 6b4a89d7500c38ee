package payment

import (
	"cmp"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// Rules are the settings that a payment's transitions depend on.
type Rules struct {
	// SendFrom is when a scheduled payment goes out on its day.
	SendFrom calendar.TimeOfDay
	// TakePastDates accepts payments dated in the past, so that old files can be tried in the sandbox.
	TakePastDates bool
	// HoldRepeats lists the repeat rules that are turned on. A payment that matches one is held.
	HoldRepeats []account.RepeatRule
	// RepeatDays is for how many days a payment with the same reference, payee and amount
	// counts as a repeat.
	RepeatDays int
	// Screen, if set, returns a refusal for a payment that the rail cannot pay.
	Screen func(*splitter.Details) *splitter.Refusal
	Rail   Rail
	// Hours is nil for a rail that is always open.
	Hours *account.Hours
	// CallTimeout is how long after marking a payment sent a call may still go out.
	CallTimeout time.Duration
}

// RefusalFor returns the reason, if any, to refuse an item accepted on a day.
func (r *Rules) RefusalFor(item *splitter.Item, accepted splitter.Date) *splitter.Refusal {
	pays, faultyCode := item.Instruction == nil, verifyBRCode(&item.Payment)
	switch {
	case item.Refusal != nil:
		return item.Refusal
	case !pays && item.Instruction.Action == splitter.ChangeAmount:
		return splitter.Refuse(CodeUnsupported, message.New("an amount cannot be changed: cancel the payment and include it again"))
	case !pays && item.Instruction.Action == splitter.Unsupported:
		return splitter.Refuse(CodeUnsupported, message.New("the instruction is not supported"))
	case !pays && item.Instruction.Action != splitter.ChangeDate:
		return nil
	case item.Payment.Date < accepted && !r.TakePastDates:
		return splitter.Refuse(CodeDate, message.New("its date, %s, had passed when the batch was accepted on %s", message.Date(item.Payment.Date), message.Date(accepted)))
	case pays && isTransferToAnotherBank(&item.Details):
		return splitter.Refuse(CodeBank, message.New("an internal transfer cannot go to a bank other than the payer's: send it as a TED or a PIX"))
	case pays && faultyCode != nil:
		return splitter.Refuse(CodeQRCode, message.Of(faultyCode))
	case pays && r.Screen != nil:
		return r.Screen(&item.Details)
	}
	return nil
}

// isTransferToAnotherBank catches what a gateway could credit to the same account number at the payer's bank.
func isTransferToAnotherBank(d *splitter.Details) bool {
	bank := d.Payment.Payee.Bank
	return d.Payment.Method == splitter.Transfer && bank != "" && d.Payer.Bank != "" && bank != d.Payer.Bank
}

// NewEntry builds the journal entry for an item. It depends on the batch and the rules
// alone, not on the clock, so staging that is resumed after a crash gives the same entries.
func (r *Rules) NewEntry(batch *Batch, item *splitter.Item) (*Entry, error) {
	body, err := json.Marshal(&item.Details)
	if err != nil {
		return nil, fmt.Errorf("encode payment %s: %w", item.PaymentID, err)
	}
	p := &item.Payment
	e := &Entry{
		Number:            batch.First + int64(item.Sequence) - 1,
		Batch:             &batch.BatchHeader,
		Line:              item.Line,
		Method:            p.Method,
		AmountCents:       p.AmountCents,
		Reference:         p.Reference,
		Document:          p.Payee.TaxID,
		PayeeName:         p.Payee.Name,
		decoded:           &item.Details,
		IsInstruction:     item.Instruction != nil,
		UnmetCancellation: item.Instruction != nil && item.Instruction.Action == splitter.Cancel,
		Fingerprint:       fingerprint.Of(&item.Details),
		Body:              string(body),
		Status:            Status{State: Pending, Date: p.Date, Attempt: 1, UpdatedAt: batch.AcceptedAt},
	}
	e.Link(LinkResends, item.Resends, Certain)
	accepted := r.dayAccepted(&batch.BatchHeader, p.Date)
	if refusal := r.RefusalFor(item, accepted); refusal != nil {
		e.State, e.Code, e.Reason, e.NeedsDeadLetter = Refused, refusal.Code, reason.Invalid.Saying(refusal.Message()), true
		e.Unseen = true
		return e, nil
	}
	if e.IsInstruction {
		return e, nil
	}
	e.Holds = HoldsOnArrival(p, batch.Date)
	if item.Blocked {
		e.Holds |= HoldBlocked
	}
	if batch.NeedsApproval {
		e.Holds |= HoldApproval
	}
	if accepted < batch.Date {
		e.Holds |= HoldOverdue
		e.Reason = reason.DatePassed.With()
	}
	e.doubtIfAfterRestore()
	switch {
	case e.Holds != 0:
		e.State = Held
	case e.Date > batch.Date:
		e.State, e.DueAt = Scheduled, r.SendFrom.On(e.Date)
	}
	return e, nil
}

// For returns the rules with a customer's own settings. A nil customer is the institution.
func (r *Rules) For(c *account.Customer) *Rules {
	if c == nil {
		return r
	}
	own := *r
	own.RepeatDays = cmp.Or(c.RepeatDays, r.RepeatDays)
	if c.HoldRepeats != nil {
		own.HoldRepeats = c.HoldRepeats
	}
	return &own
}
