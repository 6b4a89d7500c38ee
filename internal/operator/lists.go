package operator

import (
	"context"
	"errors"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// Batches lists the batches that an actor sees, newest first.
func (s *Service) Batches(ctx context.Context, actor auth.Actor, at Cursor) (Page[*payment.Batch], error) {
	submitter := actor.Name
	if actor.May(auth.SeeAll) {
		submitter = ""
	}
	return list[*payment.Batch]{
		number: func(b *payment.Batch) int64 { return b.First },
		read: func(w journal.Window) ([]*payment.Batch, error) {
			batches, err := s.visible(actor).Batches(ctx, submitter, w)
			if err != nil {
				return nil, err
			}
			return batches, s.journal.FillCopied(ctx, batches...)
		},
	}.page(at)
}

// A Listed is a batch in a list that counts each payment once, in the newest version that has it.
type Listed struct {
	view.Batch
	// CountedIn, if set, is the newer version that has some of the batch's payments. Total and Breakdown leave those out.
	CountedIn *payment.Batch
}

// CountOnce describes a batch for a list of batches, whose totals a reader will add up.
func (s *Service) CountOnce(ctx context.Context, actor auth.Actor, b *payment.Batch) (Listed, error) {
	listed := Listed{Batch: view.OfBatch(b, s.Sandbox)}
	newer, err := s.journal.CountedIn(ctx, b)
	switch {
	case errors.Is(err, payment.ErrNotFound):
		return listed, nil
	case err != nil, !actor.MayOn(auth.SeeTotals, &newer.BatchHeader):
		return listed, err
	}
	remainder, err := s.journal.Remainder(ctx, b)
	listed.CountedIn, listed.Breakdown, listed.Total = newer, view.OfBreakdown(remainder), remainder.Sum(payment.Filter{}).Count
	return listed, err
}

// Payments lists, in order, those of a batch's payments that match a filter. A hidden payroll has none.
func (s *Service) Payments(ctx context.Context, actor auth.Actor, b *payment.Batch, f payment.Filter, at Cursor) (Page[*payment.Entry], error) {
	return list[*payment.Entry]{
		rising: true,
		number: func(e *payment.Entry) int64 { return int64(e.Sequence()) },
		read: func(w journal.Window) ([]*payment.Entry, error) {
			if !actor.MayOn(auth.See, &b.BatchHeader) {
				return nil, nil
			}
			if b.Run().Breakdown.Sum(f).Count == 0 {
				return nil, nil // The tally saves a scan of the whole batch.
			}
			w.Past += b.First - 1
			return s.journal.Payments(ctx, b, f, w)
		},
	}.page(at)
}

// AllPayments lists the payments of every batch that match a filter, newest first.
func (s *Service) AllPayments(ctx context.Context, actor auth.Actor, f payment.Filter, at Cursor) (Page[*payment.Entry], error) {
	if f.Attention == "" && !f.Unpaid && (f.State == "" || f.State == payment.Pending || f.State == payment.Settled) {
		return Page[*payment.Entry]{}, Invalid("state", "across batches, name a state other than pending or settled, or search")
	}
	return list[*payment.Entry]{
		number: func(e *payment.Entry) int64 { return e.Number },
		read: func(w journal.Window) ([]*payment.Entry, error) {
			return s.visible(actor).Payments(ctx, f, w)
		},
	}.page(at)
}

// Breakdown tallies the entries of every batch that are neither pending nor settled.
func (s *Service) Breakdown(ctx context.Context, actor auth.Actor) (payment.Breakdown, error) {
	return s.visible(actor).Breakdown(ctx)
}
