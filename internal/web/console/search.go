package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// maySearch lets a token that only submits search within a batch, since it may see its own.
func maySearch(c *fiber.Ctx) error {
	if c.Query("batch") != "" {
		return access.Require(auth.See)(c)
	}
	return access.Require(auth.SeeAll)(c)
}

func (s *Console) search(c *fiber.Ctx) (err error) {
	var data struct {
		// Batch is nil in a search of every batch.
		Batch *payment.Batch
		List  listing
	}
	ctx, actor := c.UserContext(), access.ActorOf(c)
	var within *payment.BatchHeader
	if id := c.Query("batch"); id != "" {
		if data.Batch, err = s.Operator.Batch(ctx, actor, id); err != nil {
			return err
		}
		within = &data.Batch.BatchHeader
	}
	page, err := s.Operator.Search(ctx, actor, c.Query("q"), within, cursorOf(c, paymentsPerPage))
	if err != nil {
		return err
	}
	data.List = listing{Pages: pagerOf(c, payment.Filter{}, page), Across: true, PayerNames: s.payerNamesFor(c)}
	if data.List.Payments, err = s.Operator.DescribeAll(ctx, actor, page.Items); err != nil {
		return err
	}
	return s.render(c, "search", httpx.LocaleOf(c).Text("Search payments"), data)
}
