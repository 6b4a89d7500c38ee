package operator

import (
	"context"
	"errors"
	"slices"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// Possible lists the actions that would change a payment, if the actor asked for them now.
func (s *Service) Possible(ctx context.Context, actor auth.Actor, e *payment.Entry) (actions []payment.Action, err error) {
	if !actor.MayOn(auth.Correct, e.Batch) {
		return nil, nil
	}
	if s, err = s.withRulesOf(ctx, e.Batch.Customer); err != nil {
		return nil, err
	}
	if e, err = s.ShownBy(ctx, e); err != nil {
		return nil, err
	}
	for _, action := range permitted(actor, s.Allowed(actor, e)) {
		works := true
		switch {
		case action == payment.Cancel && e.State.Open() && e.Sent():
			works = !s.Now().Before(e.Deadline) // From then on, the rail may say that it never arrived.
		case slices.Contains([]payment.Action{payment.Cancel, payment.Release, payment.Replace, payment.Retry, payment.MakeGood}, action):
			works, err = s.wouldChange(ctx, actor, e, action)
		}
		if err != nil {
			return nil, err
		}
		if works {
			actions = append(actions, action)
		}
	}
	return actions, nil
}

func permitted(actor auth.Actor, actions []payment.Action) []payment.Action {
	return slices.DeleteFunc(actions, func(action payment.Action) bool { return !actor.May(auth.RightFor(action)) })
}

func (s *Service) wouldChange(ctx context.Context, actor auth.Actor, e *payment.Entry, action payment.Action) (bool, error) {
	decision, err := s.decisionOf(actor, action, &ActionInput{DryRun: true, StatementChecked: actor.MayOn(auth.Attest, e.Batch)}, payment.Releasable)
	if err != nil {
		return false, err
	}
	search := newSearch(decision)
	if action == payment.Retry { // No other action is refused for what the search finds.
		labels, err := s.journal.Labels(ctx, e.Batch)
		if err != nil {
			return false, err
		}
		search.Add(e, labels)
	}
	related, err := s.journal.Related(ctx, search, repeat.LookbackDays(s.Rules))
	if err != nil {
		return false, err
	}
	return s.try(ctx, e.Number, decision, search.Find(s.Rules, related))
}

// try carries out a decision on copies that are never saved, and reports whether it changed the payment.
func (s *Service) try(ctx context.Context, number int64, decision *payment.Decision, repeats map[int64]payment.Repeat) (bool, error) {
	decision.CanLookUp = false // The rail is asked only once a person has decided.
	copies := map[int64]*payment.Entry{}
	load := func(number int64) (e *payment.Entry, err error) {
		if copies[number] == nil {
			copies[number], err = s.journal.Entry(ctx, number)
		}
		return copies[number], err
	}
	e, err := load(number)
	if err != nil {
		return false, err
	}
	if decision.WholeBatch && !decision.Concerns(e) {
		return false, nil
	}
	refusal, err := splitRefusal(s.Rules.Do(e, decision, payment.Others{Load: load, Repeats: repeats}))
	if decision.WholeBatch && filedObstacle(e, decision.Action, refusal) != nil {
		return true, err // Its dry run says which files to void, and which payments to cancel at the bank.
	}
	return refusal == nil && len(e.Events) > 0, err
}

// MayApprove reports whether a batch awaits an approval that the actor can give.
func MayApprove(actor auth.Actor, b *payment.Batch) bool {
	return actor.MayOn(auth.Approve, &b.BatchHeader) && b.Sealed && b.AwaitsApproval() && b.Run().Tallies[payment.Held].Count > 0
}

// PossibleOnBatch lists the actions that have something to change in a sealed batch, where a release is of all
// holds. It tries one payment of each kind, and does not search for repeats, so only a dry run is exact.
func (s *Service) PossibleOnBatch(ctx context.Context, actor auth.Actor, b *payment.Batch) (actions []payment.Action, err error) {
	if !actor.MayOn(auth.Correct, &b.BatchHeader) {
		return nil, nil
	}
	if s, err = s.withRulesOf(ctx, b.Customer); err != nil {
		return nil, err
	}
	samples, samplesErr := s.journal.Samples(ctx, b)
	sent, sentErr := s.journal.CountSent(ctx, &b.BatchHeader)
	takesOver, takesOverErr := s.canTakeOver(ctx, b)
	if err := errors.Join(samplesErr, sentErr, takesOverErr); err != nil {
		return nil, err
	}
	run := b.Run()
	if run.Tallies[payment.Scheduled].Count > 0 || run.Tallies[payment.Pending].Count > sent {
		actions = append(actions, payment.Pause, payment.Cancel)
	} else if b.Account != "" && sent > 0 {
		actions = append(actions, payment.Cancel) // They are in bank files, and the dry run says how to stop them.
	}
	if run.Breakdown.Unseen().Count > 0 {
		actions = append(actions, payment.MarkSeen)
	}
	if takesOver {
		actions = append(actions, payment.Replace)
	}
	for _, action := range []payment.Action{payment.Replace, payment.Release, payment.Resume, payment.Retry, payment.Acknowledge, payment.Cancel} {
		decision, err := s.decisionOf(actor, action, &ActionInput{DryRun: true, Hold: "all"}, payment.Releasable)
		if err != nil {
			return nil, err
		}
		decision.WholeBatch, decision.OnlyHeld = true, 0
		decision.Lift &^= payment.HoldPaused // Undoing only a pause is a resume.
		for i := 0; i < len(samples) && !slices.Contains(actions, action); i++ {
			works, err := s.try(ctx, samples[i], decision, nil)
			if err != nil {
				return nil, err
			}
			if works {
				actions = append(actions, action)
			}
		}
	}
	return permitted(actor, actions), nil
}

// canTakeOver reports whether a replace has something to do besides the held lines: to cancel
// payments that a new version lacks, or to make its copies stand for a run that is still open.
func (s *Service) canTakeOver(ctx context.Context, b *payment.Batch) (bool, error) {
	if b.VersionOf == 0 {
		return false, nil
	}
	versions, err := s.journal.Versions(ctx, b.VersionOf)
	if err != nil {
		return false, err
	}
	versions = slices.DeleteFunc(versions, func(version *payment.Batch) bool { return version.First >= b.First })
	if !slices.ContainsFunc(versions, func(version *payment.Batch) bool { return version.State() != payment.Complete }) {
		return false, nil
	}
	if b.Tallies[payment.Held].Count == 0 && b.Run().Breakdown.Sum(payment.Filter{Kind: payment.KindCopy}).Count > 0 {
		return true, nil
	}
	var kept, missing, missingOpen int
	for _, version := range versions {
		repeated, err := s.journal.CountRepeated(ctx, &version.BatchHeader, &b.BatchHeader)
		if err != nil {
			return false, err
		}
		for state, tally := range version.Tallies {
			if state.Live() {
				kept, missing = kept+repeated[state], missing+tally.Count-repeated[state]
			}
			if state.Open() {
				missingOpen += tally.Count - repeated[state]
			}
		}
	}
	if missingOpen == 0 || len(versions) == 1 && !repeat.ReplacesWhole(kept, missing) {
		return false, nil
	}
	// Counts cannot tell whether another batch orders the missing payments.
	t, err := s.planTakeover(ctx, b)
	return err == nil && len(t.Dropped) > 0, err
}
