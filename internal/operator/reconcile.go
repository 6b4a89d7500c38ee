package operator

import (
	"cmp"
	"context"
	"errors"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/view"
	"github.com/remessa/remessa/splitter"
)

const maxDifferences = 1_000

// A Reconciliation lists what the rail and the journal disagree on.
type Reconciliation struct {
	From splitter.Date `json:"from"`
	To   splitter.Date `json:"to"`
	// Compared is false for a rail that can be neither read nor asked. Only
	// unknown outcomes are listed then.
	Compared        bool         `json:"compared"`
	Checked         int          `json:"checked"`
	Differences     []Difference `json:"differences"`
	MoreDifferences int          `json:"moreDifferences"`
}

// A Difference is one disagreement.
type Difference struct {
	PaymentID   splitter.PaymentID `json:"paymentId"`
	RailID      string             `json:"railId,omitzero"`
	AmountCents int64              `json:"amountCents"`
	Detail      string             `json:"detail"`
	// InJournal is false for a payment that only the rail has. Payee is for people.
	InJournal bool   `json:"-"`
	Payee     string `json:"-"`
}

func differenceOf(e *payment.Entry, detail string) Difference {
	return Difference{PaymentID: e.ID(), RailID: e.RailID, AmountCents: e.AmountCents, Detail: detail, InJournal: true, Payee: view.OfPayment(e).Payee()}
}

func (r *Reconciliation) add(d Difference) {
	if len(r.Differences) == maxDifferences {
		r.MoreDifferences++
		return
	}
	r.Differences = append(r.Differences, d)
}

// ErrProvider means that the rail's records could not be read.
var ErrProvider = errors.New("the rail's records could not be read")

// Reconcile compares the payments sent in a range of days. It changes nothing.
func (s *Service) Reconcile(ctx context.Context, actor Actor, days Days) (*Reconciliation, error) {
	r := &Reconciliation{From: days.From, To: days.To, Compared: true}
	switch {
	case s.Provider != nil && actor.scope == payment.Scope{}: // The provider lists everyone's payments.
		return r, s.compareLedger(ctx, actor, r, days)
	case s.Inquirer.CanAsk():
		return r, s.compareByLookUp(ctx, actor, r, days)
	}
	r.Compared = false
	from, to := days.span()
	unknown, err := s.visible(actor).UnknownBetween(ctx, from, to, maxDifferences)
	for _, e := range unknown {
		r.add(differenceOf(e, noOutcome))
	}
	return r, err
}

const (
	noOutcome    = "sent, and the rail has given no outcome"
	paidTwice    = "paid twice there"
	notPaidThere = "settled here, and not paid there"
)

// compareByLookUp asks about each attempt of each payment. It cannot see what
// was paid there and is not in this journal at all.
func (s *Service) compareByLookUp(ctx context.Context, actor Actor, r *Reconciliation, days Days) error {
	var page []*payment.Entry
	compare := func() {
		for i, responses := range s.Inquirer.EveryAttempt(ctx, page) {
			r.Checked++
			if detail := differenceIn(page[i], responses); detail != "" {
				r.add(differenceOf(page[i], detail))
			}
		}
		page = page[:0]
	}
	from, to := days.span()
	for e, err := range s.visible(actor).EntriesInDays(ctx, days.From, days.To, from, to) {
		if err != nil {
			return err
		}
		if !e.IsInstruction && e.Comparable() {
			page = append(page, e)
		}
		if len(page) == paymentsPerChunk {
			compare()
		}
	}
	compare()
	return nil
}

func differenceIn(e *payment.Entry, responses []payment.Response) string {
	var detail string
	payouts, returns := 0, 0
	for _, response := range responses {
		switch response.Status {
		case payment.RailUnknown:
			return "the rail cannot tell: " + cmp.Or(response.CallError, response.Reason)
		case payment.RailSettled:
			payouts++
		case payment.RailReturned:
			returns++
		default:
		}
		detail = cmp.Or(detail, e.Disagreement(&response, 0))
	}
	switch {
	case payouts > 1:
		return paidTwice
	case detail != "":
		return detail
	case e.State == payment.Settled && payouts+returns == 0:
		return notPaidThere
	case e.State.Open() && e.Sent():
		return noOutcome
	}
	return ""
}
