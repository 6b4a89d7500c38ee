package operator

import (
	"cmp"
	"context"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

var errNoApprover = Invalid("approvalAboveCents", "nobody could approve: save the customer without it, "+
	"add a token with the role approve, then save it again; or give the institution such a token in REMESSA_TOKENS")

const errLastApprover = payment.StateError("it is the only token that can approve this customer's batches: " +
	"add another with the role approve first, or save the customer without approvalAboveCents")

// lacksApprover reports whether a customer has a threshold, and no token of its own to approve with.
func lacksApprover(c *account.Customer) bool {
	return c.Approval.AboveCents > 0 && !slices.ContainsFunc(c.Tokens, func(t account.Token) bool {
		return auth.Actor{Role: auth.Role(t.Role), Customer: t.Customer}.May(auth.Approve)
	})
}

func (s *Service) nobodyApproves(c *account.Customer) bool {
	return lacksApprover(c) && !s.HasApprover()
}

// RequireApproversWithout refuses to revoke the last token that can approve a customer's batches.
func (s *Service) RequireApproversWithout(directory *account.Directory, token account.Token) error {
	c := directory.Customer(token.Customer)
	if c == nil || s.nobodyApproves(c) {
		return nil
	}
	without := *c
	without.Tokens = slices.DeleteFunc(slices.Clone(c.Tokens), func(other account.Token) bool { return other.Hash == token.Hash })
	if s.nobodyApproves(&without) {
		return errLastApprover
	}
	return nil
}

// WithoutApprover lists the customers that have a threshold, and for whom no token that this node knows can approve.
func (s *Service) WithoutApprover(ctx context.Context) ([]splitter.CustomerName, error) {
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	var names []splitter.CustomerName
	for _, c := range directory.All() {
		if s.nobodyApproves(c) {
			names = append(names, c.Name)
		}
	}
	return names, nil
}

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
