package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/settle"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// compareLedger reads the provider's own list of payments.
func (s *Service) compareLedger(ctx context.Context, actor Actor, r *Reconciliation, days Days) error {
	paid := map[splitter.PaymentID]bool{}
	// A day more at each end, since the provider's days may not be São Paulo's.
	for record, err := range s.Provider.Ledger(ctx, calendar.AddDays(days.From, -1), calendar.AddDays(days.To, 1)) {
		if err != nil {
			return fmt.Errorf("%w: %w", ErrProvider, err)
		}
		e, err := s.entryOf(ctx, record.PaymentID)
		if err != nil {
			return err
		}
		detail := compare(&record, e, paid)
		if !days.cover(&record, e) {
			continue
		}
		r.Checked++
		if detail != "" {
			difference := Difference{PaymentID: record.PaymentID, Detail: detail}
			if e != nil {
				difference = differenceOf(e, detail)
			}
			difference.RailID, difference.AmountCents = record.RailID, record.AmountCents
			r.add(difference)
		}
	}
	from, to := days.span()
	for e, err := range s.visible(actor).EntriesInDays(ctx, days.From, days.To, from, to) {
		if err != nil {
			return err
		}
		if _, seen := paid[e.ID()]; e.State == payment.Settled && !seen && !e.SentAt.Before(from) && e.SentAt.Before(to) {
			r.add(differenceOf(e, notPaidThere))
		}
	}
	return nil
}

// entryOf returns nil for a payment that the journal does not have.
func (s *Service) entryOf(ctx context.Context, id splitter.PaymentID) (e *payment.Entry, err error) {
	number, err := s.journal.Locate(ctx, id)
	if err == nil {
		e, err = s.journal.Entry(ctx, number)
	}
	if errors.Is(err, payment.ErrNotFound) {
		return nil, nil //nolint:nilnil // That is a finding, and no fault.
	}
	return e, err
}

// cover reports whether a provider's record belongs to the days, by its own time or by the journal's.
// One that neither dates is kept, so that no day leaves it out.
func (r Days) cover(record *settlement.Update, e *payment.Entry) bool {
	times := []time.Time{record.At}
	if e != nil {
		times = append(times, e.SentAt, e.SettledAt)
	}
	times = slices.DeleteFunc(times, time.Time.IsZero)
	from, to := r.span()
	return len(times) == 0 || slices.ContainsFunc(times, func(t time.Time) bool { return !t.Before(from) && t.Before(to) })
}

// compare describes how a provider's record differs from the journal's entry, if it does.
// It adds the payment to paid: true if it is settled, false if it was only returned.
func compare(record *settlement.Update, e *payment.Entry, paid map[splitter.PaymentID]bool) string {
	settled := record.Status == settlement.Settled
	if !settled && record.Status != settlement.Returned {
		return ""
	}
	twice := settled && paid[record.PaymentID]
	paid[record.PaymentID] = paid[record.PaymentID] || settled
	switch {
	case twice:
		return paidTwice
	case e == nil:
		return "paid there, and not in this journal"
	}
	response := settle.ResponseOf(&record.Response, record.Attempt)
	return e.Disagreement(&response, record.AmountCents)
}
