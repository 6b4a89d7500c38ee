package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/web/view"
)

// policyFlags is embedded in the commands that change an approval policy.
type policyFlags struct {
	ApprovalAboveCents        *int64 `placeholder:"CENTS" help:"Hold larger batches for an approver. 0 holds none."`
	ApprovalDailyAboveCents   *int64 `placeholder:"CENTS" help:"Hold a batch with which a payer's unapproved payments of a day pass this. 0 holds none."`
	ApprovalChangedAboveCents *int64 `placeholder:"CENTS" help:"Hold a batch that pays more to a known payee at a new destination. 0 holds none."`
	ApprovalSignatures        *int   `placeholder:"COUNT" help:"How many different approvers a held batch needs."`
}

func (f policyFlags) change(p *account.ApprovalPolicy) {
	setIfGiven(&p.AboveCents, f.ApprovalAboveCents)
	setIfGiven(&p.DailyAboveCents, f.ApprovalDailyAboveCents)
	setIfGiven(&p.ChangedAboveCents, f.ApprovalChangedAboveCents)
	setIfGiven(&p.Signatures, f.ApprovalSignatures)
}

type policyCommand struct {
	remoteFlags
	outputFlags
	policyFlags
}

func (p *policyCommand) Run(ctx context.Context, t *terminal) error {
	if p.Customer != "" {
		return errors.New("a customer's policy is among its settings: see `remessa customers set --help`")
	}
	policy, err := get[view.Policy](ctx, t.api, "/policy")
	if err == nil && p.policyFlags != (policyFlags{}) {
		p.change(&policy.ApprovalPolicy)
		policy, err = send[view.Policy](ctx, t.api, http.MethodPut, "/policy", policy.ApprovalPolicy)
	}
	if err != nil {
		return err
	}
	return cmp.Or(show(t, p.outputFlags, policy, func() { t.printPolicy(policy) }), t.unfinishedIfWaiting(policy.PendingChange))
}

func (t *terminal) printPolicy(policy view.Policy) {
	tab := t.table("POLICY", "A BATCH ABOVE", "A DAY ABOVE", "A NEW DESTINATION ABOVE", "SIGNATURES")
	defer tab.end()
	row := func(name string, p account.ApprovalPolicy) {
		tab.row(name, limitText(p.AboveCents), limitText(p.DailyAboveCents), limitText(p.ChangedAboveCents), strconv.Itoa(p.SignaturesNeeded()))
	}
	row("stored", policy.ApprovalPolicy)
	row("daemon's settings", policy.Floor)
	row("in force", policy.InForce)
}

func limitText(cents int64) string {
	if cents == 0 {
		return "none"
	}
	return money.Reais(cents)
}
