package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/web/access"
)

func (s *Console) reconcile(c *fiber.Ctx) error {
	days, err := s.Operator.ParseDays(c.Query("from"), c.Query("to"))
	if err != nil {
		return err
	}
	reconciliation, err := s.Operator.Reconcile(c.UserContext(), access.ActorOf(c), days)
	if err != nil {
		return err
	}
	return s.render(c, "reconcile", "Reconcile and export", reconciliation)
}
