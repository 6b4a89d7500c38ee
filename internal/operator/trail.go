package operator

import (
	"context"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment/calendar"
)

const downloaded audit.Action = "downloaded"

// Trail returns up to limit lines of the audit trail of some days, from after a position, which may be zero.
func (s *Service) Trail(ctx context.Context, actor auth.Actor, days calendar.Days, after audit.Position, limit int) ([]audit.Line, error) {
	if err := actor.Authorize(auth.SeeAll, nil); err != nil {
		return nil, err
	}
	from, to := days.Span()
	if start := (audit.Position{from.UnixMilli()}); after.Compare(start) < 0 {
		after = start
	}
	return s.visible(actor).ActionsAfter(ctx, after, to, limit)
}

// RecordDownload notes who is about to be sent a file.
func (s *Service) RecordDownload(ctx context.Context, actor auth.Actor, route, subject string) error {
	s.Log.Info("a file is downloaded", "route", route, "actor", actor.Name)
	return s.journal.Audit(ctx, audit.Entry{At: s.Now(), Actor: actor.Name, Customer: actor.Scope().Customer, Action: downloaded, Subject: subject})
}
