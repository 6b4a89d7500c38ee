package operator

import (
	"context"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// actorsFor lists everyone who can act for a customer on this node: its own people and tokens, and the
// institution's. Someone who cannot sign in yet is left out, and so are the tokens in without.
func (s *Service) actorsFor(directory *account.Directory, customer splitter.CustomerName, without ...account.SecretHash) (actors []auth.Actor) {
	if s.HostActors != nil {
		actors = slices.Clone(s.HostActors())
	}
	for _, of := range slices.Compact([]splitter.CustomerName{customer, account.Institution}) {
		for _, p := range directory.People(of) {
			if p.Enrolled() {
				actors = append(actors, auth.ActorOf(p))
			}
		}
		for _, token := range directory.Tokens(of) {
			actor, err := auth.ActorOfToken(token, directory.Person(token.Person), time.Now())
			if err == nil && !slices.Contains(without, token.Hash) {
				actors = append(actors, actor)
			}
		}
	}
	return actors
}

// approversAmong names those who may approve a batch. A person is named once, however many tokens they have.
func approversAmong(actors []auth.Actor, b *payment.BatchHeader) (names []string) {
	for _, actor := range actors {
		if actor.MayOn(auth.Approve, b) && !slices.Contains(names, actor.Name) {
			names = append(names, actor.Name)
		}
	}
	return names
}

// ApproversOf names those who may approve a batch, which its submitter may not.
func (s *Service) ApproversOf(ctx context.Context, b *payment.BatchHeader) ([]string, error) {
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	return approversAmong(s.actorsFor(directory, b.Customer), b), nil
}

// missingApprovers counts how many a customer's policy lacks, for the payer that has the fewest.
// A Customer with no name stands for the institution, with its stored policy.
func (s *Service) missingApprovers(actors []auth.Actor, c *account.Customer) (missing int) {
	policy, payers := c.Approval, c.Payers
	if c.Name == account.Institution {
		policy, payers = policy.Stricter(s.journal.ApprovalFloor()), s.OwnPayers
	}
	if !policy.InForce() {
		return 0
	}
	if len(payers) == 0 {
		payers = []string{""}
	}
	for _, payer := range payers {
		b := &payment.BatchHeader{Batch: splitter.Batch{Customer: c.Name}, Payer: payer}
		missing = max(missing, policy.SignaturesNeeded()-len(approversAmong(actors, b)))
	}
	return missing
}

// RequireApprovers refuses a policy that too few could sign for. A Customer with no name stands for the institution.
func (s *Service) RequireApprovers(ctx context.Context, c *account.Customer) error {
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return err
	}
	missing := s.missingApprovers(s.actorsFor(directory, c.Name), c)
	if missing == 0 {
		return nil
	}
	return Invalid("approvalSignatures", "too few could approve: first add people or tokens with the role approve, and then save the policy. "+
		"Still needed: %d. Someone who is invited counts once they can sign in", missing)
}

// RequireApproversWithout refuses to revoke a token without which too few could approve its customer's batches.
func (s *Service) RequireApproversWithout(directory *account.Directory, token account.Token) error {
	c := directory.Customer(token.Customer)
	if c != nil && s.missingApprovers(s.actorsFor(directory, c.Name), c) == 0 && s.missingApprovers(s.actorsFor(directory, c.Name, token.Hash), c) > 0 {
		return payment.StateError("without this token, too few could approve this customer's batches: add another approver first, or loosen its policy")
	}
	return nil
}

// WithoutApprover lists the customers for whose policy this node knows too few approvers. It may have [account.Institution].
func (s *Service) WithoutApprover(ctx context.Context) (names []splitter.CustomerName, err error) {
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	own, err := s.journal.PolicyInForce(ctx, account.Institution)
	for _, c := range append(directory.All(), &account.Customer{Approval: own}) {
		if c.Approval.InForce() && s.missingApprovers(s.actorsFor(directory, c.Name), c) > 0 {
			names = append(names, c.Name)
		}
	}
	return names, err
}
