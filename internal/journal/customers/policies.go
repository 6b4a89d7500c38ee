package customers

import (
	"context"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/splitter"
)

func policyTargets(p *account.ApprovalPolicy) []any {
	return []any{&p.AboveCents, &p.DailyAboveCents, &p.ChangedAboveCents, &p.Signatures}
}

// ReadPolicy returns the approval policy that is stored for a customer, or for the [account.Institution].
func ReadPolicy(ctx context.Context, q sqldb.Querier, name splitter.CustomerName) (account.ApprovalPolicy, error) {
	policy, err := sqldb.One(ctx, q, policyTargets,
		`SELECT above, daily_above, changed_above, signatures FROM approval_policies WHERE customer = ?`, string(name))
	if sqldb.IsNotFound(err) {
		return account.ApprovalPolicy{}, nil
	} else if err != nil {
		return account.ApprovalPolicy{}, err
	}
	return *policy, nil
}

// SavePolicy stores the approval policy of a customer, or of the [account.Institution].
func SavePolicy(t *sqldb.Tx, name splitter.CustomerName, p account.ApprovalPolicy) error {
	err := t.Exec(`INSERT INTO approval_policies VALUES (?, ?, ?, ?, ?) ON CONFLICT (customer) DO UPDATE SET above = excluded.above,
		daily_above = excluded.daily_above, changed_above = excluded.changed_above, signatures = excluded.signatures`,
		string(name), p.AboveCents, p.DailyAboveCents, p.ChangedAboveCents, p.Signatures)
	if err != nil {
		return err
	}
	return noteChange(t)
}
