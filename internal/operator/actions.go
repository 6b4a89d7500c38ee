package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/repeat"
)

var errDryRun = Invalid("dryRun", "only an action on a batch has one")

// Act carries out an action on one payment, and returns the updated payment. A
// [payment.StateError] says that its state does not allow it.
func (s *Service) Act(ctx context.Context, actor auth.Actor, paymentID string, action payment.Action, r *ActionInput) (*payment.Entry, error) {
	e, err := s.paymentFor(ctx, actor, action, paymentID)
	if err != nil {
		return nil, err
	}
	if err := actor.Authorize(auth.RightFor(action), auth.OnBatch(e.Batch)); err != nil {
		return nil, err
	}
	if r.DryRun {
		return nil, errDryRun
	}
	if s, err = s.withRulesOf(ctx, e.Batch.Customer); err != nil {
		return nil, err
	}
	decision, err := s.decisionOf(actor, action, r, payment.Releasable)
	if err != nil {
		return nil, err
	}
	decision.ETag, decision.Through = r.Version, e.Batch.No()
	if r.PaidBy != "" {
		other, err := s.Payment(ctx, actor, r.PaidBy)
		if errors.Is(err, payment.ErrNotFound) {
			return nil, Invalid("paidBy", "there is no payment with this id")
		}
		if err != nil {
			return nil, err
		}
		decision.PaidBy = cmp.Or(other.StandsFor(), other.Number)
	}
	shown, err := s.ShownBy(ctx, e)
	if err != nil {
		return nil, err
	}
	_, err = s.actOnce(ctx, actor, fmt.Sprint(action, " payment ", e.ID()), r, func() (*Result, error) {
		files, err := s.FilesToVoid(ctx, shown, action)
		if err == nil {
			err = s.voidIfAsked(ctx, actor, shown.Batch, decision, r, func() ([]FileToVoid, error) { return files, nil })
		}
		if err != nil {
			return nil, err
		}
		err = s.act(ctx, shown, decision)
		if len(files) > 0 && !r.VoidFile && filedObstacle(shown, action, err) != nil {
			return nil, &FileInTheWayError{files[0]}
		}
		if err == nil && action == payment.Replace {
			err = s.takeOverAfter(ctx, e, decision)
		}
		return &Result{}, err
	})
	if err != nil {
		return nil, err
	}
	return s.journal.Entry(ctx, e.Number)
}

// paymentFor finds a payment to act on. Whoever only reports returns reaches one without the right to see it.
func (s *Service) paymentFor(ctx context.Context, actor auth.Actor, action payment.Action, id string) (*payment.Entry, error) {
	if actor.May(auth.See) {
		return s.Payment(ctx, actor, id)
	}
	return s.paymentWith(ctx, actor, auth.RightFor(action), id)
}

func (s *Service) act(ctx context.Context, e *payment.Entry, decision *payment.Decision) (err error) {
	if decision.SendingPaused, err = s.isPaused(ctx, e.Batch.Payer); err != nil {
		return err
	}
	if decision.Action == payment.Resolve && e.InFile() {
		if err := s.requireFileLeft(ctx, e); err != nil {
			return err
		}
	}
	if decision.NeedsLookUp(e) {
		decision.LookUps = s.Inquirer.CurrentAttempt(ctx, []*payment.Entry{e})
	}
	labels, err := s.journal.Labels(ctx, e.Batch)
	if err != nil {
		return err
	}
	var refusal error
	err = s.journal.Edit(ctx, []int64{e.Number}, func(editor *journal.Editor) error {
		e, err := editor.Load(e.Number)
		if err != nil {
			return err
		}
		repeats, err := s.findRepeats(editor, decision, labels, []*payment.Entry{e})
		if err == nil {
			refusal, err = splitRefusal(s.Rules.Do(e, decision, payment.Others{Load: editor.Load, Repeats: repeats}))
		}
		return err
	})
	err = errors.Join(err, refusal)
	if err == nil {
		s.Log.Info("action on a payment", "action", decision.Action, "paymentId", e.ID(), "actor", decision.Cause.Actor)
	}
	return err
}

// StopCalls keeps a sent payment from being sent again while the actor decides on a finding.
// It returns the payment as it then is.
func (s *Service) StopCalls(ctx context.Context, actor auth.Actor, e *payment.Entry) (*payment.Entry, error) {
	if !actor.MayOn(auth.Attest, e.Batch) {
		return e, nil // A customer cannot record a finding.
	}
	return s.journal.Change(ctx, e.Number, func(e *payment.Entry, _ *account.Controls) error {
		e.StopCalls(s.Now())
		return nil
	})
}

// isPaused reports whether a person has paused all sending, or a payer's.
func (s *Service) isPaused(ctx context.Context, payer string) (bool, error) {
	controls, err := s.journal.Controls(ctx)
	if err != nil {
		return false, err
	}
	payers, err := s.journal.PayerControls(ctx)
	return controls.Paused || payers[payer].Stopped, err
}

func newSearch(decision *payment.Decision) *repeat.Search {
	return &repeat.Search{Action: decision.Action, Today: calendar.DayAt(decision.Cause.At)}
}

// findRepeats searches inside the editor's transaction, so that no other change can
// come between the search and the action.
func (s *Service) findRepeats(
	editor *journal.Editor, decision *payment.Decision, labels repeat.Labels, entries []*payment.Entry,
) (map[int64]payment.Repeat, error) {
	search := newSearch(decision)
	for _, e := range entries {
		if decision.NeedsRepeatSearch(e) {
			search.Add(e, labels)
		}
	}
	related, err := editor.Related(search, repeat.LookbackDays(s.Rules))
	return search.Find(s.Rules, related), err
}

func splitRefusal(err error) (refusal, fault error) {
	if errors.As(err, new(payment.StateError)) {
		return err, nil
	}
	return nil, err
}

// Allowed lists the actions that a payment's state allows an operator, of the institution or of a customer.
func (s *Service) Allowed(actor auth.Actor, e *payment.Entry) []payment.Action {
	actions := e.Allowed(s.Inquirer.CanAsk())
	if actor.MayOn(auth.Attest, e.Batch) {
		return actions
	}
	return slices.DeleteFunc(actions, payment.Action.IsFinding)
}
