package console

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

func (s *Console) actOnPayment(c *fiber.Ctx, chosen offer) error {
	ctx, actor, id, l := c.UserContext(), access.ActorOf(c), c.Params("paymentId"), httpx.LocaleOf(c)
	e, err := s.Operator.Payment(ctx, actor, id)
	if err != nil {
		return err
	}
	if err := actor.Authorize(auth.RightFor(chosen.action), auth.OnBatch(e.Batch)); err != nil {
		return err
	}
	page := &confirmation{
		offer: chosen, Back: "/console/payments/" + e.ID().String(),
		Subject: cmp.Or(view.OfPayment(e).Payee(), e.BankReference()) + " · " + money.Reais(e.AmountCents),
	}
	if e, err = s.Operator.ShownBy(ctx, e); err != nil {
		return err
	}
	return s.confirm(c, page, subject{
		describe: func(page *confirmation) (err error) {
			if page.action == payment.Resolve {
				if e, err = s.Operator.StopCalls(ctx, actor, e); err != nil {
					return err
				}
				page.Advice = adviceOnFinding(l, e, s.Operator.Now())
			}
			if page.action == payment.MakeGood {
				described, err := s.Operator.Describe(ctx, actor, e)
				if err != nil {
					return err
				}
				if next := described.OrderedAgain; next != nil {
					page.Advice = sentence(l.Say(next.Note)) + "."
				}
			}
			page.Why, page.Version = reasonText(l, e.ReasonCode(), e.Explanation()), e.ETag()
			page.NeedsStatement = page.action == payment.Cancel && e.MayBePaidSinceBackup(s.Operator.Now()) ||
				page.action == payment.Release && e.ReleaseMayPayTwice()
			if page.FilesToVoid, err = s.Operator.FilesToVoid(ctx, e, page.action); err != nil {
				return err
			}
			possible, err := s.Operator.Possible(ctx, actor, e)
			if !slices.Contains(possible, page.action) {
				page.Pointless = l.Text("This cannot be done to the payment as it is now: %v.", l.Term(string(e.State)))
			}
			return err
		},
		act: func(r *operator.ActionInput) (string, error) {
			_, err := s.Operator.Act(ctx, actor, id, page.action, r)
			return page.Back, err
		},
	})
}

// adviceOnFinding says from when, and until when, what a person sees at the bank is final.
func adviceOnFinding(l locale.Locale, e *payment.Entry, now time.Time) string {
	switch {
	case e.State != payment.Pending:
		return ""
	case now.Before(e.Deadline):
		return l.Text("The last call to the rail may take effect until %s. Open this page again after that, and only then check the bank.", l.Second(e.Deadline))
	}
	return l.Text("Nothing more is sent about this payment until %s, so that what you see at the bank stays true.", l.Second(e.NoCallsUntil))
}

func (s *Console) actOnBatch(c *fiber.Ctx, chosen offer) error {
	ctx, actor, l := c.UserContext(), access.ActorOf(c), httpx.LocaleOf(c)
	b, err := s.Operator.BatchTotals(ctx, actor, c.Params("batchId"))
	if err != nil {
		return err
	}
	page := &confirmation{offer: chosen, Subject: cmp.Or(b.FileName, b.ID), Back: "/console/batches/" + b.ID + view.CustomerQuery(b.Customer)}
	if c.Method() == fiber.MethodGet && c.Query("done") != "" {
		return s.showResult(c, b, page)
	}
	return s.confirm(c, page, subject{
		describe: func(page *confirmation) (err error) {
			page.Plan, err = s.Operator.ActOnBatch(ctx, actor, b.ID, page.action, &operator.ActionInput{Hold: page.hold, DryRun: true})
			if err != nil {
				return err
			}
			page.Version, page.FilesToVoid = page.Plan.Version, page.Plan.FilesToVoid
			switch {
			case page.Plan.ChangesNothing():
				page.Pointless = l.Text("This would change no payment of the batch as it is now.")
			case !page.Plan.Warning.IsZero() && !actor.May(auth.Attest):
				page.Pointless = l.Text("The bank's statement must be checked first, so only the institution can do this.")
			}
			return nil
		},
		act: func(r *operator.ActionInput) (string, error) {
			if _, err := s.Operator.ActOnBatch(ctx, actor, b.ID, page.action, r); err != nil {
				return "", err
			}
			digest, err := r.Digest()
			return c.Path() + "?" + url.Values{"done": {digest}, "customer": {string(b.Customer)}}.Encode(), err
		},
	})
}

