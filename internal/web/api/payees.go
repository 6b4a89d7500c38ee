package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator/payees"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/csvroutes"
)

// A PayeeRequest names a payee in a body, since proxies log addresses.
type PayeeRequest struct {
	Payee string `json:"payee"`
}

func payeeOf(c *fiber.Ctx) (payees.Payee, error) {
	request, err := bodyOf[PayeeRequest](c, `{"payee": "123.456.789-09"}`)
	if err != nil {
		return "", err
	}
	return payees.Parse(request.Payee)
}

func (s *Server) exportPayee(csv csvroutes.Handlers) fiber.Handler {
	return func(c *fiber.Ctx) error {
		payee, err := payeeOf(c)
		if err != nil {
			return err
		}
		return csv.Payee(c, s.Payees, payee)
	}
}

func (s *Server) erasePayee(c *fiber.Ctx) (*payees.Erasure, error) {
	payee, err := payeeOf(c)
	if err != nil {
		return nil, err
	}
	return s.Payees.Erase(c.UserContext(), access.ActorOf(c), payee)
}
