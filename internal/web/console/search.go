package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/payment/view"
	"github.com/remessa/remessa/internal/web/access"
)

func (s *Console) search(c *fiber.Ctx) error {
	ctx, actor := c.UserContext(), access.ActorOf(c)
	page, err := s.Operator.Search(ctx, actor, c.Query("q"), c.Query("after"), paymentsPerPage)
	if err != nil {
		return err
	}
	payments, err := s.Operator.DescribeAll(ctx, actor, page.Items)
	if err != nil {
		return err
	}
	return s.render(c, "search", "Search", struct {
		Payments    []view.Payment
		After, Next string
	}{payments, c.Query("after"), page.Next})
}