// showResult gives what an action on a batch did an address of its own, so that Back and Reload send nothing.
func (s *Console) showResult(c *fiber.Ctx, b *payment.Batch, page *confirmation) (err error) {
	page.Plan, err = s.Operator.ResultOf(c.UserContext(), access.ActorOf(c), b, page.action, c.Query("done"))
	if errors.Is(err, payment.ErrNotFound) { // It is no longer kept, or is someone else's.
		return c.Redirect(page.Back, fiber.StatusSeeOther)
	}
	if err != nil {
		return err
	}
	page.FilesToVoid = page.Plan.FilesToVoid
	return s.render(c, "result", httpx.LocaleOf(c).Text(page.Label), page)
}

func (s *Console) actOnSending(c *fiber.Ctx, chosen offer) error {
	ctx, actor, l := c.UserContext(), access.ActorOf(c), httpx.LocaleOf(c)
	pausing := chosen.action == payment.Pause
	return s.confirm(c, &confirmation{offer: chosen, Subject: l.Text("Every batch, on every machine"), Back: "/"}, subject{
		describe: func(page *confirmation) error {
			controls, err := s.Operator.Sending(ctx)
			if err != nil {
				return err
			}
			page.Version = controls.ETag()
			return s.describePause(c, page, actor, controls.Paused)
		},
		act: func(r *operator.ActionInput) (string, error) {
			return "/", s.Operator.SetPaused(ctx, actor, pausing, r)
		},
	})
}

func (s *Console) actOnCustomer(c *fiber.Ctx, chosen offer) error {
	ctx, actor, name := c.UserContext(), access.ActorOf(c), customerOf(c)
	customer, err := s.Operator.Customer(ctx, actor, name)
	if err != nil {
		return err
	}
	pausing := chosen.action == payment.Pause
	return s.confirm(c, &confirmation{offer: chosen, Subject: string(name), Back: customerPath(name)}, subject{
		describe: func(page *confirmation) error {
			narrowed, err := s.Operator.Narrow(ctx, actor, name, "")
			if err != nil {
				return err
			}
			return s.describePause(c, page, narrowed, customer.Paused)
		},
		act: func(r *operator.ActionInput) (string, error) {
			if customer.Paused == pausing {
				return c.Path(), nil // That page says so.
			}
			r.Version = "" // A customer has none.
			return customerPath(name), s.Operator.SetCustomerPaused(ctx, actor, name, pausing, r)
		},
	})
}

// describePause says what pausing or resuming the payments in an actor's scope would change.
func (s *Console) describePause(c *fiber.Ctx, page *confirmation, actor auth.Actor, paused bool) error {
	page.Pointless = pointlessPause(httpx.LocaleOf(c), page.action, paused)
	due, err := s.Operator.Due(c.UserContext(), actor)
	page.Due = &due
	return err
}

func pointlessPause(l locale.Locale, action payment.Action, paused bool) string {
	switch {
	case paused && action == payment.Pause:
		return l.Text("It is paused already, so there is nothing to do.")
	case !paused && action == payment.Resume:
		return l.Text("It is not paused, so there is nothing to do.")
	}
	return ""
}

// retryWebhooks asks for no reason, since it changes no payment.
func (s *Console) retryWebhooks(c *fiber.Ctx) error {
	if err := s.Operator.RetryWebhooks(c.UserContext(), access.ActorOf(c)); err != nil {
		return err
	}
	return c.Redirect("/", fiber.StatusSeeOther)
}
