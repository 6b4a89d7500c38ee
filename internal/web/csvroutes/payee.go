package csvroutes

import (
	"context"
	"iter"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/operator/payees"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// Payee sends all of one payee's payments.
func (s Handlers) Payee(c *fiber.Ctx, service *payees.Service, payee payees.Payee) error {
	actor := access.ActorOf(c)
	payments := func(ctx context.Context) iter.Seq2[*payment.Entry, error] { return service.Payments(ctx, actor, payee) }
	return httpx.Download(s.Exporter.PayeeCSV(payments, s.FormOf(c))).Send(c, s.Operator.Log)
}
