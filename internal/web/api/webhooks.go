package api

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/view"
)

// EventList is a page of webhook events. Next is null on the last.
type EventList struct {
	Events []view.WebhookEvent `json:"events"`
	Next   *string             `json:"next"`
}

func (s *Server) listEvents(c *fiber.Ctx) (EventList, error) {
	at, err := cursorOf(c)
	if err != nil {
		return EventList{}, err
	}
	page, err := s.Operator.WebhookEvents(c.UserContext(), access.ActorOf(c), at.After, at.Limit)
	return EventList{Events: page.Items, Next: orNull(page.Next)}, err
}

func (s *Server) retryEvents(c *fiber.Ctx) error {
	if err := s.Operator.RetryWebhooks(c.UserContext(), access.ActorOf(c)); err != nil {
		return err
	}
	return c.SendStatus(fiber.StatusNoContent)
}
