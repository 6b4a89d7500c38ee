package operator

import (
	"context"
	"errors"
	"strings"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Search lists the payments that a typed text may mean, newest first. within is a batch
// that the actor sees, or nil for every batch.
func (s *Service) Search(ctx context.Context, actor auth.Actor, text string, within *payment.BatchHeader, at Cursor) (Page[*payment.Entry], error) {
	query, err := s.queryOf(ctx, text)
	if err != nil {
		return Page[*payment.Entry]{}, err
	}
	return list[*payment.Entry]{
		number: func(e *payment.Entry) int64 { return e.Number },
		read: func(w journal.Window) ([]*payment.Entry, error) {
			return s.visible(actor).Search(ctx, &query, within, w)
		},
	}.page(at)
}

// queryOf searches by number alone if the text is a known payment's id. Any other UUID may be a PIX key or a reference.
func (s *Service) queryOf(ctx context.Context, text string) (search.Query, error) {
	if id, err := splitter.ParsePaymentID(strings.TrimSpace(text)); err == nil {
		if number, err := s.journal.Locate(ctx, id); !errors.Is(err, payment.ErrNotFound) {
			return search.Query{Number: number}, err
		}
	}
	return search.Parse(text), nil
}
