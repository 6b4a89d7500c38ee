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

// RecordDownload notes who is sent a file. If the journal cannot be written, only the log has it: the file
// is still sent, since a bank file may be marked as handed over already, and a full disk is when exports are needed.
func (s *Service) RecordDownload(ctx context.Context, actor auth.Actor, route, subject string) {
	s.Log.Info("a file is downloaded", "route", route, "actor", actor.Name)
	entry := audit.Entry{At: s.Now(), Actor: actor.Name, Customer: actor.Scope().Customer, Action: downloaded, Subject: subject}
	if err := s.journal.Audit(ctx, entry); err != nil {
		s.Log.Error("cannot record a download in the audit trail", "route", route, "actor", actor.Name, "error", err)
	}
}
