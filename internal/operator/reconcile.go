package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/settle"
	"github.com/remessa/remessa/settlement"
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
	unknown, err := s.visible(actor).Unknown(ctx, s.Now(), maxDifferences)
	for _, e := range unknown {
		r.add(Difference{e.ID(), e.RailID, e.AmountCents, noOutcome})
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
				r.add(Difference{page[i].ID(), page[i].RailID, page[i].AmountCents, detail})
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

func (s *Service) compareLedger(ctx context.Context, actor Actor, r *Reconciliation, days Days) error {
	paid := map[splitter.PaymentID]bool{}
	// A day more at each end, since the provider's days may not be São Paulo's.
	for record, err := range s.Provider.Ledger(ctx, calendar.AddDays(days.From, -1), calendar.AddDays(days.To, 1)) {
		if err != nil {
			return fmt.Errorf("%w: %w", ErrProvider, err)
		}
		r.Checked++
		detail, err := s.compare(ctx, &record, paid)
		if err != nil {
			return err
		}
		if detail != "" {
			r.add(Difference{record.PaymentID, record.RailID, record.AmountCents, detail})
		}
	}
	from, to := days.span()
	for e, err := range s.visible(actor).EntriesInDays(ctx, days.From, days.To, from, to) {
		if err != nil {
			return err
		}
		if _, seen := paid[e.ID()]; e.State == payment.Settled && !seen && !e.SentAt.Before(from) && e.SentAt.Before(to) {
			r.add(Difference{e.ID(), e.RailID, e.AmountCents, notPaidThere})
		}
	}
	return nil
}

// compare describes how a provider's record differs from the journal, if it does.
// It adds the payment to paid: true if it is settled, false if it was only returned.
func (s *Service) compare(ctx context.Context, record *settlement.Update, paid map[splitter.PaymentID]bool) (string, error) {
	settled := record.Status == settlement.Settled
	if !settled && record.Status != settlement.Returned {
		return "", nil
	}
	twice := settled && paid[record.PaymentID]
	paid[record.PaymentID] = paid[record.PaymentID] || settled

	var e *payment.Entry
	number, err := s.journal.Locate(ctx, record.PaymentID)
	if err == nil {
		e, err = s.journal.Entry(ctx, number)
	}
	switch {
	case twice:
		return paidTwice, nil
	case errors.Is(err, payment.ErrNotFound):
		return "paid there, and not in this journal", nil
	case err != nil:
		return "", err
	}
	response := settle.ResponseOf(&record.Response, record.Attempt)
	return e.Disagreement(&response, record.AmountCents), nil
}
