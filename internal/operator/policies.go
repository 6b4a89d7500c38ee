package operator

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

const (
	changePolicy  audit.Action = "change the approval policy"
	changedPolicy audit.Action = "changed the approval policy"

	errChangedMeanwhile = payment.StateError("someone else has just changed these settings: look at them, and save again")
)

// A policyChange replaces the institution's stored policy, if that is still the Former one.
type policyChange struct{ Former, Policy account.ApprovalPolicy }

func (s *Service) openGate() {
	s.Gate = &controls.Gate{Journal: s.journal, Actors: s.actors, Now: s.Now, Log: s.Log}
	s.policyChanges = controls.Define(s.Gate, controls.Kind[policyChange]{Action: changePolicy, Plan: s.planPolicy, Apply: s.applyPolicy, Made: s.policyIsMade})
	s.customerChanges = controls.Define(s.Gate, controls.Kind[customerChange]{Action: saveCustomer, Plan: s.planCustomer, Apply: s.applyCustomer, Made: customerIsMade})
}

// actors lists everyone who can act on this node.
func (s *Service) actors(directory *account.Directory) []auth.Actor {
	actors := s.actorsFor(directory, account.Institution)
	for _, c := range directory.All() {
		actors = append(actors, slices.DeleteFunc(s.actorsFor(directory, c.Name), auth.Actor.IsInstitution)...)
	}
	return actors
}

// Policy returns the institution's approval policy.
func (s *Service) Policy(ctx context.Context, actor auth.Actor) (view.Policy, error) {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return view.Policy{}, err
	}
	stored, err := s.journal.StoredPolicy(ctx)
	floor := s.journal.ApprovalFloor()
	return view.Policy{ApprovalPolicy: stored, Floor: floor, InForce: stored.Stricter(floor)}, err
}

// SavePolicy replaces the institution's approval policy. A looser one waits for signatures.
func (s *Service) SavePolicy(ctx context.Context, actor auth.Actor, policy account.ApprovalPolicy) (view.Policy, error) {
	former, err := s.Policy(ctx, actor)
	if err != nil {
		return former, err
	}
	if err := CheckPolicy(policy); err != nil {
		return former, err
	}
	waiting, err := s.policyChanges.Do(ctx, actor, policyChange{former.ApprovalPolicy, policy})
	if err != nil {
		return former, err
	}
	saved, err := s.Policy(ctx, actor)
	saved.PendingChange = waiting
	return saved, err
}

func (s *Service) planPolicy(ctx context.Context, _ *account.Directory, change policyChange) (plan controls.Plan, err error) {
	stored, err := s.journal.StoredPolicy(ctx)
	if err != nil {
		return plan, err
	}
	if stored != change.Former {
		return plan, errChangedMeanwhile
	}
	if err := s.RequireApprovers(ctx, &account.Customer{Approval: change.Policy}); err != nil {
		return plan, err
	}
	floor := s.journal.ApprovalFloor()
	if change.Policy.Loosens(stored) || change.Policy.Stricter(floor).Loosens(stored.Stricter(floor)) {
		plan.Weakens = []splitter.CustomerName{account.Institution}
	}
	plan.Changes, err = audit.Compare(stored, change.Policy)
	return plan, err
}

func (s *Service) applyPolicy(ctx context.Context, author string, change policyChange) error {
	changes, err := audit.Compare(change.Former, change.Policy)
	if err != nil || len(changes) == 0 {
		return err
	}
	entry := audit.Entry{At: s.Now(), Actor: author, Action: changedPolicy, Changes: changes}
	replaced, err := s.journal.ReplacePolicy(ctx, change.Former, change.Policy, entry)
	if err == nil && !replaced {
		return errChangedMeanwhile
	}
	return err
}

func (s *Service) policyIsMade(ctx context.Context, _ *account.Directory, change policyChange) (bool, error) {
	stored, err := s.journal.StoredPolicy(ctx)
	return stored == change.Policy, err
}

// DeclineChange ends a pending change, for a reason that its author sees.
func (s *Service) DeclineChange(ctx context.Context, actor auth.Actor, id pending.ID, why string) (*controls.Shown, error) {
	cause, err := s.causeOf(actor, &ActionInput{Reason: why})
	if err != nil {
		return nil, err
	}
	return s.Gate.Decline(ctx, actor, id, cause.Reason.String())
}

func (s *Service) fillChanges(ctx context.Context, actor auth.Actor, o *Overview) (err error) {
	o.PendingChanges, err = s.Gate.Waiting(ctx, actor)
	return err
}
