package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

type reconcilePage struct {
	// From and To are as they were typed, if they were refused.
	From, To string
	Result   *operator.Reconciliation
	Error    string
	// State is one of States, and narrows only the export of payments.
	State  payment.State
	States []payment.State
}

func (s *Console) reconcile(c *fiber.Ctx) error {
	page := reconcilePage{From: c.Query("from"), To: c.Query("to"), State: payment.State(c.Query("state")), States: payment.States}
	days, err := s.Operator.ParseDays(page.From, page.To)
	if err == nil {
		page.From, page.To = string(days.From), string(days.To)
	}
	// The rail is asked only once the form is sent, so that the page and its exports open while the rail is away.
	if err == nil && c.Query("from") != "" {
		page.Result, err = s.Operator.Reconcile(c.UserContext(), access.ActorOf(c), days)
	}
	if err != nil {
		page.Result, page.Error = nil, s.refuse(c, err)
	}
	return s.render(c, "reconcile", httpx.LocaleOf(c).Text("Reconcile and export"), page)
}
