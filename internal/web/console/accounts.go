package console

import (
	"cmp"
	"errors"
	"net/url"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
)

func accountPath(name account.Name) string {
	return "/console/accounts/" + url.PathEscape(string(name))
}

// accountOf returns the account that the route names.
func (s *Console) accountOf(c *fiber.Ctx) (*account.Saved, error) {
	return s.Operator.BankAccount(c.UserContext(), access.ActorOf(c), account.Name(c.Params("account")))
}

func (s *Console) accounts(c *fiber.Ctx) error {
	accounts, err := s.Operator.BankAccounts(c.UserContext(), access.ActorOf(c))
	if err != nil {
		return err
	}
	return s.render(c, "accounts", httpx.LocaleOf(c).Text("Bank accounts"), accounts)
}

type accountSettingsPage struct {
	IsNew bool
	Form  accountForm
	Bank  bank
	// Customers are those that a new account may belong to.
	Customers []view.Customer
	Error     string
}

func (s *Console) showSettings(c *fiber.Ctx, page accountSettingsPage) (err error) {
	l := httpx.LocaleOf(c)
	var known bool
	if page.Bank, known = bankOf(page.Form.Get("bank")); !known {
		return s.render(c, "choose-bank", l.Text("Add an account"), banks)
	}
	if page.IsNew {
		if page.Customers, err = s.Operator.Customers(c.UserContext(), access.ActorOf(c)); err != nil {
			return err
		}
	}
	return s.render(c, "account-settings", l.Text("An account at %v", page.Bank.Name), page)
}

// newAccount asks for the bank first, since each has its own words for the other fields.
func (s *Console) newAccount(c *fiber.Ctx) error {
	return s.showSettings(c, accountSettingsPage{IsNew: true, Form: accountForm{"bank": {c.Query("bank")}}})
}

func (s *Console) accountSettings(c *fiber.Ctx) error {
	saved, err := s.accountOf(c)
	if err != nil {
		return err
	}
	return s.showSettings(c, accountSettingsPage{Form: formOfAccount(saved)})
}

func (s *Console) addAccount(c *fiber.Ctx, form url.Values) error {
	page := accountSettingsPage{IsNew: true, Form: accountForm(form)}
	name := account.Name(page.Form.Get("name"))
	_, err := s.Operator.BankAccount(c.UserContext(), access.ActorOf(c), name)
	if errors.Is(err, operator.ErrNoAccount) {
		return s.saveAccount(c, name, page)
	}
	page.Error = s.refuse(c, cmp.Or[error](err, payment.StateError("an account of that name exists already")))
	return s.showSettings(c, page)
}

func (s *Console) changeAccount(c *fiber.Ctx, form url.Values) error {
	saved, err := s.accountOf(c)
	if err != nil {
		return err
	}
	return s.saveAccount(c, saved.Name, accountSettingsPage{Form: accountForm(form)})
}

func (s *Console) saveAccount(c *fiber.Ctx, name account.Name, page accountSettingsPage) error {
	typed, err := page.Form.account()
	if err == nil {
		_, _, err = s.Operator.SaveBankAccount(c.UserContext(), access.ActorOf(c), name, typed)
	}
	if err == nil {
		return c.Redirect(accountPath(name), fiber.StatusSeeOther)
	}
	page.Error = s.refuse(c, err)
	if input, ok := errors.AsType[*operator.InputError](err); ok && accountLabels[input.Field] != "" {
		l := httpx.LocaleOf(c)
		page.Error = l.Term(accountLabels[input.Field]) + ": " + l.Say(input.Cause)
	}
	return s.showSettings(c, page)
}
