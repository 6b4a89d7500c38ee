package operator

import (
	"context"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/room"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/review"
	"github.com/remessa/remessa/internal/web/view"
)

// unusualIn reviews the payments that an approval of the batch covers. It returns nil to an actor who may not see them.
func (s *Service) unusualIn(ctx context.Context, actor auth.Actor, b *payment.Batch) (*view.Unusual, error) {
	maySee := func(other *payment.BatchHeader) bool { return actor.MayOn(auth.See, other) }
	if !maySee(&b.BatchHeader) {
		return nil, nil //nolint:nilnil // There is nothing to show.
	}
	free, err := room.Take(ctx, b.Total)
	if err != nil {
		return nil, err
	}
	defer free()
	r, err := review.Start(ctx, s.journal, s.Rules, &b.BatchHeader, calendar.DateOf(s.Now()), maySee)
	if err != nil {
		return nil, err
	}
	for line, err := range s.journal.Lines(ctx, b, payment.Filter{Hold: payment.HoldApproval}, 0) {
		if err == nil {
			err = r.Add(line.Shown())
		}
		if err != nil {
			return nil, err
		}
	}
	return r.Finish(ctx)
}
