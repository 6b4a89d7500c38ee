package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/view"
)

// AccountList is the bank accounts that a caller may see.
type AccountList struct {
	Accounts []view.BankAccount `json:"accounts"`
}

func accountOf(c *fiber.Ctx) account.Name { return account.Name(c.Params("name")) }

func (s *Server) listAccounts(c *fiber.Ctx) (AccountList, error) {
	accounts, err := s.Operator.BankAccounts(c.UserContext(), access.ActorOf(c))
	return AccountList{accounts}, err
}

func (s *Server) showAccount(c *fiber.Ctx) (view.BankAccount, error) {
	saved, err := s.Operator.BankAccount(c.UserContext(), access.ActorOf(c), accountOf(c))
	if err != nil {
		return view.BankAccount{}, err
	}
	return view.OfBankAccount(saved, s.Operator.NameOf), nil
}

const exampleAccount = `{"payer": "…", "payerName": "…", "bank": "033", "branch": "1234", "account": "13000123-4", "agreement": "…", "nextNsa": 1}`

// saveAccount takes an account as it was shown, with one setting changed. Its name and its pause are not settings.
func (s *Server) saveAccount(c *fiber.Ctx, body *view.BankAccount) (view.BankAccount, error) {
	saved, created, err := s.Operator.SaveBankAccount(c.UserContext(), access.ActorOf(c), accountOf(c), body.BankAccount)
	if created {
		c.Status(fiber.StatusCreated)
	}
	return saved, err
}

func (s *Server) setAccountPaused(paused bool) fiber.Handler {
	return withReason(func(c *fiber.Ctx, r *operator.ActionInput) (view.BankAccount, error) {
		if err := s.Operator.SetAccountPaused(c.UserContext(), access.ActorOf(c), accountOf(c), paused, r); err != nil {
			return view.BankAccount{}, err
		}
		return s.showAccount(c)
	})
}
