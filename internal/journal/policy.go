package journal

import (
	"context"
	"errors"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/customers"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/splitter"
)

// PolicyInForce returns the approval policy for a customer's batches, or for the institution's own.
// It is read afresh, so that a policy holds on every node from the moment it is saved.
func (j *Journal) PolicyInForce(ctx context.Context, name splitter.CustomerName) (account.ApprovalPolicy, error) {
	return j.policyInForce(ctx, j, name)
}

func (j *Journal) policyInForce(ctx context.Context, q sqldb.Querier, name splitter.CustomerName) (account.ApprovalPolicy, error) {
	policy, err := customers.ReadPolicy(ctx, q, name)
	if name == account.Institution {
		policy = policy.Stricter(j.approvalFloor)
	}
	return policy, err
}

// ApprovalFloor is [Options.ApprovalFloor].
func (j *Journal) ApprovalFloor() account.ApprovalPolicy { return j.approvalFloor }

// StoredPolicy is the institution's policy without the floor.
func (j *Journal) StoredPolicy(ctx context.Context) (account.ApprovalPolicy, error) {
	return customers.ReadPolicy(ctx, j, account.Institution)
}

// ReplacePolicy stores the institution's policy with an entry of the trail, if the stored one is still former.
func (j *Journal) ReplacePolicy(ctx context.Context, former, p account.ApprovalPolicy, entry audit.Entry) (replaced bool, err error) {
	err = j.writeDirectory(ctx, func(t *tx) (refusal, err error) {
		stored, err := customers.ReadPolicy(ctx, t, account.Institution)
		if replaced = stored == former; err != nil || !replaced {
			return nil, err
		}
		return nil, errors.Join(customers.SavePolicy(t.Tx, account.Institution, p), trail.Add(t.Tx, entry))
	})
	return replaced, err
}
