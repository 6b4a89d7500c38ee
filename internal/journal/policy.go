package journal

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/customers"
	"github.com/remessa/remessa/internal/journal/sqldb"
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

// SavePolicy stores the approval policy of a customer or of the institution. It asks for no
// signature, and records nothing in the trail.
func (j *Journal) SavePolicy(ctx context.Context, name splitter.CustomerName, p account.ApprovalPolicy) error {
	defer j.RefreshDirectory(ctx)
	return j.write(ctx, func(t *tx) error { return customers.SavePolicy(t.Tx, name, p) })
}
