package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/view"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/splitter"
)

// A customerPage shows one customer, or the form for a new one.
type customerPage struct {
	view.Customer
	IsNew bool
	// NewToken is the token that was just made, with its secret.
	NewToken view.Token
	Error    string
}

func (customerPage) Roles() []operator.Role            { return operator.Roles }
func (customerPage) RepeatRules() []payment.RepeatRule { return payment.HoldingRules }
func (p customerPage) FollowsInstitution() bool        { return p.HoldRepeats == nil }

func (p customerPage) Holds(rule payment.RepeatRule) bool {
	return p.HoldRepeats == nil || slices.Contains(p.HoldRepeats, rule)
}

func customerOf(c *fiber.Ctx) splitter.CustomerName { return splitter.CustomerName(c.Params("name")) }

func (s *Console) customers(c *fiber.Ctx) error {
	customers, err := s.Operator.Customers(c.UserContext(), access.ActorOf(c))
	if err != nil {
		return err
	}
	return s.render(c, "customers", "Customers", customers)
}

func (s *Console) newCustomer(c *fiber.Ctx) error {
	return s.renderCustomer(c, customerPage{IsNew: true}, nil)
}

func (s *Console) customer(c *fiber.Ctx) error { return s.showCustomer(c, view.Token{}, nil) }

func (s *Console) showCustomer(c *fiber.Ctx, newToken view.Token, refusal error) error {
	customer, err := s.Operator.Customer(c.UserContext(), access.ActorOf(c), customerOf(c))
	if err != nil {
		return err
	}
	return s.renderCustomer(c, customerPage{Customer: customer, NewToken: newToken}, refusal)
}

func (s *Console) renderCustomer(c *fiber.Ctx, page customerPage, refusal error) error {
	if refusal != nil {
		problem := s.ProblemOf(refusal)
		c.Status(problem.Status)
		page.Error = problem.Detail
	}
	if page.IsNew {
		return s.render(c, "customer", "New customer", page)
	}
	return s.render(c, "customer", string(page.Name), page)
}

// saveCustomer serves the form of a new customer, whose route has no name, and that of an existing one.
func (s *Console) saveCustomer(c *fiber.Ctx) error {
	form, err := formOf(c)
	if err != nil {
		return err
	}
	ctx, actor := c.UserContext(), access.ActorOf(c)
	name := cmp.Or(customerOf(c), splitter.CustomerName(strings.TrimSpace(form.Get("name"))))
	typed := customerPage{IsNew: customerOf(c) == ""}
	existing, err := s.Operator.Customer(ctx, actor, name)
	exists := err == nil
	typed.Customer, typed.Name = existing, name
	typed.CustomerSettings, err = settingsOf(form)
	if typed.IsNew && exists {
		err = payment.MoveError("a customer of that name exists already")
	}
	if err != nil {
		return s.renderCustomer(c, typed, err)
	}
	saved, err := s.Operator.SaveCustomer(ctx, actor, name, typed.CustomerSettings)
	switch {
	case err != nil:
		return s.renderCustomer(c, typed, err)
	case saved.WebhookSecret != "":
		return s.renderCustomer(c, customerPage{Customer: saved}, nil)
	}
	return c.Redirect("/console/customers", fiber.StatusSeeOther)
}

func settingsOf(form url.Values) (view.CustomerSettings, error) {
	settings := view.CustomerSettings{
		Payers:     strings.Fields(strings.ReplaceAll(form.Get("payers"), ",", " ")),
		WebhookURL: strings.TrimSpace(form.Get("webhookUrl")), Disabled: form.Has("disabled"),
	}
	if !form.Has("followInstitution") {
		settings.HoldRepeats = []payment.RepeatRule{}
		for _, rule := range form["holdRepeats"] {
			settings.HoldRepeats = append(settings.HoldRepeats, payment.RepeatRule(rule))
		}
	}
	var err error
	if settings.ApprovalAboveCents, err = strconv.ParseInt("0"+form.Get("approvalAboveCents"), 10, 64); err != nil {
		return settings, &operator.InputError{Field: "approvalAboveCents", Cause: "expected a whole number of cents"}
	}
	if settings.RepeatDays, err = strconv.Atoi("0" + form.Get("repeatDays")); err != nil {
		return settings, &operator.InputError{Field: "repeatDays", Cause: "expected a whole number of days"}
	}
	return settings, nil
}

func (s *Console) addToken(c *fiber.Ctx) error {
	form, err := formOf(c)
	if err != nil {
		return err
	}
	token, err := s.Operator.AddToken(c.UserContext(), access.ActorOf(c), customerOf(c), strings.TrimSpace(form.Get("tokenName")), operator.Role(form.Get("role")))
	if err != nil {
		return s.showCustomer(c, view.Token{}, err)
	}
	return s.showCustomer(c, token, nil)
}

func (s *Console) deleteToken(c *fiber.Ctx) error {
	return s.showCustomer(c, view.Token{}, s.Operator.DeleteToken(c.UserContext(), access.ActorOf(c), customerOf(c), c.Params("tokenName")))
}

var onCustomer = []offer{
	{Path: "pause", action: payment.Pause, Label: "Pause customer", Effect: "None of its payments is sent until someone resumes. Its batches are still accepted."},
	{Path: "resume", action: payment.Resume, Label: "Resume customer", Effect: "All of its payments that are due will be sent."},
}

func (s *Console) actOnCustomer(c *fiber.Ctx) error {
	ctx, actor, name := c.UserContext(), access.ActorOf(c), customerOf(c)
	return s.confirm(c, subject{
		offers: onCustomer,
		describe: func(*confirmation) error {
			_, err := s.Operator.Customer(ctx, actor, name)
			return err
		},
		act: func(page *confirmation, r *operator.ActionInput) error {
			r.Version = "" // A customer has none.
			if err := s.Operator.SetCustomerPaused(ctx, actor, name, page.action == payment.Pause, r); err != nil {
				return err
			}
			return c.Redirect(page.Back, fiber.StatusSeeOther)
		},
	}, confirmation{Subject: string(name), Back: "/console/customers/" + url.PathEscape(string(name))})
}
