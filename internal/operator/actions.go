package operator

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/remessa/remessa/internal/access"
	"github.com/remessa/remessa/internal/calendar"
	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/splitter"
)

// An Action is something that a person does to a payment, or to a batch's worth.
type Action string

// The actions.
const (
	Cancel  Action = "cancel"
	Release Action = "release"
	Retry   Action = "retry"
	Resolve Action = "resolve" // on one payment only
	Recheck Action = "recheck" // on one payment only
	Pause   Action = "pause"   // on a batch only
	Resume  Action = "resume"  // on a batch only
)

// The actions that each kind of subject takes.
var (
	PaymentActions = []Action{Cancel, Release, Retry, Resolve, Recheck}
	BatchActions   = []Action{Cancel, Release, Retry, Pause, Resume}
)

const maxReasonLength = 500

// A Request gives the reason for an action, and what some actions need besides.
type Request struct {
	Reason string `json:"reason"`
	// Hold limits a release to one reason to hold, or is "all".
	Hold string `json:"hold,omitzero"`
	// Attempt limits a retry to that attempt, so that a request which arrives
	// twice does not also retry the attempt that it started.
	Attempt int `json:"attempt,omitzero"`
	// Paid, RailID and PaidOn are the finding of a resolve.
	Paid   *bool         `json:"paid,omitzero"`
	RailID string        `json:"railId,omitzero"`
	PaidOn splitter.Date `json:"paidOn,omitzero"`
}

func (d *Desk) causeOf(actor access.Actor, r *Request) (lifecycle.Cause, error) {
	cause := lifecycle.Cause{At: d.Now(), Actor: actor.Name, Reason: strings.TrimSpace(r.Reason)}
	if cause.Reason == "" || utf8.RuneCountInString(cause.Reason) > maxReasonLength {
		return cause, &InputError{"reason", "say why, in up to 500 characters; it is kept in the history"}
	}
	return cause, nil
}

type move func(*lifecycle.Entry, lifecycle.TwinFinder) error

func (d *Desk) moveFor(action Action, r *Request, cause lifecycle.Cause, lift lifecycle.Holds) (move, error) {
	today := calendar.DateOf(cause.At)
	switch {
	case action == Resolve && r.Paid == nil:
		return nil, &InputError{"paid", "say whether the payment was paid: true or false"}
	case r.PaidOn != "" && (!calendar.IsDate(string(r.PaidOn)) || r.PaidOn > today):
		return nil, &InputError{"paidOn", "expected a day as YYYY-MM-DD, no later than today"}
	}
	return func(e *lifecycle.Entry, twins lifecycle.TwinFinder) error {
		switch action {
		case Cancel:
			return e.Cancel(cause)
		case Release:
			// Whoever only means to undo a pause must not also wave a repeat through.
			if others := e.Holds & lift &^ lifecycle.HoldPaused; r.Hold == "" && e.Holds&lift&lifecycle.HoldPaused != 0 && others != 0 {
				return lifecycle.MoveError("it is paused, and also held as " + strings.Join(others.Names(), " and ") +
					": resume the batch, or name the hold to lift")
			}
			return d.Rules.Release(e, lift, cause)
		case Retry:
			if r.Attempt != 0 && r.Attempt < e.Attempt {
				return nil
			}
			return d.Rules.Retry(e, twins, cause)
		case Resolve:
			return e.Resolve(lifecycle.Finding{Paid: *r.Paid, RailID: strings.TrimSpace(r.RailID), PaidOn: r.PaidOn}, cause)
		case Recheck:
			return e.Recheck(cause)
		case Pause:
			return e.Block(lifecycle.HoldPaused, cause)
		case Resume:
			return d.Rules.Release(e, lifecycle.HoldPaused, cause)
		}
		return lifecycle.ErrNotFound
	}, nil
}

func holdsOf(r *Request, unnamed lifecycle.Holds) (lifecycle.Holds, error) {
	switch named := lifecycle.HoldNamed(r.Hold); {
	case r.Hold == "":
		return unnamed, nil
	case r.Hold == "all":
		return lifecycle.Releasable, nil
	case named&(lifecycle.Releasable|unnamed) != 0:
		return named, nil
	}
	return 0, &InputError{"hold", "expected all, or one of " + strings.Join((lifecycle.Releasable|unnamed).Names(), ", ")}
}

// Act does something to one payment, and returns it as it then is. A
// [lifecycle.MoveError] says that its state does not allow it.
func (d *Desk) Act(ctx context.Context, actor access.Actor, paymentID string, action Action, r *Request) (*lifecycle.Entry, error) {
	e, err := d.Payment(ctx, actor, paymentID)
	if err != nil {
		return nil, err
	}
	cause, causeErr := d.causeOf(actor, r)
	lift, holdErr := holdsOf(r, lifecycle.Releasable)
	do, err := d.moveFor(action, r, cause, lift)
	if err = errors.Join(causeErr, holdErr, err); err != nil {
		return nil, err
	}
	var refusal error
	err = d.Journal.ChangeAll(ctx, []int64{e.Number}, func(e *lifecycle.Entry, twins lifecycle.TwinFinder) (err error) {
		refusal, err = splitRefusal(do(e, twins))
		return err
	})
	if err = errors.Join(err, refusal); err != nil {
		return nil, err
	}
	d.Log.Info("action on a payment", "action", action, "paymentId", e.ID(), "actor", actor.Name)
	return d.Journal.Entry(ctx, e.Number)
}

func splitRefusal(err error) (refusal, fault error) {
	if errors.As(err, new(lifecycle.MoveError)) {
		return err, nil
	}
	return nil, err
}

// Allowed lists the actions that a payment's state allows.
func Allowed(e *lifecycle.Entry) []Action {
	switch {
	case e.State == lifecycle.Refused && e.Retryable && e.Body != "":
		return []Action{Retry}
	case !e.State.Open():
		return nil
	case e.Sent() && e.State == lifecycle.Pending:
		return []Action{Recheck, Resolve}
	case e.Sent():
		return []Action{Resolve}
	case e.Holds&lifecycle.Releasable != 0:
		return []Action{Release, Cancel}
	}
	return []Action{Cancel}
}

// SetPaused pauses or resumes all sending. Outcomes go on arriving.
func (d *Desk) SetPaused(ctx context.Context, actor access.Actor, paused bool, r *Request) error {
	cause, err := d.causeOf(actor, r)
	if err != nil {
		return err
	}
	if err := d.Journal.SetPaused(ctx, paused, cause); err != nil {
		return err
	}
	d.Log.Warn("an operator has set sending", "paused", paused, "actor", actor.Name)
	return nil
}
