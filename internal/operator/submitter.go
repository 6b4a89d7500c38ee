package operator

import (
	"context"

	"github.com/remessa/remessa/internal/payment"
)

// requireOwnVersions keeps a submitter from replacing with a new version of somebody else's
// batch, which would cancel the payments that it leaves out.
func (s *Service) requireOwnVersions(ctx context.Context, b *payment.Batch, decision *payment.Decision) error {
	if decision.Action != payment.Replace || b.VersionOf == 0 {
		return nil
	}
	versions, err := s.journal.Versions(ctx, b.VersionOf)
	for _, version := range versions {
		if version.First < b.First && !decision.Reaches(&version.BatchHeader) {
			return payment.ErrAnothersPayment
		}
	}
	return err
}
