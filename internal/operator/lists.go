package operator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/remessa/remessa/internal/payment"
)

// A Page is part of a list. Next, unless it is empty, asks for the rest.
type Page[T any] struct {
	Items []T
	Next  string
}

// pageOf takes one item more than limit as the sign that there are more.
func pageOf[T any](items []T, limit int, cursor func(T) int64) Page[T] {
	if len(items) <= limit {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items[:limit], Next: strconv.FormatInt(cursor(items[limit-1]), 10)}
}

func parseCursor(after string) (int64, error) {
	n, err := strconv.ParseUint("0"+after, 10, 53)
	if err != nil {
		return 0, &InputError{"after", `expected the "next" of the page before`}
	}
	return int64(n), nil
}

func checkState(state payment.State) error {
	if state != "" && !slices.Contains(payment.States, state) {
		return &InputError{"state", fmt.Sprintf("expected one of %v", payment.States)}
	}
	return nil
}

// Batches lists the batches that an actor sees, newest first.
func (s *Service) Batches(ctx context.Context, actor Actor, after string, limit int) (Page[*payment.Batch], error) {
	before, err := parseCursor(after)
	if err != nil {
		return Page[*payment.Batch]{}, err
	}
	submitter := actor.Name
	if actor.May(RoleRead) {
		submitter = ""
	}
	batches, err := s.visible(actor).Batches(ctx, submitter, before, limit+1)
	return pageOf(batches, limit, func(b *payment.Batch) int64 { return b.First }), err
}

// Payments lists a batch's payments in order, in one state if that is given.
func (s *Service) Payments(ctx context.Context, b *payment.Batch, state payment.State, after string, limit int) (Page[*payment.Entry], error) {
	sequence, err := parseCursor(after)
	err = errors.Join(err, checkState(state))
	if err != nil {
		return Page[*payment.Entry]{}, err
	}
	var entries []*payment.Entry
	if state != "" && b.Tallies[state].Count == 0 {
		return Page[*payment.Entry]{}, nil // The tally saves a scan of the whole batch.
	}
	for e, err := range s.journal.Entries(ctx, &b.Identity, state, int(sequence)) {
		if err != nil {
			return Page[*payment.Entry]{}, err
		}
		entries = append(entries, e)
		if len(entries) > limit {
			break
		}
	}
	return pageOf(entries, limit, func(e *payment.Entry) int64 { return int64(e.Sequence()) }), nil
}

// InState lists the payments of every batch that are in a state, newest first.
func (s *Service) InState(ctx context.Context, actor Actor, state payment.State, after string, limit int) (Page[*payment.Entry], error) {
	before, err := parseCursor(after)
	err = errors.Join(err, checkState(state))
	if err != nil {
		return Page[*payment.Entry]{}, err
	}
	if state == "" || state == payment.Pending || state == payment.Settled {
		return Page[*payment.Entry]{}, &InputError{"state", "across batches, name a state other than pending or settled, or search"}
	}
	entries, err := s.visible(actor).InState(ctx, state, before, limit+1)
	return pageOf(entries, limit, func(e *payment.Entry) int64 { return e.Number }), err
}

// NeedingAttention lists the payments of every batch that need a person for a reason, newest first.
func (s *Service) NeedingAttention(ctx context.Context, actor Actor, why payment.Attention, after string, limit int) (Page[*payment.Entry], error) {
	before, err := parseCursor(after)
	if err != nil {
		return Page[*payment.Entry]{}, err
	}
	if !slices.Contains(payment.Attentions, why) {
		return Page[*payment.Entry]{}, &InputError{"attention", fmt.Sprintf("expected one of %v", payment.Attentions)}
	}
	entries, err := s.visible(actor).NeedingAttention(ctx, why, before, limit+1)
	return pageOf(entries, limit, func(e *payment.Entry) int64 { return e.Number }), err
}
