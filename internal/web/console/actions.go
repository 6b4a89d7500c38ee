package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/view"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/splitter"
)

// A confirmation is the page that asks for a reason before an action.
type confirmation struct {
	offer
	Subject, Why, Back string
	// Plan is the dry run of an action on a batch.
	Plan *operator.Result
	// NeedsStatement asks, for one payment, whether the bank's statement was checked.
	NeedsStatement bool
	// Version identifies the state that the page shows. RequestID is unique to the page, so
	// that submitting its form twice acts once.
	Version       payment.Version
	RequestID     string
	Reason, Error string
}

// A subject is what an action applies to: a payment, a batch, or all sending.
type subject struct {
	offers []offer
	// describe fills in the page, as things stand now.
	describe func(*confirmation) error
	// act performs the action and writes the HTTP response.
	act func(*confirmation, *operator.ActionInput) error
}

// confirm shows the page on a GET, and acts on a POST. A refusal shows the
// page again, with the cause and the reason that was typed.
func (s *Console) confirm(c *fiber.Ctx, on subject, page confirmation) error {
	i := slices.IndexFunc(on.offers, func(o offer) bool { return o.Path == c.Params("action") })
	if i < 0 {
		return fiber.ErrNotFound
	}
	page.offer = on.offers[i]
	var decidedOn payment.Version
	if c.Method() == fiber.MethodPost {
		request, err := requestOf(c, page.hold)
		if err != nil {
			return err
		}
		err = on.act(&page, request)
		if err == nil {
			return nil
		}
		// The form is not offered again, since it would carry a state that nobody has looked at.
		if errors.Is(err, payment.ErrChanged) {
			return s.render(c.Status(fiber.StatusConflict), "changed", "Nothing was done", page)
		}
		problem := s.ProblemOf(err)
		c.Status(problem.Status)
		page.Reason, page.Error, decidedOn = request.Reason, problem.Detail, request.Version
	}
	if err := on.describe(&page); err != nil {
		return err
	}
	page.Version, page.RequestID = cmp.Or(decidedOn, page.Version), rand.Text()
	return s.render(c, "confirm", page.Label, page)
}

func requestOf(c *fiber.Ctx, hold string) (*operator.ActionInput, error) {
	form, err := formOf(c)
	if err != nil {
		return nil, err
	}
	request := &operator.ActionInput{
		Reason: form.Get("reason"), Hold: hold, RequestID: form.Get("requestId"),
		// A form with no version did not come from this release's pages. "none" matches no state.
		Version:          payment.Version(cmp.Or(form.Get("version"), "none")),
		StatementChecked: form.Has("statementChecked"),
		RailID:           form.Get("railId"), PaidOn: splitter.Date(form.Get("paidOn")),
	}
	if paid, err := strconv.ParseBool(form.Get("paid")); err == nil {
		request.Paid = &paid
	}
	return request, nil
}

func (s *Console) actOnPayment(c *fiber.Ctx) error {
	ctx, actor, id := c.UserContext(), access.ActorOf(c), c.Params("paymentId")
	e, err := s.Operator.Payment(ctx, actor, id)
	if err != nil {
		return err
	}
	return s.confirm(c, subject{
		offers: onPayment,
		describe: func(page *confirmation) error {
			page.Why, page.Version = e.Explanation(), e.Version()
			page.NeedsStatement = page.action == payment.Cancel && e.ReleasedUnverified(s.Operator.Now())
			return nil
		},
		act: func(page *confirmation, r *operator.ActionInput) error {
			if _, err := s.Operator.Act(ctx, actor, id, page.action, r); err != nil {
				return err
			}
			return c.Redirect(page.Back, fiber.StatusSeeOther)
		},
	}, confirmation{
		Subject: money.Reais(e.AmountCents) + " to " + cmp.Or(view.OfPayment(e).Payee(), "payment "+e.BankReference()),
		Back:    "/console/payments/" + e.ID().String(),
	})
}

func (s *Console) actOnBatch(c *fiber.Ctx) error {
	ctx, actor := c.UserContext(), access.ActorOf(c)
	b, err := s.Operator.Batch(ctx, actor, c.Params("batchId"))
	if err != nil {
		return err
	}
	title := cmp.Or(b.FileName, b.ID)
	if c.Params("action") != approve.Path { // The total would mislead an approver, since not all of it may go out.
		title += ": " + money.Payments(b.Total) + ", " + money.Reais(b.AmountCents)
	}
	return s.confirm(c, subject{
		offers: onBatch,
		describe: func(page *confirmation) (err error) {
			page.Plan, err = s.Operator.ActOnBatch(ctx, actor, b.ID, page.action, &operator.ActionInput{Hold: page.hold, DryRun: true})
			if err == nil {
				page.Version = page.Plan.Version
			}
			return err
		},
		act: func(page *confirmation, r *operator.ActionInput) error {
			result, err := s.Operator.ActOnBatch(ctx, actor, b.ID, page.action, r)
			if err != nil {
				return err
			}
			return s.render(c, "result", "Done", struct {
				*operator.Result
				Subject, Back string
			}{result, page.Subject, page.Back})
		},
	}, confirmation{
		Subject: title,
		Back:    "/console/batches/" + b.ID + view.CustomerQuery(b.Customer),
	})
}

func (s *Console) actOnSending(c *fiber.Ctx) error {
	ctx := c.UserContext()
	return s.confirm(c, subject{
		offers: onSending,
		describe: func(page *confirmation) error {
			controls, err := s.Operator.Sending(ctx)
			page.Version = controls.Version()
			if controls.Paused {
				page.Why = "paused by " + controls.Pause.Actor + ": " + controls.Pause.Reason
			}
			return err
		},
		act: func(page *confirmation, r *operator.ActionInput) error {
			if err := s.Operator.SetPaused(ctx, access.ActorOf(c), page.action == payment.Pause, r); err != nil {
				return err
			}
			return c.Redirect(page.Back, fiber.StatusSeeOther)
		},
	}, confirmation{Subject: "Every batch, on every machine", Back: "/"})
}
