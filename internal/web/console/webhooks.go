package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/web/access"
)

// retryWebhooks asks for no reason, since it changes no payment.
func (s *Console) retryWebhooks(c *fiber.Ctx) error {
	if err := s.Operator.RetryWebhooks(c.UserContext(), access.ActorOf(c)); err != nil {
		return err
	}
	return c.Redirect("/", fiber.StatusSeeOther)
}
