package operator

import (
	"context"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/view"
)

// DescribeAll returns payments, each with the one that it repeats if the actor may see that.
func (s *Service) DescribeAll(ctx context.Context, actor Actor, entries []*payment.Entry) ([]view.Payment, error) {
	repeats := func(e *payment.Entry) bool { return e.Holds&payment.HoldRepeat != 0 || e.IsCopy() }
	var numbers []int64
	for _, e := range entries {
		if repeats(e) {
			numbers = append(numbers, e.Original)
		}
	}
	originals, err := s.journal.EntriesByNumber(ctx, numbers)
	payments := view.OfPayments(entries)
	for i, e := range entries {
		if original := originals[e.Original]; repeats(e) && original != nil && actor.Sees(original.Batch) {
			payments[i].Repeats = view.OfRepeat(e, original)
		}
	}
	return payments, err
}

// Describe returns a payment with its history, from file and line to the rail's response.
func (s *Service) Describe(ctx context.Context, actor Actor, e *payment.Entry) (view.Payment, error) {
	stored, err := s.journal.Events(ctx, e)
	if err != nil {
		return view.Payment{}, err
	}
	b, err := s.journal.Reload(ctx, e.Batch)
	if err != nil {
		return view.Payment{}, err
	}
	described, err := s.DescribeAll(ctx, actor, []*payment.Entry{e})
	withHistory := described[0]
	for _, event := range e.History(b, stored) {
		withHistory.History = append(withHistory.History, view.OfEvent(event))
	}
	return withHistory, err
}

// DescribeBatch returns a batch, with the one that it is a new version of if the actor may see that.
func (s *Service) DescribeBatch(ctx context.Context, actor Actor, b *payment.Batch) (view.Batch, error) {
	described, err := s.Summarize(ctx, b)
	if err != nil || b.VersionOf == 0 {
		return described, err
	}
	earlier, err := s.journal.Identity(ctx, b.VersionOf)
	if err == nil && actor.Sees(earlier) {
		described.VersionOf = earlier.ID
	}
	return described, err
}
