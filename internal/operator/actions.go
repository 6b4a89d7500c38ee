package operator

import (
	"context"
	"errors"
	"fmt"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

var errDryRun = &InputError{"dryRun", "only an action on a batch has one"}

// Act does something to one payment, and returns it as it then is. A
// [payment.MoveError] says that its state does not allow it.
func (d *Service) Act(ctx context.Context, actor Actor, paymentID string, action payment.Action, r *Request) (*payment.Entry, error) {
	e, err := d.Payment(ctx, actor, paymentID)
	if err != nil {
		return nil, err
	}
	if r.DryRun {
		return nil, errDryRun
	}
	decision, err := d.decisionOf(actor, action, r, payment.Releasable)
	if err != nil {
		return nil, err
	}
	_, err = d.once(ctx, actor, fmt.Sprint(action, " payment ", e.ID()), r, func() (*Result, error) {
		return &Result{}, d.act(ctx, e, decision, r.Version)
	})
	if err != nil {
		return nil, err
	}
	return d.journal.Entry(ctx, e.Number)
}

func (d *Service) act(ctx context.Context, e *payment.Entry, decision *payment.Decision, version payment.Version) error {
	if decision.NeedsLookUp(e) {
		decision.LookUps = d.Inquirer.CurrentAttempt(ctx, []*payment.Entry{e})
	}
	labels, err := d.journal.Labels(ctx, e.Batch)
	if err != nil {
		return err
	}
	var refusal error
	err = d.journal.Edit(ctx, []int64{e.Number}, func(editor *journal.Editor) error {
		e, err := editor.Load(e.Number)
		if err != nil {
			return err
		}
		if version != "" && version != e.Version() {
			refusal = payment.ErrChanged
			return nil
		}
		repeats, err := d.seekRepeats(editor, decision, labels, []*payment.Entry{e})
		if err == nil {
			refusal, err = splitRefusal(d.Rules.Do(e, decision, payment.Others{Load: editor.Load, Repeats: repeats}))
		}
		return err
	})
	if err = errors.Join(err, refusal); err == nil {
		d.Log.Info("action on a payment", "action", decision.Action, "paymentId", e.ID(), "actor", decision.Cause.Actor)
	}
	return err
}

func newSearch(decision *payment.Decision) *payment.RepeatSearch {
	return &payment.RepeatSearch{Action: decision.Action, Today: payment.DayOf(calendar.DateOf(decision.Cause.At))}
}

// seekRepeats searches inside the editor's transaction, where nothing can come between.
func (d *Service) seekRepeats(
	editor *journal.Editor, decision *payment.Decision, labels payment.Labels, entries []*payment.Entry,
) (map[int64]payment.Repeat, error) {
	search := newSearch(decision)
	for _, e := range entries {
		if decision.SeeksRepeats(e) {
			search.Add(e, labels)
		}
	}
	related, err := editor.Related(search, d.Rules.Reach())
	return d.Rules.Rematch(search, related), err
}

func splitRefusal(err error) (refusal, fault error) {
	if errors.As(err, new(payment.MoveError)) {
		return err, nil
	}
	return nil, err
}

// Allowed lists the actions that a payment's state allows.
func (d *Service) Allowed(e *payment.Entry) []payment.Action { return e.Allowed(d.Inquirer.CanAsk()) }

// Sending returns whether payments are being sent, and why not.
func (d *Service) Sending(ctx context.Context) (payment.Controls, error) {
	return d.journal.Controls(ctx)
}

// SetPaused pauses or resumes all sending. Outcomes go on arriving.
func (d *Service) SetPaused(ctx context.Context, actor Actor, paused bool, r *Request) error {
	cause, err := d.causeOf(actor, r)
	if err != nil {
		return err
	}
	if r.DryRun {
		return errDryRun
	}
	_, err = d.once(ctx, actor, fmt.Sprint("paused ", paused), r, func() (*Result, error) {
		if err := d.journal.SetPaused(ctx, paused, r.Version, cause); err != nil {
			return nil, err
		}
		d.Log.Warn("an operator has set sending", "paused", paused, "actor", actor.Name)
		return &Result{}, nil
	})
	return err
}
