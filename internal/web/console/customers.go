package console

import (
	"net/url"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// A customerPage shows one customer, or the form for a new one.
type customerPage struct {
	view.Customer
	IsNew      bool
	Form       customerForm
	TokenPanel tokenPanel
	// Moves must be confirmed before the settings are saved.
	Moves []operator.Move
	// Error is why the settings were refused.
	Error string
}

// A repeatRule is a rule with the words for its box.
type repeatRule struct {
	Rule  account.RepeatRule
	Label string
}

func (customerPage) RepeatRules() []repeatRule {
	return []repeatRule{
		{Rule: account.SameReference, Label: "The same reference"},
		{Rule: account.SameDate, Label: "The same payee, amount and date"},
		{Rule: account.SameBarcode, Label: "The same barcode"},
		{Rule: account.SameBatch, Label: "A new version of an earlier batch"},
	}
}

func customerOf(c *fiber.Ctx) splitter.CustomerName { return splitter.CustomerName(c.Params("name")) }

func customerPath(name splitter.CustomerName) string {
	return "/console/customers/" + url.PathEscape(string(name))
}

func (s *Console) customers(c *fiber.Ctx) error {
	customers, err := s.Operator.Customers(c.UserContext(), access.ActorOf(c))
	if err != nil {
		return err
	}
	return s.render(c, "customers", httpx.LocaleOf(c).Text("Customers"), struct {
		Customers []view.Customer
		OnePayer  bool
	}{customers, s.Operator.OnePayer})
}

func (s *Console) renderCustomer(c *fiber.Ctx, page *customerPage) error {
	if page.IsNew {
		return s.render(c, "customer", httpx.LocaleOf(c).Text("New customer"), page)
	}
	if err := s.fillTokens(c, page.Name, &page.TokenPanel); err != nil {
		return err
	}
	c.Set(fiber.HeaderContentLocation, customerPath(page.Name))
	return s.render(c, "customer", string(page.Name), page)
}

func (s *Console) newCustomer(c *fiber.Ctx) error {
	return s.renderCustomer(c, &customerPage{IsNew: true, Form: savedForm(view.CustomerSettings{})})
}

func (s *Console) customer(c *fiber.Ctx) error { return s.showCustomer(c, &customerPage{}) }

// showCustomer fills in the page with the customer as it is saved.
func (s *Console) showCustomer(c *fiber.Ctx, page *customerPage) (err error) {
	if page.Customer, err = s.Operator.Customer(c.UserContext(), access.ActorOf(c), customerOf(c)); err != nil {
		return err
	}
	page.Form = savedForm(page.CustomerSettings)
	return s.renderCustomer(c, page)
}

func (s *Console) addCustomer(c *fiber.Ctx, form url.Values) error {
	page := &customerPage{IsNew: true, Form: typedForm(form)}
	page.Name = splitter.CustomerName(strings.TrimSpace(form.Get("name")))
	if _, err := s.Operator.Customer(c.UserContext(), access.ActorOf(c), page.Name); err == nil {
		page.Error = s.refuse(c, payment.StateError("a customer of that name exists already"))
		return s.renderCustomer(c, page)
	}
	return s.save(c, page)
}

func (s *Console) saveCustomer(c *fiber.Ctx, form url.Values) error {
	customer, err := s.Operator.Customer(c.UserContext(), access.ActorOf(c), customerOf(c))
	if err != nil {
		return err
	}
	return s.save(c, &customerPage{Customer: customer, Form: typedForm(form)})
}

func (s *Console) save(c *fiber.Ctx, typed *customerPage) error {
	var saved view.Customer
	settings, err := typed.Form.settings()
	if err == nil {
		typed.Moves, err = s.Operator.Moves(c.UserContext(), access.ActorOf(c), typed.Name, settings)
	}
	if slices.ContainsFunc(typed.Moves, func(m operator.Move) bool { return !slices.Contains(typed.Form.Moving, m.Payer) }) {
		return s.renderCustomer(c, typed)
	}
	if err == nil {
		saved, err = s.Operator.SaveCustomer(c.UserContext(), access.ActorOf(c), typed.Name, settings)
	}
	switch {
	case err != nil:
		typed.Error = s.refuse(c, err)
		return s.renderCustomer(c, typed)
	case saved.PendingChange != nil && saved.WebhookSecret != "":
		return s.renderChange(c, saved.PendingChange.ID, changePage{WebhookSecret: saved.WebhookSecret})
	case saved.PendingChange != nil:
		return c.Redirect(changePath(saved.PendingChange.ID), fiber.StatusSeeOther)
	case saved.WebhookSecret != "": // It is shown this once, so there is no page to redirect to.
		return s.renderCustomer(c, &customerPage{Customer: saved, Form: savedForm(saved.CustomerSettings)})
	}
	return c.Redirect("/console/customers", fiber.StatusSeeOther)
}
