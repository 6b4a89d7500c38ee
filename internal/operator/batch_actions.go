package operator

import (
	"context"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
)

const paymentsPerChunk = 500

// ActOnBatch does something to each of a batch's payments that allows it.
// Releasing a batch that needed approval only approves it, unless the request
// names another hold to lift.
func (s *Service) ActOnBatch(ctx context.Context, actor auth.Actor, batchID string, action payment.Action, r *ActionInput) (*Result, error) {
	b, err := s.BatchTotals(ctx, actor, batchID)
	if err != nil {
		return nil, err
	}
	if s, err = s.withRulesOf(ctx, b.Customer); err != nil {
		return nil, err
	}
	right := auth.RightFor(action)
	if err := actor.Authorize(right, auth.OnBatch(&b.BatchHeader)); err != nil && !b.TakesApproval() {
		return nil, err // There is nothing to approve, so the request need not be read.
	}
	decision, err := s.decisionOf(actor, action, r, b.DefaultHoldsToLift())
	if err != nil {
		return nil, err
	}
	if decision.Approves() {
		right = auth.Approve
	}
	if err := actor.Authorize(right, auth.OnBatch(&b.BatchHeader)); err != nil {
		return nil, err
	}
	if !actor.MayOn(auth.See, &b.BatchHeader) {
		decision.Limits.HidePayroll = false // They act on a payroll as a whole, and its result will name no payment.
	}
	if err := s.requireOwnVersions(ctx, b, decision); err != nil {
		return nil, err
	}
	decision.WholeBatch, decision.Through = true, b.No()
	result, err := s.actOnce(ctx, actor, batchSubject(action, b), r, func() (*Result, error) {
		switch {
		case !b.Sealed && !b.SetAside.IsZero() && !decision.Declines:
			return s.actOnSetAside(ctx, b, decision, r)
		case !b.Sealed:
			return nil, payment.StateError("the batch is still being split; try again in a few seconds, or pause all sending")
		}
		err := s.voidIfAsked(ctx, actor, &b.BatchHeader, decision, r, func() ([]FileToVoid, error) {
			plan, err := s.actOnBatch(ctx, actor, b, new(*decision), &ActionInput{DryRun: true})
			if err != nil {
				return nil, err
			}
			return plan.FilesToVoid, nil
		})
		if err != nil {
			return nil, err
		}
		result, err := s.actOnBatch(ctx, actor, b, decision, r)
		if err == nil {
			result.OtherVersions, err = s.OtherVersions(ctx, actor, &b.BatchHeader)
		}
		if err == nil && r.DryRun && decision.Approves() {
			result.Unusual, err = s.unusualIn(ctx, actor, b)
		}
		return result, err
	})
	return result.shownTo(actor, b), err
}

func (s *Service) actOnBatch(
	ctx context.Context, actor auth.Actor, b *payment.Batch, decision *payment.Decision, r *ActionInput,
) (result *Result, err error) {
	if decision.SendingPaused, err = s.isPaused(ctx, b.Payer); err != nil {
		return nil, err
	}
	selected, err := s.selectRun(ctx, b, decision)
	if err != nil {
		return nil, err
	}
	for _, part := range selected.parts { // Nobody approves their own payments by way of another's new version.
		if err := actor.Authorize(auth.Approve, auth.OnBatch(&part.batch.BatchHeader)); err != nil && (decision.Approves() || decision.Declines) {
			return nil, err
		}
	}
	run := batchRun{Service: s, selection: selected, batch: b, decision: decision}
	if run.voidable, err = s.voidableFiles(ctx, decision.Action); err != nil {
		return nil, err
	}
	decision.LookUps = map[int64]payment.LookUp{}
	if !r.DryRun {
		if err := run.requireAsShown(ctx, r); err != nil {
			return nil, err
		}
	}
	switch {
	case decision.Approves():
		return run.approve(ctx, r)
	case r.DryRun:
		return run.plan(ctx)
	case decision.Declines:
		return run.decline(ctx)
	}
	if result, err = run.carryOut(ctx); err != nil {
		return result, err
	}
	if decision.Action == payment.Replace && result.ChangesNothing() && result.Left.Count > 0 {
		return nil, result.nothingReplaced()
	}
	run.logDone(result)
	return result, nil
}

// requireAsShown refuses a run that would do more than its dry run showed, or whose warning was not heeded.
func (run *batchRun) requireAsShown(ctx context.Context, r *ActionInput) error {
	if r.Version != "" {
		if err := run.limitTo(ctx, r.Version); err != nil {
			return err
		}
	}
	if !run.warning.IsZero() && !r.StatementChecked {
		return askToCheckStatement(run.warning)
	}
	return nil
}

func (run *batchRun) logDone(result *Result) {
	run.Log.Info("action on a batch", "action", run.decision.Action, "batchId", run.batch.ID, "actor", run.decision.Cause.Actor, "changed", result.Changed.Count)
}

// A batchRun carries a decision out, a few hundred payments to a transaction.
type batchRun struct {
	*Service
	*selection
	batch    *payment.Batch
	decision *payment.Decision
	dryRun   bool
	// planned means that a dry run has already asked the rail, and no further answer may widen the run.
	planned bool
	result  Result
	// voidable has the bank files that had not left when the run began.
	voidable map[payment.FileID]FileToVoid
	// unanswered counts the payments of a recheck about which the rail said nothing.
	unanswered int
}

