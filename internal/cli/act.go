package cli

import (
	"context"
	"net/http"
	"strconv"

	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// actionFlags is shared by the commands that change something. Such a command exits 1 if the
// payment's state does not allow the action or, for a batch, if no payment's state does.
type actionFlags struct {
	remoteFlags
	outputFlags
	Reason string `required:"" placeholder:"TEXT" help:"Why. It is kept in the history."`
}

// An actionCommand applies to a payment or to a whole batch. It is all that acknowledge and recheck need.
type actionCommand struct {
	actionFlags
	Target string `arg:"" name:"payment-or-batch" help:"A payment's id, or a batch's."`
	DryRun bool   `help:"For a batch: say what would be done, and do nothing."`
}

func (c *actionCommand) Run(ctx context.Context, t *terminal, action payment.Action) error {
	return c.act(ctx, t, action, operator.ActionInput{})
}

type statementFlag struct {
	StatementChecked bool `help:"The bank's statement shows that it was not paid. Needed where the rail cannot say."`
}

type voidFlag struct {
	VoidFile bool `help:"Void a bank file that is in the way, if it never left. Its other payments go in a new one."`
}

type cancelCommand struct {
	actionCommand
	voidFlag
	statementFlag
	Hold string `help:"Cancel only the payments that have this hold, such as repeat."`
}

func (c *cancelCommand) Run(ctx context.Context, t *terminal) error {
	return c.act(ctx, t, payment.Cancel, operator.ActionInput{Hold: c.Hold, VoidFile: c.VoidFile, StatementChecked: c.StatementChecked})
}

type releaseCommand struct {
	actionCommand
	statementFlag
	Hold string `help:"Lift only this hold, such as repeat, or all. For a batch that needed approval the default is the approval alone, which takes the role approve."`
}

func (c *releaseCommand) Run(ctx context.Context, t *terminal) error {
	return c.act(ctx, t, payment.Release, operator.ActionInput{Hold: c.Hold, StatementChecked: c.StatementChecked})
}

type approveCommand struct {
	actionFlags
	Batch  string   `arg:"" help:"The batch's id."`
	DryRun bool     `help:"Say what would go out and what is unusual about it, and do nothing."`
	Shown  etag.Tag `placeholder:"VERSION" help:"Sign only if the batch is still as the dry run that gave this version showed it."`
}

func (c *approveCommand) Run(ctx context.Context, t *terminal) error {
	return c.onBatch(ctx, t, c.Batch, "approve", operator.ActionInput{DryRun: c.DryRun, Version: c.Shown})
}

type declineCommand struct {
	actionFlags
	statementFlag
	Batch string `arg:"" help:"The batch's id."`
}

func (c *declineCommand) Run(ctx context.Context, t *terminal) error {
	return c.onBatch(ctx, t, c.Batch, payment.Decline, operator.ActionInput{StatementChecked: c.StatementChecked})
}

type returnedCommand struct {
	actionFlags
	Payment string `arg:"" help:"The payment's id."`
	RailID  string `help:"The bank's id for the payout that came back, if it was paid more than once."`
	Attempt int    `help:"The attempt that came back, if it was paid more than once."`
}

func (c *returnedCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPayment(ctx, t, c.Payment, payment.Return, operator.ActionInput{RailID: c.RailID, Attempt: c.Attempt})
}

type paidByCommand struct {
	actionFlags
	Payment string `arg:"" help:"The unpaid payment's id."`
	Other   string `arg:"" optional:"" help:"The id of the payment that made it good. The default is the one shown beside it."`
}

func (c *paidByCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPayment(ctx, t, c.Payment, payment.MakeGood, operator.ActionInput{PaidBy: c.Other})
}

type replaceCommand struct {
	actionCommand
	voidFlag
}

func (c *replaceCommand) Run(ctx context.Context, t *terminal) error {
	return c.act(ctx, t, payment.Replace, operator.ActionInput{VoidFile: c.VoidFile})
}

func (replaceCommand) Help() string {
	return "For a new version of a batch, it also cancels the unsent payments that the\nnew version leaves out."
}

type seenCommand struct {
	actionFlags
	Batch string `arg:"" help:"The batch's id."`
}

func (c *seenCommand) Run(ctx context.Context, t *terminal) error {
	return c.onBatch(ctx, t, c.Batch, payment.MarkSeen, operator.ActionInput{})
}

type retryCommand struct {
	actionCommand
	statementFlag
	Attempt int `help:"Retry only this attempt, so that running the command twice makes one new attempt."`
}

func (c *retryCommand) Run(ctx context.Context, t *terminal) error {
	return c.act(ctx, t, payment.Retry, operator.ActionInput{Attempt: c.Attempt, StatementChecked: c.StatementChecked})
}

type resolveCommand struct {
	actionFlags
	statementFlag
	Payment string `arg:"" help:"The payment's id."`
	Paid    bool   `required:"" xor:"finding" help:"The bank made the payment."`
	NotPaid bool   `required:"" xor:"finding" help:"The bank did not, and will not."`
	RailID  string `help:"The bank's id for it."`
	PaidOn  string `placeholder:"YYYY-MM-DD" help:"The day it was paid, if not the day it was sent."`
	Attempt int    `help:"The attempt that was looked up. The finding is refused if the payment is on another."`
}

func (c *resolveCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPayment(ctx, t, c.Payment, payment.Resolve, operator.ActionInput{
		Paid: &c.Paid, RailID: c.RailID, PaidOn: splitter.Date(c.PaidOn), Attempt: c.Attempt, StatementChecked: c.StatementChecked,
	})
}

// postAndShow asks for an action, and shows the response.
func postAndShow[Response, Request any](ctx context.Context, t *terminal, as outputFlags, path string, request Request, printText func(*Response)) error {
	response, err := send[*Response](ctx, t.api, http.MethodPost, path, request)
	if err != nil {
		return t.actionFailed(err)
	}
	return show(t, as, response, func() { printText(response) })
}

// actionFailed tells a state that does not allow an action, which exits 1, from any other failure.
func (t *terminal) actionFailed(err error) error {
	if statusOf(err) != http.StatusConflict {
		return err
	}
	t.printError(err)
	return exitStatus(exitProblems)
}

func (c *actionCommand) act(ctx context.Context, t *terminal, action payment.Action, r operator.ActionInput) error {
	r.DryRun = c.DryRun
	if _, err := splitter.ParsePaymentID(c.Target); err == nil {
		// A batch's id may look like a payment's too.
		if err := c.onPayment(ctx, t, c.Target, action, r); statusOf(err) != http.StatusNotFound {
			return err
		}
	}
	return c.onBatch(ctx, t, c.Target, action, r)
}

func (a *actionFlags) onPayment(ctx context.Context, t *terminal, id string, action payment.Action, r operator.ActionInput) error {
	r.Reason = a.Reason
	return postAndShow(ctx, t, a.outputFlags, paymentPath(id)+"/"+string(action), r, t.printPayment)
}

func (a *actionFlags) onBatch(ctx context.Context, t *terminal, id string, action payment.Action, r operator.ActionInput) error {
	r.Reason = a.Reason
	result, err := send[*operator.Result](ctx, t.api, http.MethodPost, batchPath(id)+"/"+string(action), r)
	if err != nil {
		return t.actionFailed(err)
	}
	err = show(t, a.outputFlags, result, func() {
		if r.DryRun {
			t.printf("This is a dry run: nothing below has been done.\n")
		}
		t.printResult(result)
		t.printUnusual(result.Unusual)
		if action != payment.Replace || !r.DryRun { // That dry run is about the other version already.
			t.printOtherVersions(result.OtherVersions)
		}
	})
	if err == nil && result.ChangesNothing() && result.Left.Count > 0 {
		return exitStatus(exitProblems)
	}
	return err
}

func (t *terminal) printResult(result *operator.Result) {
	if result.GoesOut == nil {
		t.printf("Changed: %s.\n", formatTally(result.Changed))
	} else {
		t.printf("Goes out: %s.\n", formatTally(*result.GoesOut))
	}
	if result.Signed != nil && !result.Signed.IsEnough() {
		t.printf("This is %s.\n", result.Signed.Text())
	}
	if result.Signed != nil && result.Version != "" {
		t.printf("To sign exactly this, add --shown %s.\n", result.Version)
	}
	for _, note := range []string{result.Warning.String(), result.Notice.String()} {
		if note != "" {
			t.printf("Note: %s.\n", note)
		}
	}
	if result.StillHeld.Count > 0 && result.GoesOut != nil {
		t.printf("Approved too, and held until an operator releases them: %s.\n", formatTally(result.StillHeld))
	} else if result.StillHeld.Count > 0 {
		t.printf("Of those, still held: %s.\n", formatTally(result.StillHeld))
	}
	if result.Unchanged.Count > 0 {
		t.printf("Unchanged, and from now on shown and acted on through this batch: %s.\n", formatTally(result.Unchanged))
	}
	if result.Dropped.Count > 0 {
		t.printf("Cancelled, since this version leaves them out: %s.\n\n", formatTally(result.Dropped))
		t.printPayments(result.DroppedPayments, true)
		t.printMore(result.Dropped.Count - len(result.DroppedPayments))
	}
	if result.Left.Count > 0 {
		t.printf("Could not be changed: %s.\n\n", formatTally(result.Left))
		tab := t.table("PAYMENT", "#", amountHeading, "WHY NOT")
		for _, p := range result.LeftPayments {
			tab.row(p.PaymentID.String(), strconv.Itoa(p.Sequence), amountCell(p.AmountCents), p.Reason.String())
		}
		tab.end()
		t.printMore(result.Left.Count - len(result.LeftPayments))
	}
	t.printObstacles(result)
}

func (t *terminal) printMore(count int) {
	if count > 0 {
		t.printf("… and %s more\n", money.Count(count))
	}
}

// A sendingCommand is pause or resume.
type sendingCommand struct {
	actionFlags
	Batch string `arg:"" optional:"" help:"Only this batch."`
}

func (c *sendingCommand) Run(ctx context.Context, t *terminal, action payment.Action) error {
	if c.Batch != "" {
		return c.onBatch(ctx, t, c.Batch, action, operator.ActionInput{})
	}
	return postAndShow(ctx, t, c.outputFlags, "/"+string(action), operator.ActionInput{Reason: c.Reason}, t.printOverview)
}
