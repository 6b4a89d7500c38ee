package operator

import (
	"cmp"
	"context"
	"slices"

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
	replacing, err := s.replacingVersions(ctx, b)
	if err != nil {
		return nil, err
	}
	direct, err := s.journal.Versions(ctx, b.No())
	if err != nil {
		return nil, err
	}
	versions = slices.Concat(versions, direct, replacing)
	slices.SortFunc(versions, func(a, b *payment.Batch) int { return cmp.Compare(b.First, a.First) })
	for _, version := range slices.CompactFunc(versions, func(a, b *payment.Batch) bool { return a.First == b.First }) {
		if version.No() == b.No() || !actor.MayOn(auth.SeeTotals, &version.BatchHeader) {
			continue
		}
		other, err := s.otherVersion(ctx, &version.BatchHeader, header)
		if err != nil {
			return nil, err
		}
		other.Replaced = other.Replaced || slices.ContainsFunc(replacing, func(r *payment.Batch) bool { return r.First == version.First })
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

// replacingVersions lists the versions of b that have replaced it, and those that have replaced them in turn.
// A version that took over every line is the first of a new family, so the third may be in another one than the first.
func (s *Service) replacingVersions(ctx context.Context, b *payment.Batch) (replacing []*payment.Batch, err error) {
	versions, err := s.journal.Versions(ctx, b.No())
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		if version.First <= b.First {
			continue
		}
		replaced, err := s.journal.HasReplaced(ctx, &version.BatchHeader, &b.BatchHeader)
		if err != nil {
			return nil, err
		}
		if !replaced {
			continue
		}
		later, err := s.replacingVersions(ctx, version)
		if err != nil {
			return nil, err
		}
		replacing = append(append(replacing, version), later...)
	}
	return replacing, nil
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
