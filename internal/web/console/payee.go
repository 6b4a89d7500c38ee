package console

import (
	"net/url"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator/payees"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

type payeePage struct {
	Typed, Error string
	// Found is nil until a payee is named. Erased means that its expired payments are gone.
	Found  *payees.Erasure
	Erased bool
}

// withPayee makes a handler of a function that takes the posted payee, who is thus in no address.
func (s *Console) withPayee(handle func(*fiber.Ctx, payees.Payee) error) fiber.Handler {
	return withForm(func(c *fiber.Ctx, form url.Values) error {
		payee, err := payees.Parse(form.Get("payee"))
		if err == nil {
			err = handle(c, payee)
		}
		if err != nil {
			return s.renderPayee(c, payeePage{Typed: form.Get("payee"), Error: s.refuse(c, err)})
		}
		return nil
	})
}

func (s *Console) findPayee(c *fiber.Ctx, payee payees.Payee) error {
	found, err := s.Payees.Plan(c.UserContext(), access.ActorOf(c), payee)
	if err != nil {
		return err
	}
	return s.renderPayee(c, payeePage{Typed: string(payee), Found: found})
}

func (s *Console) erasePayee(c *fiber.Ctx, payee payees.Payee) error {
	found, err := s.Payees.Erase(c.UserContext(), access.ActorOf(c), payee)
	if err != nil {
		return err
	}
	return s.renderPayee(c, payeePage{Typed: string(payee), Found: found, Erased: true})
}

func (s *Console) renderPayee(c *fiber.Ctx, page payeePage) error {
	return s.render(c, "payee", httpx.LocaleOf(c).Text("A payee's data"), page)
}
