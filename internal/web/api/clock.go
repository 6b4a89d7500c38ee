package api

import (
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/access"
)

const exampleClock = `{"now": "2027-03-05T10:00:00-03:00"}`

func (s *Server) showClock(*fiber.Ctx) (operator.Clock, error) { return s.Operator.Clock(), nil }

func (s *Server) moveClock(c *fiber.Ctx, to *operator.Clock) (operator.Clock, error) {
	err := s.Operator.MoveClock(c.UserContext(), access.ActorOf(c), to.Now)
	return s.Operator.Clock(), err
}

// readClock is middleware that makes a move of the clock through one node hold for the very next request to another.
func (s *Server) readClock(c *fiber.Ctx) error {
	if access.ActorOf(c).Name != "" && !strings.HasPrefix(c.Path(), "/health") && c.Path() != "/metrics" {
		if err := s.Operator.ReadClock(c.UserContext()); err != nil {
			return err
		}
	}
	return c.Next()
}
