package view

import (
	"cmp"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/unusual"
	"github.com/remessa/remessa/splitter"
)

// Unusual is what a person should look at before a batch is paid.
type Unusual struct {
	// Total tallies the payments that were looked at.
	Total payment.Tally `json:"total"`
	// Account is the bank account that pays by file, if there is one.
	Account account.Name `json:"account,omitzero"`
	Debits  []Debit      `json:"debits"`

	Largest         UnusualList `json:"largest"`
	NewDestinations UnusualList `json:"newDestinations"`
	OddAmounts      UnusualList `json:"oddAmounts"`
	EqualRows       UnusualList `json:"equalRows"`
	OddDates        UnusualList `json:"oddDates"`
	NewPayees       UnusualList `json:"newPayees"`
}

// A Debit tallies what one payer pays from one account.
type Debit struct {
	Payer string `json:"payer,omitzero"`
	// Account has the bank, the branch and the number, or is empty if the file names none.
	Account string `json:"account,omitzero"`
	payment.Tally
}

// An UnusualList tallies the payments that are unusual in one way, and has the largest of them first.
type UnusualList struct {
	payment.Tally
	Payments []UnusualLine `json:"payments"`
}

// Unlisted counts the payments that the list has no room for.
func (l UnusualList) Unlisted() int { return l.Count - len(l.Payments) }

// A Transfer says who gets how much, where and when.
type Transfer struct {
	Payee       string          `json:"payee"`
	Document    string          `json:"document,omitzero"`
	Method      splitter.Method `json:"method"`
	Destination string          `json:"destination"`
	AmountCents int64           `json:"amountCents"`
	Date        splitter.Date   `json:"date"`
}

// An UnusualLine is a payment in an [UnusualList].
type UnusualLine struct {
	Sequence int `json:"sequence"`
	Line     int `json:"line,omitzero"`
	Transfer
	Reference      string `json:"reference,omitzero"`
	FaceValueCents int64  `json:"faceValueCents,omitzero"`

	// Each of these is set only in the list that it explains.
	Percent    int              `json:"percent,omitzero"`
	Before     *EarlierTransfer `json:"before,omitzero"`
	UsualCents int64            `json:"usualCents,omitzero"`
	// Equals is the sequence of the first row that is equal to this one.
	Equals  int             `json:"equals,omitzero"`
	OddDate unusual.OddDate `json:"oddDate,omitzero"`
}

// An EarlierTransfer is a payment to a payee's known destination.
type EarlierTransfer struct {
	PaymentID splitter.PaymentID `json:"paymentId"`
	Transfer
}

// OfUnusual describes the findings about a batch. earlier has the payments that its new destinations are compared with.
func OfUnusual(b *payment.BatchHeader, f *unusual.Findings, earlier map[int64]*payment.Entry) *Unusual {
	list := func(found unusual.List, explain func(*UnusualLine, *unusual.Line)) UnusualList {
		v := UnusualList{Tally: found.Tally}
		for _, line := range found.Lines {
			described := unusualLineOf(line.Entry(b))
			explain(&described, &line)
			v.Payments = append(v.Payments, described)
		}
		return v
	}
	v := &Unusual{
		Total: f.Total, Account: b.Account,
		Largest: list(f.Largest, func(v *UnusualLine, l *unusual.Line) {
			v.Percent = int(100 * float64(l.AmountCents) / float64(f.Total.Cents))
		}),
		NewDestinations: list(f.NewDestinations, func(v *UnusualLine, l *unusual.Line) {
			if e := earlier[l.Other]; e != nil {
				v.Before = &EarlierTransfer{e.ID(), unusualLineOf(e).Transfer}
			}
		}),
		OddAmounts: list(f.OddAmounts, func(v *UnusualLine, l *unusual.Line) { v.UsualCents = l.UsualCents }),
		EqualRows:  list(f.EqualRows, func(v *UnusualLine, l *unusual.Line) { v.Equals = int(l.Other-b.First) + 1 }),
		OddDates:   list(f.OddDates, func(v *UnusualLine, l *unusual.Line) { v.OddDate = l.OddDate }),
		NewPayees:  list(f.NewPayees, func(*UnusualLine, *unusual.Line) {}),
	}
	for _, d := range f.Debits {
		v.Debits = append(v.Debits, Debit{d.TaxID, payment.AccountText(d.Bank, d.Branch, d.Account), d.Tally})
	}
	return v
}

func unusualLineOf(e *payment.Entry) UnusualLine {
	described := OfPayment(e)
	p := cmp.Or(described.Payment, &splitter.Payment{})
	return UnusualLine{
		Sequence: e.Sequence(), Line: e.Line, Reference: p.Reference, FaceValueCents: described.FaceValueCents,
		Transfer: Transfer{
			Payee: described.Payee(), Document: p.Payee.TaxID, Method: p.Method, Destination: described.Destination(),
			AmountCents: e.AmountCents, Date: e.Date,
		},
	}
}

// Destination is the key, account or barcode that the payment goes to. It is empty after retention.
func (p Payment) Destination() string {
	if p.Payment == nil {
		return ""
	}
	return payment.DestinationOf(p.Payment)
}
