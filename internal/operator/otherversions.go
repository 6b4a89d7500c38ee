package operator

import (
	"cmp"
	"context"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// OtherVersions lists the versions of a batch that the actor may see, newest first. It leaves out
// the earlier ones that the batch has replaced whole, since its actions reach all that is left of them.
func (s *Service) OtherVersions(ctx context.Context, actor auth.Actor, header *payment.BatchHeader) (others []view.OtherVersion, err error) {
	b, err := s.journal.Reload(ctx, header)
	if err != nil {
		return nil, err
	}
	versions, err := s.journal.Versions(ctx, cmp.Or(b.VersionOf, b.No()))
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		if version.No() == b.No() || !actor.MayOn(auth.See, &version.BatchHeader) {
			continue
		}
		other, err := s.otherVersion(ctx, &version.BatchHeader, header)
		if err != nil {
			return nil, err
		}
		hasOpen := other.GoesOut.Count+other.Held.Count > 0
		other.FileName = version.FileName
		other.CanPause = other.GoesOut.Count > 0 && actor.MayOn(auth.RightFor(payment.Pause), &version.BatchHeader)
		other.CanCancel = hasOpen && actor.MayOn(auth.RightFor(payment.Cancel), &version.BatchHeader)
		if other.Newer || !other.Replaced || hasOpen {
			others = append(others, other)
		}
	}
	return others, nil
}

func (s *Service) otherVersion(ctx context.Context, version, of *payment.BatchHeader) (view.OtherVersion, error) {
	other := view.OtherVersion{Customer: version.Customer, BatchID: version.ID, Newer: version.First > of.First}
	open, err := s.journal.OpenBeside(ctx, version, of)
	if err != nil {
		return other, err
	}
	byState := open.ByState()
	other.GoesOut, other.Held = byState[payment.Pending].Plus(byState[payment.Scheduled]), byState[payment.Held]
	newer, older := of, version
	if other.Newer {
		newer, older = version, of
	}
	other.Replaced, err = s.journal.HasReplaced(ctx, newer, older)
	return other, err
}