// plan is a dry run. The rail's answers are kept for the real run, so that both decide alike.
func (run *batchRun) plan(ctx context.Context) (*Result, error) {
	dry := batchRun{Service: run.Service, selection: new(*run.selection), batch: run.batch, decision: new(*run.decision), voidable: run.voidable, dryRun: true}
	plan, err := dry.carryOut(ctx)
	plan.Warning = run.warning
	plan.Version = plan.scope(run.etag).etag()
	return plan, err
}

// limitTo keeps the run within the dry run that a person saw.
func (run *batchRun) limitTo(ctx context.Context, shown etag.Tag) error {
	plan, err := run.plan(ctx)
	if err != nil {
		return err
	}
	now := plan.scope(run.etag)
	seen, err := parseScope(shown)
	switch {
	case err != nil, !now.isWithin(seen):
		return payment.ErrChanged
	case now.lookedUp == seen.lookedUp:
	case run.decision.Action.Stops():
		// To refuse would let the unsent payments go out. So those are cancelled, and every sent one is left.
		clear(run.decision.LookUps)
	default:
		return payment.ErrChanged
	}
	run.planned = true
	return nil
}

func (run *batchRun) carryOut(ctx context.Context) (*Result, error) {
	apply := run.applyAll
	if run.takeover != nil {
		apply = run.replace
	}
	result, err := &run.result, apply(ctx)
	if run.decision.Approves() {
		result.GoesOut = new(result.letGo())
	}
	if run.unanswered > 0 && !run.dryRun {
		result.Notice = message.New("the rail gave no answer about %s, or was not asked: the history of each says why", payment.Counted(run.unanswered))
	}
	return result, err
}

func (run *batchRun) applyAll(ctx context.Context) error {
	for _, of := range run.parts {
		part := &batchRun{
			Service: run.Service, selection: new(*of.selection), batch: of.batch, decision: run.decision,
			voidable: run.voidable, dryRun: run.dryRun, planned: run.planned, result: run.result,
		}
		err := part.applyAll(ctx)
		run.result, run.unanswered = part.result, run.unanswered+part.unanswered
		if err != nil {
			return err
		}
	}
	for numbers := range slices.Chunk(run.numbers, paymentsPerChunk) {
		if err := run.lookUp(ctx, numbers); err != nil {
			return err
		}
		if err := run.edit(ctx, numbers, run.applyEach); err != nil {
			return err
		}
	}
	return nil
}

func (run *batchRun) edit(ctx context.Context, numbers []int64, apply func(*journal.Editor, []*payment.Entry) error) error {
	edit, before := run.journal.Edit, run.result
	if run.dryRun {
		edit = run.journal.DryRunEdit
	}
	var used *journal.Editor
	var upToDate bool
	err := edit(ctx, numbers, func(editor *journal.Editor) error {
		run.result = before // The journal may run this function more than once.
		used, upToDate = editor, editor.MatchEpoch == run.matchEpoch
		var entries []*payment.Entry
		err := editor.Each(numbers, func(e *payment.Entry) error {
			entries = append(entries, e)
			return nil
		})
		if err != nil {
			return err
		}
		return apply(editor, entries)
	})
	// This run advances the match epoch itself when it reactivates payments. That
	// does not make its own search for repeats stale, so it adopts the new epoch.
	if err == nil && upToDate {
		run.matchEpoch = used.MatchEpoch
	}
	return err
}

func (run *batchRun) applyEach(editor *journal.Editor, entries []*payment.Entry) (err error) {
	others := payment.Others{Load: editor.Load, Repeats: run.repeats}
	if editor.MatchEpoch != run.matchEpoch {
		if others.Repeats, err = run.findRepeats(editor, run.decision, run.labels, entries); err != nil {
			return err
		}
	}
	for _, e := range entries {
		var refusal error = payment.ErrChanged
		if i, _ := slices.BinarySearch(run.numbers, e.Number); len(run.etags) == 0 || run.etags[i] == e.ETag() {
			if refusal, err = splitRefusal(run.Rules.Do(e, run.decision, others)); err != nil {
				return err
			}
		}
		if err := editor.ApplyPolicy(e); err != nil {
			return err
		}
		if refusal != nil {
			run.leave(e, filedObstacle(e, run.decision.Action, refusal), refusal)
		} else if len(e.Events) > 0 {
			run.result.addChanged(e, run.decision)
		}
	}
	return nil
}

// lookUp asks the rail about those of these payments that were sent, where that can change what is done to them.
func (run *batchRun) lookUp(ctx context.Context, numbers []int64) error {
	d := run.decision
	asks := (d.Action == payment.Cancel || d.Action == payment.Retry) && !run.planned
	if d.Action == payment.Recheck {
		asks = !run.dryRun // A recheck is nothing but the look-up, so its dry run leaves that out.
	}
	if !asks {
		return nil
	}
	found, err := run.journal.EntriesByNumber(ctx, numbers)
	var sent []*payment.Entry
	for _, e := range found {
		if _, asked := d.LookUps[e.Number]; !asked && d.NeedsLookUp(e) {
			sent = append(sent, e)
		}
	}
	maps.Copy(d.LookUps, run.Inquirer.CurrentAttempt(ctx, sent))
	for _, e := range found {
		lookUp, asked := d.LookUps[e.Number]
		if d.Action == payment.Recheck && (asked && lookUp.Failed() || !d.CanLookUp && d.SendingPaused) {
			run.unanswered++
		}
	}
	return err
}
