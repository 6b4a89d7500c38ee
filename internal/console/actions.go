package console

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/access"
	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/money"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/view"
	"github.com/remessa/remessa/splitter"
)

// An offer is an action as the console words it.
type offer struct {
	// Path ends the URL of its confirmation.
	Path          string
	Label, Effect string
	action        operator.Action
	hold          string
}

var onPayment = []offer{
	{Path: "release", action: operator.Release, Label: "Release", Effect: "It will be paid, on its date. Check first why it was held."},
	{Path: "retry", action: operator.Retry, Label: "Retry", Effect: "It will be sent again as a new attempt, unless the payer has already sent it again."},
	{Path: "recheck", action: operator.Recheck, Label: "Ask the rail now", Effect: "The rail is asked again under the same key. Nothing is paid twice."},
	{Path: "resolve", action: operator.Resolve, Label: "Record a finding", Effect: "Look it up at the bank first. The retorno will report what you record here, and a payment recorded as not paid may be paid again."},
	{Path: "cancel", action: operator.Cancel, Label: "Cancel payment", Effect: "It will never be sent. This cannot be undone."},
}

var (
	approve = offer{Path: "approve", action: operator.Release, hold: "approval", Label: "Approve", Effect: "Its payments will be made, each on its date. Those held for another reason stay held."}
	release = offer{Path: "release", action: operator.Release, hold: "all", Label: "Release all held", Effect: "Every held payment that was never sent will be paid, also those that look like repeats."}
	resume  = offer{Path: "resume", action: operator.Resume, Label: "Resume batch", Effect: "The payments that a pause of this batch is holding go on. Those held for another reason stay held."}
	retry   = offer{Path: "retry", action: operator.Retry, Label: "Retry refused", Effect: "Each payment that the rail refused is sent again as a new attempt, unless the payer has already sent it again."}
	pause   = offer{Path: "pause", action: operator.Pause, Label: "Pause batch", Effect: "Every payment that has not been sent is held until the batch is resumed."}
	cancel  = offer{Path: "cancel", action: operator.Cancel, Label: "Cancel the rest", Effect: "Every payment that has not been sent is cancelled, and you are told which were too late. This cannot be undone."}
	onBatch = []offer{approve, release, resume, retry, pause, cancel}
)

var onSending = []offer{
	{Path: "pause", action: operator.Pause, Label: "Pause sending", Effect: "Nothing more is sent until someone resumes, also after a restart. Batches are still accepted."},
	{Path: "resume", action: operator.Resume, Label: "Resume sending", Effect: "Everything that is due will be sent."},
}

func paymentOffers(e *lifecycle.Entry) []offer {
	return slices.DeleteFunc(slices.Clone(onPayment), func(o offer) bool { return !slices.Contains(operator.Allowed(e), o.action) })
}

func batchOffers(b *lifecycle.Batch) (offers []offer) {
	has := func(state lifecycle.State) bool { return b.Sealed && b.Tallies[state].Count > 0 }
	moving, held := has(lifecycle.Pending) || has(lifecycle.Scheduled), has(lifecycle.Held)
	switch {
	case held && b.AwaitsApproval():
		offers = append(offers, approve)
	case held:
		offers = append(offers, resume, release)
	}
	if has(lifecycle.Refused) && !b.Purged {
		offers = append(offers, retry)
	}
	if moving {
		offers = append(offers, pause)
	}
	if moving || held {
		offers = append(offers, cancel)
	}
	return offers
}

// A confirmation is the page that asks for a reason before an action.
type confirmation struct {
	offer
	Subject, Why, Back string
	Attempt            int
	Reason, Error      string
}

// confirm shows the page on a GET, and acts on a POST. A refusal shows the
// page again, with the cause and what was typed.
func (s *Console) confirm(c *fiber.Ctx, offers []offer, page confirmation, act func(operator.Action, *operator.Request) error) error {
	i := slices.IndexFunc(offers, func(o offer) bool { return o.Path == c.Params("action") })
	if i < 0 {
		return fiber.ErrNotFound
	}
	if page.offer = offers[i]; c.Method() == fiber.MethodPost {
		form, err := formOf(c)
		if err != nil {
			return err
		}
		request := &operator.Request{Reason: form.Get("reason"), Hold: page.hold, RailID: form.Get("railId"), PaidOn: splitter.Date(form.Get("paidOn"))}
		request.Attempt, _ = strconv.Atoi(form.Get("attempt"))
		if paid, err := strconv.ParseBool(form.Get("paid")); err == nil {
			request.Paid = &paid
		}
		if err = act(page.action, request); err == nil {
			return nil
		}
		problem := s.ProblemOf(err)
		c.Status(problem.Status)
		page.Reason, page.Error = request.Reason, problem.Detail
	}
	return s.render(c, "confirm", page.Label, page)
}

func (s *Console) actOnPayment(c *fiber.Ctx) error {
	ctx, actor, id := c.UserContext(), access.ActorOf(c), c.Params("paymentId")
	e, err := s.Desk.Payment(ctx, actor, id)
	if err != nil {
		return err
	}
	page := confirmation{
		Subject: money.Reais(e.AmountCents) + " to " + cmp.Or(view.OfPayment(e).Payee(), "payment "+e.BankReference()),
		Why:     e.Explanation(), Back: "/console/payments/" + e.ID().String(), Attempt: e.Attempt,
	}
	return s.confirm(c, onPayment, page, func(action operator.Action, r *operator.Request) error {
		if _, err := s.Desk.Act(ctx, actor, id, action, r); err != nil {
			return err
		}
		return c.Redirect(page.Back, fiber.StatusSeeOther)
	})
}

func (s *Console) actOnBatch(c *fiber.Ctx) error {
	ctx, actor := c.UserContext(), access.ActorOf(c)
	b, err := s.Desk.Batch(ctx, actor, c.Params("batchId"))
	if err != nil {
		return err
	}
	page := confirmation{
		Subject: cmp.Or(b.FileName, b.ID) + ": " + money.Payments(b.Total) + ", " + money.Reais(b.AmountCents),
		Back:    "/console/batches/" + b.ID,
	}
	return s.confirm(c, onBatch, page, func(action operator.Action, r *operator.Request) error {
		result, err := s.Desk.ActOnBatch(ctx, actor, b.ID, action, r)
		if err != nil {
			return err
		}
		return s.render(c, "result", "Done", struct {
			*operator.Result
			Subject, Back string
		}{result, page.Subject, page.Back})
	})
}

func (s *Console) actOnSending(c *fiber.Ctx) error {
	page := confirmation{Subject: "Every batch, on every machine", Back: "/"}
	return s.confirm(c, onSending, page, func(action operator.Action, r *operator.Request) error {
		if err := s.Desk.SetPaused(c.UserContext(), access.ActorOf(c), action == operator.Pause, r); err != nil {
			return err
		}
		return c.Redirect(page.Back, fiber.StatusSeeOther)
	})
}
