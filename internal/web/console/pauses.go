package console

import (
	"net/url"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/splitter"
)

// pauses is the notices at the top of every page.
type pauses struct {
	operator.Pauses
	// Source is the URL that the script polls for these notices alone, instead of for the whole page.
	Source string
}

// pausesOn returns the pauses that affect the batch, the payment or the customer that a parameter names,
// or else all that the viewer sees.
func (s *Console) pausesOn(c *fiber.Ctx, parameter func(name string, fallback ...string) string) (*pauses, error) {
	ctx, actor := c.UserContext(), access.ActorOf(c)
	batchID, paymentID, customer := parameter("batchId"), parameter("paymentId"), parameter("name")
	var (
		batch *payment.BatchHeader
		err   error
	)
	switch {
	case batchID != "":
		b, err := s.Operator.BatchTotals(ctx, actor, batchID)
		if err != nil {
			return nil, err
		}
		batch = &b.BatchHeader
	case paymentID != "":
		e, err := s.Operator.Payment(ctx, actor, paymentID)
		if err != nil {
			return nil, err
		}
		batch = e.Batch
	case customer != "":
		if actor, err = s.Operator.Narrow(ctx, actor, splitter.CustomerName(customer), ""); err != nil {
			return nil, err
		}
	}
	found, err := s.Operator.Pauses(ctx, actor, batch)
	query := url.Values{"batchId": {batchID}, "paymentId": {paymentID}, "lang": {string(httpx.LocaleOf(c))}}
	return &pauses{found, "/console/pauses?" + query.Encode() + "&" + string(filterOf(actor))}, err
}

func (s *Console) livePauses(c *fiber.Ctx) (err error) {
	p := s.pageFor(c, "", nil)
	if p.Pauses, err = s.pausesOn(c, c.Query); err != nil {
		return err
	}
	return s.sendHTML(c, "overview", "pauses", p)
}
