package operator

import (
	"cmp"
	"context"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
)

// awaitingApproval picks, from batches in order, those that await approval. It leaves out one for which a
// new version in the list stands, or the approver would see the same money twice.
func (s *Service) awaitingApproval(ctx context.Context, batches []*payment.Batch) (list []view.Batch, err error) {
	if err := s.journal.FillCopied(ctx, batches...); err != nil {
		return nil, err
	}
	hasNewVersion := map[payment.BatchNo]bool{}
	for _, b := range slices.Backward(batches) {
		run, listed := cmp.Or(b.VersionOf, b.No()), b.AwaitsApproval()
		if listed && hasNewVersion[run] {
			if listed, err = s.journal.HasOwnToApprove(ctx, &b.BatchHeader); err != nil {
				return nil, err
			}
		}
		if listed {
			list, hasNewVersion[run] = append(list, s.Summarize(b)), true
		}
	}
	slices.Reverse(list)
	return list, nil
}

// Summarize returns a batch, with what approving it would let go if it awaits that.
func (s *Service) Summarize(b *payment.Batch) view.Batch {
	summary := view.OfBatch(b, s.Sandbox)
	summary.SubmitterName = s.NameOf(summary.Submitter)
	if b.AwaitsApproval() && b.Sealed {
		summary.ToApprove, summary.WaitsBecause = new(b.Run().Breakdown.ToApprove()), b.WaitsOn().List()
	}
	return summary
}

// CheckPolicy refuses an approval policy that has a member out of range.
func CheckPolicy(p account.ApprovalPolicy) error {
	const limitRule = "expected 0 for no approvals, or more"
	switch {
	case p.AboveCents < 0:
		return Invalid("approvalAboveCents", limitRule)
	case p.DailyAboveCents < 0:
		return Invalid("approvalDailyAboveCents", limitRule)
	case p.ChangedAboveCents < 0:
		return Invalid("approvalChangedAboveCents", limitRule)
	case p.Signatures < 0 || p.Signatures > account.MaxSignatures:
		return Invalid("approvalSignatures", "expected from 1 to %d", account.MaxSignatures)
	}
	return nil
}
