package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// CustomerList is every customer.
type CustomerList struct {
	Customers []view.Customer `json:"customers"`
}

func customerOf(c *fiber.Ctx) splitter.CustomerName { return splitter.CustomerName(c.Params("name")) }

func (s *Server) listCustomers(c *fiber.Ctx) (CustomerList, error) {
	customers, err := s.Operator.Customers(c.UserContext(), access.ActorOf(c))
	return CustomerList{customers}, err
}

func (s *Server) showCustomer(c *fiber.Ctx) (view.Customer, error) {
	return s.Operator.Customer(c.UserContext(), access.ActorOf(c), customerOf(c))
}

const exampleCustomer = `{"payers": ["…"]}`

func (s *Server) saveCustomer(c *fiber.Ctx, settings *view.CustomerSettings) (view.Customer, error) {
	customer, err := s.Operator.SaveCustomer(c.UserContext(), access.ActorOf(c), customerOf(c), *settings)
	if customer.WebhookSecret != "" {
		c.Status(fiber.StatusCreated)
	}
	acceptIfWaiting(c, customer.PendingChange)
	return customer, err
}

func (s *Server) setCustomerPaused(paused bool) fiber.Handler {
	return withReason(func(c *fiber.Ctx, r *operator.ActionInput) (view.Customer, error) {
		if err := s.Operator.SetCustomerPaused(c.UserContext(), access.ActorOf(c), customerOf(c), paused, r); err != nil {
			return view.Customer{}, err
		}
		return s.showCustomer(c)
	})
}
