package operator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// A listing is what a provider's ledger has about one payment.
type listing struct {
	comparison
	// counted means that the payment is in Checked, and reported that it is among the differences.
	counted, reported bool
}

// compareLedger reads the provider's own list of payments, and then seeks in the journal what that list lacks.
func (s *Service) compareLedger(ctx context.Context, actor auth.Actor, r *Reconciliation, days calendar.Days) error {
	listings := map[splitter.PaymentID]listing{}
	// A day more at each end, since the provider's days may not be São Paulo's.
	for record, err := range s.Provider.Ledger(ctx, calendar.AddDays(days.From, -1), calendar.AddDays(days.To, 1)) {
		if err != nil {
			return message.Errorf("%w: %w", ErrProvider, err)
		}
		// A payment that the journal does not have is a difference, and not a fault. e is nil then.
		e, err := s.journal.EntryByID(ctx, record.PaymentID)
		if err != nil && !errors.Is(err, payment.ErrNotFound) {
			return err
		}
		l, response := listings[record.PaymentID], pay.ResponseOf(&record.Response, record.Attempt)
		l.add(e, &response)
		if cover(days, &record, e) {
			l.report(r, &record, e)
		}
		listings[record.PaymentID] = l
	}
	from, to := days.Span()
	for e, err := range s.visible(actor).EntriesInDays(ctx, days) {
		if err != nil {
			return err
		}
		l := listings[e.ID()]
		if l.reported || !goesByRail(e) || e.SentAt.Before(from) || !e.SentAt.Before(to) {
			continue
		}
		if !l.counted {
			r.Checked++
		}
		if detail := l.difference(e); !detail.IsZero() {
			r.add(differenceOf(e, detail))
		}
	}
	return nil
}

// report counts the payment, and lists a difference that the records so far already show.
func (l *listing) report(r *Reconciliation, record *settlement.Update, e *payment.Entry) {
	if !l.counted {
		r.Checked++
	}
	l.counted = true
	// A second payout is listed even after another difference.
	again := l.payouts > 1 && record.Status == settlement.Settled
	if !again && (l.reported || l.detail.IsZero()) {
		return
	}
	difference := Difference{PaymentID: record.PaymentID, Detail: l.difference(e)}
	if e != nil {
		difference = differenceOf(e, difference.Detail)
	}
	difference.RailID, l.reported = record.RailID, true
	if record.Order != nil {
		difference.AmountCents = cmp.Or(record.Order.AmountCents, difference.AmountCents)
	}
	r.add(difference)
}

// cover reports whether a provider's record belongs to the days, by its own time or by the journal's.
// One that neither dates is kept, so that no day leaves it out.
func cover(days calendar.Days, record *settlement.Update, e *payment.Entry) bool {
	times := []time.Time{record.At}
	if e != nil {
		times = append(times, e.SentAt, e.SettledAt)
	}
	times = slices.DeleteFunc(times, time.Time.IsZero)
	from, to := days.Span()
	return len(times) == 0 || slices.ContainsFunc(times, func(t time.Time) bool { return !t.Before(from) && t.Before(to) })
}
