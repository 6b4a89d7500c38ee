package operator

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/approval"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
)

const errNothingToApprove = payment.StateError("nothing in this batch awaits approval, so nothing was recorded")

// awaiting returns the scope of what a selection has that awaits approval, and the earlier batches that pay some of it.
func (s *selection) awaiting() (scope approval.Scope, earlier []*payment.Batch) {
	scope = s.toApprove
	for _, part := range s.parts {
		if scope.Join(part.toApprove); !part.toApprove.IsEmpty() {
			earlier = append(earlier, part.batch)
		}
	}
	return scope, earlier
}

// roundOf says how many must sign a selection, and who may. It takes the most that was asked when any of
// its batches was accepted, or is asked now. authors may not sign, whatever their role is by now.
func (s *Service) roundOf(ctx context.Context, b *payment.Batch, selected *selection) (round *approval.Round, authors []string, err error) {
	policy, err := s.journal.PolicyInForce(ctx, b.Customer)
	if err != nil {
		return nil, nil, err
	}
	scope, earlier := selected.awaiting()
	round = &approval.Round{Scope: scope, Needed: policy.SignaturesNeeded()}
	for _, batch := range append(earlier, b) {
		own, err := s.journal.Authors(ctx, &batch.BatchHeader)
		if err != nil {
			return nil, nil, err
		}
		authors, round.Needed = append(authors, own...), max(round.Needed, batch.SignaturesNeeded)
	}
	approvers, err := s.ApproversOf(ctx, &b.BatchHeader)
	round.Approvers = slices.DeleteFunc(approvers, func(name string) bool { return slices.Contains(authors, name) })
	return round, authors, err
}

// approve adds the actor's signature. Only once there are enough, all on record, does it lift the holds.
func (run *batchRun) approve(ctx context.Context, r *ActionInput) (*Result, error) {
	cause := run.decision.Cause
	round, authors, err := run.roundOf(ctx, run.batch, run.selection)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(authors, cause.Actor):
		return nil, auth.ErrChangedBatch
	case round.Scope.IsEmpty() && r.DryRun:
		return run.plan(ctx)
	case round.Scope.IsEmpty() && !run.batch.AwaitsApproval():
		return nil, errNothingToApprove
	case round.Scope.IsEmpty(): // An approval was cut short after its last hold.
		return run.finishApproval(ctx)
	}
	round.Approvers = append(round.Approvers, cause.Actor) // Another node's cache may not know of them yet.
	valid, err := run.sign(ctx, round, r.DryRun)
	if err != nil {
		return nil, err
	}
	var result *Result
	switch {
	case r.DryRun:
		result, err = run.plan(ctx)
	case round.IsMetBy(valid):
		// The signatures are used up, so a client that hangs up must not leave half of the holds on.
		result, err = run.finishApproval(context.WithoutCancel(ctx))
	default:
		result = &Result{GoesOut: &payment.Tally{}}
	}
	result.Signed = &Signed{Signatures: len(valid), Needed: round.Needed}
	return result, err
}

func (run *batchRun) sign(ctx context.Context, round *approval.Round, dryRun bool) ([]approval.Signature, error) {
	cause := run.decision.Cause
	if dryRun {
		all, err := run.journal.Signatures(ctx, run.batch.No())
		if err != nil {
			return nil, err
		}
		return round.Sign(all, cause.Actor, cause.At)
	}
	_, earlier := run.awaiting()
	var numbers []payment.BatchNo
	for _, b := range earlier {
		numbers = append(numbers, b.No())
	}
	valid, err := run.journal.Sign(ctx, run.batch.No(), numbers, round, cause)
	if err == nil {
		run.Log.Info("a batch was signed", "batchId", run.batch.ID, "actor", cause.Actor, "signatures", len(valid), "needed", round.Needed)
	}
	return valid, err
}

func (run *batchRun) finishApproval(ctx context.Context) (*Result, error) {
	result, err := run.carryOut(ctx)
	if err != nil {
		return result, err
	}
	run.logDone(result)
	return result, run.recordOnEach(ctx, run.journal.Approve, run.decision.Cause)
}

// decline cancels what awaits approval. Each payment says why, for a submitter who reads only the report.
func (run *batchRun) decline(ctx context.Context) (*Result, error) {
	if scope, _ := run.awaiting(); scope.IsEmpty() {
		return nil, errNothingToApprove
	}
	cause := run.decision.Cause
	run.decision.Cause.Reason = reason.Declined.With(cause.Reason)
	ctx = context.WithoutCancel(ctx)
	result, err := run.carryOut(ctx)
	if err != nil || result.ChangesNothing() {
		return result, err
	}
	run.logDone(result)
	return result, run.recordOnEach(ctx, run.journal.Decline, cause)
}

// recordOnEach records a decision on the batch, and on each earlier one that had a payment to approve.
func (run *batchRun) recordOnEach(ctx context.Context, record func(context.Context, *payment.BatchHeader, payment.Cause) error, cause payment.Cause) error {
	_, earlier := run.awaiting()
	for _, b := range append(earlier, run.batch) {
		if err := record(ctx, &b.BatchHeader, cause); err != nil {
			return err
		}
	}
	return nil
}

// Signed says how many signatures a batch has with the actor's, and how many it needs.
type Signed struct {
	Signatures int `json:"signatures"`
	Needed     int `json:"needed"`
}

// IsEnough reports whether the batch is approved by them.
func (s *Signed) IsEnough() bool { return s.Signatures >= s.Needed }

// Text says in words what signatures that are not enough still wait for.
func (s *Signed) Text() message.Message {
	return message.New("signature %d of %d: nothing goes out until the last one", s.Signatures, s.Needed)
}

// describeApproval adds who has signed or declined a batch, and what it still needs.
func (s *Service) describeApproval(ctx context.Context, b *payment.Batch, described *view.Batch) error {
	all, err := s.journal.Signatures(ctx, b.No())
	if err != nil {
		return err
	}
	round := &approval.Round{}
	if described.ToApprove != nil {
		if round, err = s.currentRound(ctx, b, all); err != nil {
			return err
		}
		described.SignaturesNeeded, described.TooFewApprovers = round.Needed, len(round.Approvers) < round.Needed
	}
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return err
	}
	for _, signature := range all {
		described.Signatures = append(described.Signatures, view.OfSignature(signature, round, directory))
	}
	declined, err := s.journal.Declined(ctx, b.No())
	described.Declined = view.OfDecline(declined, directory)
	if described.Declined != nil && described.PaymentsHidden {
		described.Declined.Reason = message.New("the reason is hidden, since it may name a payee")
	}
	return err
}

// currentRound reads the payments only if a signature has to be compared with them.
func (s *Service) currentRound(ctx context.Context, b *payment.Batch, signatures []approval.Signature) (round *approval.Round, err error) {
	selected := &selection{}
	if slices.ContainsFunc(signatures, func(s approval.Signature) bool { return !s.Used }) {
		if selected, err = s.selectRun(ctx, b, &payment.Decision{Action: payment.Release, Lift: payment.HoldApproval}); err != nil {
			return nil, err
		}
	}
	round, _, err = s.roundOf(ctx, b, selected)
	return round, err
}
