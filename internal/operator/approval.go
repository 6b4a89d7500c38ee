package operator

import (
	"cmp"
	"context"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/approval"
	"github.com/remessa/remessa/internal/web/view"
)

// awaitingApproval picks, from batches in order, those that await approval. It leaves out one for which a
// new version in the list stands, or the approver would see the same money twice.
func (s *Service) awaitingApproval(ctx context.Context, actor auth.Actor, batches []*payment.Batch) (list []view.Batch, err error) {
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
		if !listed {
			continue
		}
		summary := s.Summarize(b)
		if summary.SignedByYou, err = s.hasSigned(ctx, actor, b); err != nil {
			return nil, err
		}
		list, hasNewVersion[run] = append(list, summary), true
	}
	slices.Reverse(list)
	return list, nil
}

// hasSigned reports whether the actor's signature counts towards what a batch now waits for.
func (s *Service) hasSigned(ctx context.Context, actor auth.Actor, b *payment.Batch) (bool, error) {
	all, err := s.journal.Signatures(ctx, b.No())
	own := slices.DeleteFunc(all, func(s approval.Signature) bool { return s.Used || s.Signer != actor.Name })
	if err != nil || len(own) == 0 {
		return false, err
	}
	round, err := s.currentRound(ctx, b, own)
	return err == nil && slices.ContainsFunc(own, round.Counts), err
}

// RecentlyDeclined lists the batches that were declined in the last days, each with its reason.
// An operator gets everyone's, and anyone else those that they sent.
func (s *Service) RecentlyDeclined(ctx context.Context, actor auth.Actor) ([]view.Batch, error) {
	submitter := actor.Name
	if actor.May(auth.Operate) {
		submitter = ""
	}
	batches, err := s.visible(actor).DeclinedBatches(ctx, submitter, s.Now().Add(-showRejectionsFor), itemsShown)
	if err != nil {
		return nil, err
	}
	list := make([]view.Batch, len(batches))
	for i, b := range batches {
		if list[i], err = s.DescribeBatch(ctx, actor, b); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Summarize returns a batch, with what approving it would let go if it awaits that.
func (s *Service) Summarize(b *payment.Batch) view.Batch {
	summary := view.OfBatch(b, s.Sandbox)
	summary.SubmitterName, summary.ApprovedByName = s.NameOf(summary.Submitter), s.NameOf(summary.ApprovedBy)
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
