package daemon

import (
	"context"
	"fmt"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/splitter"
)

// warnOfMissingApprovers logs each customer whose batches too few can approve on this node. It keeps
// looking, since another node may set a threshold, and a reload may remove the approver.
func (d *Daemon) warnOfMissingApprovers(ctx context.Context, service *operator.Service) {
	var warned map[splitter.CustomerName]bool
	loop.Loop{Name: "read the customers for their approvers", Every: 2 * time.Second, Log: d.log}.Run(ctx, func(ctx context.Context) error {
		customers, err := service.WithoutApprover(ctx)
		if err != nil {
			return err
		}
		missing := map[splitter.CustomerName]bool{}
		for _, customer := range customers {
			if missing[customer] = true; !warned[customer] {
				d.log.Warn("too few can approve on this node, so the batches that this customer's policy holds stay held",
					"customer", customer, "remedy", "invite someone with the role approve, or add name:approve:secret to "+EnvPrefix+"TOKENS")
			}
		}
		warned = missing
		return nil
	})
}

// ApprovalFloor is the institution's approval policy as the host sets it. The console can only tighten it.
func (c *Config) ApprovalFloor() account.ApprovalPolicy {
	return account.ApprovalPolicy{
		AboveCents: c.ApprovalAbove, DailyAboveCents: c.ApprovalDailyAbove, ChangedAboveCents: c.ApprovalChangedAbove, Signatures: c.ApprovalSignatures,
	}
}

// validateApprovalFloor does not count approvers, since they may be people in the journal.
func (c *Config) validateApprovalFloor() {
	const limitRule = "expected 0 for no limit, or more"
	c.require(c.ApprovalAbove >= 0, "APPROVAL_ABOVE_CENTS", limitRule)
	c.require(c.ApprovalDailyAbove >= 0, "APPROVAL_DAILY_ABOVE_CENTS", limitRule)
	c.require(c.ApprovalChangedAbove >= 0, "APPROVAL_CHANGED_ABOVE_CENTS", limitRule)
	c.require(c.ApprovalSignatures >= 0 && c.ApprovalSignatures <= account.MaxSignatures, "APPROVAL_SIGNATURES",
		fmt.Sprintf("expected from 1 to %d", account.MaxSignatures))
}

func (c *Config) hostActors() (actors []auth.Actor) {
	for _, token := range c.latest().tokens {
		actors = append(actors, token.Actor)
	}
	return actors
}
