package operator

import (
	"context"
	"errors"

	"github.com/remessa/remessa/internal/access"
	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/view"
)

const (
	movesAtOnce = 500
	maxListed   = 100
)

// A Result says what an action on a batch did.
type Result struct {
	Changed lifecycle.Tally `json:"changed"`
	// Left counts the payments that it was meant for and could not change. The
	// first hundred are in LeftPayments, each with the cause as its reason.
	Left         lifecycle.Tally `json:"left"`
	LeftPayments []view.Outcome  `json:"leftPayments"`
}

func (r *Result) add(other *Result) {
	r.Changed, r.Left = r.Changed.Plus(other.Changed), r.Left.Plus(other.Left)
	r.LeftPayments = append(r.LeftPayments, other.LeftPayments...)
	r.LeftPayments = r.LeftPayments[:min(len(r.LeftPayments), maxListed)]
}

// concerns picks the payments that an action on a batch is meant for.
func concerns(action Action, lift lifecycle.Holds, e *lifecycle.Entry) bool {
	switch action {
	case Cancel:
		return e.State.Open() || e.State == lifecycle.Settled
	case Release:
		return e.Holds&(lift|lifecycle.HoldUnknown|lifecycle.HoldApproval) != 0
	case Retry:
		return e.State == lifecycle.Refused && !e.IsInstruction
	case Pause:
		return e.State.Open()
	case Resume:
		return e.Holds&lifecycle.HoldPaused != 0
	default:
		return false
	}
}

// ActOnBatch does something to each of a batch's payments that allows it.
// Releasing a batch that needed approval only approves it, unless the request
// names what else to lift: approving a total is no verdict on a repeat.
func (d *Desk) ActOnBatch(ctx context.Context, actor access.Actor, batchID string, action Action, r *Request) (*Result, error) {
	b, err := d.Batch(ctx, actor, batchID)
	if err != nil {
		return nil, err
	}
	unnamed := lifecycle.Releasable
	if b.NeedsApproval {
		unnamed = lifecycle.HoldApproval
	}
	cause, causeErr := d.causeOf(actor, r)
	lift, holdErr := holdsOf(r, unnamed)
	do, err := d.moveFor(action, r, cause, lift)
	approves := action == Release && lift == lifecycle.HoldApproval
	switch err = errors.Join(causeErr, holdErr, err); {
	case err != nil:
		return nil, err
	case !b.Sealed:
		return nil, lifecycle.MoveError("the batch is still being split; try again in a few seconds, or pause all sending")
	case approves && actor.Name == b.Submitter:
		return nil, ErrOwnBatch
	}

	result, err := d.moveEach(ctx, b, do, func(e *lifecycle.Entry) bool { return concerns(action, lift, e) })
	if err != nil {
		return nil, err
	}
	d.Log.Info("action on a batch", "action", action, "batchId", b.ID, "actor", actor.Name, "changed", result.Changed.Count)
	if approves {
		err = d.Journal.Approve(ctx, &b.Identity, cause)
	}
	return result, err
}

func (d *Desk) moveEach(ctx context.Context, b *lifecycle.Batch, do move, concerned func(*lifecycle.Entry) bool) (*Result, error) {
	var total Result
	var numbers []int64
	flush := func() error {
		// Keyed by payment, since the journal may run a move more than once.
		results := map[int64]*Result{}
		err := d.Journal.ChangeAll(ctx, numbers, func(e *lifecycle.Entry, twins lifecycle.TwinFinder) error {
			refusal, err := splitRefusal(do(e, twins))
			results[e.Number] = resultOf(e, refusal)
			return err
		})
		if err != nil {
			return err
		}
		for _, number := range numbers {
			total.add(results[number])
		}
		numbers = nil
		return nil
	}
	for e, err := range d.Journal.Entries(ctx, &b.Identity, "", 0) {
		if err == nil && concerned(e) {
			numbers = append(numbers, e.Number)
		}
		if err == nil && len(numbers) == movesAtOnce {
			err = flush()
		}
		if err != nil {
			return nil, err
		}
	}
	return &total, flush()
}

func resultOf(e *lifecycle.Entry, refusal error) *Result {
	one := lifecycle.Tally{Count: 1, Cents: e.AmountCents}
	switch {
	case refusal != nil:
		left := view.OfOutcome(e)
		left.Reason = refusal.Error()
		return &Result{Left: one, LeftPayments: []view.Outcome{left}}
	case len(e.Events) > 0:
		return &Result{Changed: one}
	}
	return &Result{}
}
