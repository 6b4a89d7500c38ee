package view

import (
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A Successor is the payment that orders an unpaid one's debt again, as it stands now.
type Successor struct {
	PaymentID   splitter.PaymentID `json:"paymentId"`
	BatchID     string             `json:"batchId"`
	State       payment.State      `json:"state"`
	Date        splitter.Date      `json:"date"`
	AmountCents int64              `json:"amountCents"`
	// Guess means that it may be another debt, so the payment is still owed until a person confirms it.
	Guess bool            `json:"guess"`
	Note  message.Message `json:"note"`
}

// SetSuccessor describes the latest order for the debt of the payment's entry, unless that is a guess which pays nothing.
func (p *Payment) SetSuccessor(e, next *payment.Entry) {
	link, note := e.Successor(), e.DescribeSuccessor(next)
	if note.IsZero() {
		return
	}
	p.OrderedAgain = &Successor{
		PaymentID: next.ID(), BatchID: next.Batch.ID, State: next.State, Date: next.PaidOrDueOn(), AmountCents: next.AmountCents,
		Guess: link.Kind == payment.LinkOrderedAgain && !link.IsSure(), Note: note,
	}
	if link.Kind == payment.LinkPaidBy && link.To == next.Number && next.State == payment.Settled {
		p.PaidBy = next.ID()
	}
}
