package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
)

func (s *Console) rejection(c *fiber.Ctx) error {
	answer, text, err := s.Operator.Rejection(c.UserContext(), access.ActorOf(c), c.Query("answer"))
	if err != nil {
		return err
	}
	return s.render(c, "rejection", answer.About, struct {
		*payment.Answer
		Text string
	}{answer, text})
}
