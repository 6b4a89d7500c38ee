package cli

import (
	"context"
	"net/http"
	"strconv"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// actionFlags is what the commands that change something share. They exit 1 if the
// state of the payment named, or of all that a batch has, does not allow it.
type actionFlags struct {
	remoteFlags
	outputFlags
	Reason string `required:"" placeholder:"TEXT" help:"Why. It is kept in the history."`
}

type target struct {
	Target string `arg:"" name:"payment-or-batch" help:"A payment's id, or a batch's."`
	DryRun bool   `help:"For a batch: say what would be done, and do nothing."`
}

type statementFlag struct {
	StatementChecked bool `help:"The bank's statement shows that it was not paid. Needed where the rail cannot say."`
}

type onePayment struct {
	Payment string `arg:"" help:"The payment's id."`
}

type optionalBatch struct {
	Batch string `arg:"" optional:"" help:"Only this batch."`
}

type cancelCommand struct {
	actionFlags
	target
	statementFlag
}

func (cancelCommand) Help() string { return example(`cancel folha-2026-12 --reason "wrong month"`) }

func (c *cancelCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPaymentOrBatch(ctx, t, c.target, payment.Cancel, operator.ActionInput{StatementChecked: c.StatementChecked})
}

type releaseCommand struct {
	actionFlags
	target
	statementFlag
	Hold string `help:"Lift only this hold, such as repeat, or all. For a batch that needed approval the default is the approval alone, which takes the role approve."`
}

func (releaseCommand) Help() string {
	return example(`release folha-2026-12 --reason "checked with HR"`)
}

func (c *releaseCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPaymentOrBatch(ctx, t, c.target, payment.Release, operator.ActionInput{Hold: c.Hold, StatementChecked: c.StatementChecked})
}

type approveCommand struct {
	actionFlags
	Batch  string `arg:"" help:"The batch's id."`
	DryRun bool   `help:"Say what would go out, and do nothing."`
}

func (approveCommand) Help() string {
	return example(`approve folha-2026-12 --reason "checked with HR"`)
}

func (c *approveCommand) Run(ctx context.Context, t *terminal) error {
	return c.onBatch(ctx, t, c.Batch, "approve", operator.ActionInput{DryRun: c.DryRun})
}

type returnedCommand struct {
	actionFlags
	onePayment
	RailID  string `help:"The bank's id for the payout that came back, if it was paid more than once."`
	Attempt int    `help:"The attempt that came back, if it was paid more than once."`
}

func (returnedCommand) Help() string {
	return example(`returned PAYMENT --reason "the payee's account is closed"`)
}

func (c *returnedCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPayment(ctx, t, c.Payment, payment.Return, operator.ActionInput{RailID: c.RailID, Attempt: c.Attempt})
}

type replaceCommand struct {
	actionFlags
	target
}

func (replaceCommand) Help() string {
	return "For a new version of a batch, it also cancels the unsent payments that the\nnew version leaves out.\n\n" +
		example(`replace folha-2026-12-v2 --reason "Ana's account was wrong"`)
}

func (c *replaceCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPaymentOrBatch(ctx, t, c.target, payment.Replace, operator.ActionInput{})
}

type acknowledgeCommand struct {
	actionFlags
	target
}

func (acknowledgeCommand) Help() string {
	return example(`acknowledge PAYMENT --reason "the payee sent the second one back"`)
}

func (c *acknowledgeCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPaymentOrBatch(ctx, t, c.target, payment.Acknowledge, operator.ActionInput{})
}

type seenCommand struct {
	actionFlags
	Batch string `arg:"" help:"The batch's id."`
}

func (seenCommand) Help() string {
	return example(`seen folha-2026-12 --reason "HR is mending the accounts"`)
}

func (c *seenCommand) Run(ctx context.Context, t *terminal) error {
	return c.onBatch(ctx, t, c.Batch, payment.MarkSeen, operator.ActionInput{})
}

type retryCommand struct {
	actionFlags
	target
	statementFlag
	Attempt int `help:"Retry only this attempt, so that running the command twice makes one new attempt."`
}

func (retryCommand) Help() string {
	return example(`retry folha-2026-12 --reason "the payee's bank is back"`)
}

func (c *retryCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPaymentOrBatch(ctx, t, c.target, payment.Retry, operator.ActionInput{Attempt: c.Attempt, StatementChecked: c.StatementChecked})
}

type recheckCommand struct {
	actionFlags
	target
}

func (recheckCommand) Help() string { return example(`recheck PAYMENT --reason "the gateway is back"`) }

func (c *recheckCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPaymentOrBatch(ctx, t, c.target, payment.Recheck, operator.ActionInput{})
}

type resolveCommand struct {
	actionFlags
	onePayment
	statementFlag
	Paid    bool   `required:"" xor:"finding" help:"The bank made the payment."`
	NotPaid bool   `required:"" xor:"finding" help:"The bank did not, and will not."`
	RailID  string `help:"The bank's id for it."`
	PaidOn  string `placeholder:"YYYY-MM-DD" help:"The day it was paid, if not the day it was sent."`
	Attempt int    `help:"The attempt that was looked up. The finding is refused if the payment is on another."`
}

func (resolveCommand) Help() string {
	return example(`resolve PAYMENT --paid --rail-id E123 --reason "on the statement"`)
}

func (c *resolveCommand) Run(ctx context.Context, t *terminal) error {
	return c.onPayment(ctx, t, c.Payment, payment.Resolve, operator.ActionInput{
		Paid: &c.Paid, RailID: c.RailID, PaidOn: splitter.Date(c.PaidOn), Attempt: c.Attempt, StatementChecked: c.StatementChecked,
	})
}

type pauseCommand struct {
	actionFlags
	optionalBatch
}

func (pauseCommand) Help() string { return example(`pause --reason "checking the payroll"`) }

func (c *pauseCommand) Run(ctx context.Context, t *terminal) error {
	return c.onSending(ctx, t, c.Batch, payment.Pause)
}

type resumeCommand struct {
	actionFlags
	optionalBatch
}

func (resumeCommand) Help() string { return example(`resume --reason "the payroll is right"`) }

func (c *resumeCommand) Run(ctx context.Context, t *terminal) error {
	return c.onSending(ctx, t, c.Batch, payment.Resume)
}

func example(line string) string { return "Example:\n\n\tremessa " + line }

func post[Response any](
	ctx context.Context, t *terminal, a *actionFlags, path string, r operator.ActionInput, printText func(*Response),
) (*Response, error) {
	c, err := a.connect(t)
	if err != nil {
		return nil, err
	}
	r.Reason = a.Reason
	response, err := send[*Response](ctx, c, http.MethodPost, path, r)
	if statusOf(err) == http.StatusConflict {
		t.printError(err)
		return nil, exitStatus(exitProblems)
	}
	if err != nil {
		return nil, err
	}
	return response, show(t, a.outputFlags, response, func() { printText(response) })
}

func (a *actionFlags) onPaymentOrBatch(ctx context.Context, t *terminal, on target, action payment.Action, r operator.ActionInput) error {
	id := on.Target
	r.DryRun = on.DryRun
	if _, err := splitter.ParsePaymentID(id); err == nil {
		// A batch's id may look like a payment's too.
		if err := a.onPayment(ctx, t, id, action, r); statusOf(err) != http.StatusNotFound {
			return err
		}
	}
	return a.onBatch(ctx, t, id, action, r)
}

func (a *actionFlags) onPayment(ctx context.Context, t *terminal, id string, action payment.Action, r operator.ActionInput) error {
	_, err := post(ctx, t, a, paymentPath(id)+"/"+string(action), r, t.printPayment)
	return err
}

func (a *actionFlags) onBatch(ctx context.Context, t *terminal, id string, action payment.Action, r operator.ActionInput) error {
	result, err := post(ctx, t, a, batchPath(id)+"/"+string(action), r, func(result *operator.Result) {
		if r.DryRun {
			t.printf("This is a dry run: nothing below has been done.\n")
		}
		t.printResult(result)
	})
	if err == nil && result.Changed.Count+result.Dropped.Count == 0 && result.Left.Count > 0 {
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
	if result.Dropped.Count > 0 {
		t.printf("Cancelled, since this version leaves them out: %s.\n\n", formatTally(result.Dropped))
		t.printPayments(result.DroppedPayments, true)
		t.printMore(result.Dropped.Count - len(result.DroppedPayments))
	}
	if result.Left.Count > 0 {
		t.printf("Could not be changed: %s.\n\n", formatTally(result.Left))
		tab := t.table("PAYMENT", "#", amountHeading, "WHY NOT")
		for _, p := range result.LeftPayments {
			tab.row(p.PaymentID.String(), strconv.Itoa(p.Sequence), amountCell(p.AmountCents), p.Reason)
		}
		tab.end()
		t.printMore(result.Left.Count - len(result.LeftPayments))
	}
}

func (t *terminal) printMore(count int) {
	if count > 0 {
		t.printf("… and %s more\n", money.Count(count))
	}
}

func (a *actionFlags) onSending(ctx context.Context, t *terminal, batch string, action payment.Action) error {
	if batch != "" {
		return a.onBatch(ctx, t, batch, action, operator.ActionInput{})
	}
	_, err := post(ctx, t, a, "/"+string(action), operator.ActionInput{}, t.printOverview)
	return err
}
