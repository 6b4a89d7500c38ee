package api

import (
	"context"
	"io"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/export"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

func (s *Server) downloadReceipt(c *fiber.Ctx) error {
	actor := access.ActorOf(c)
	e, err := s.Operator.Payment(c.UserContext(), actor, c.Params("paymentId"))
	if err != nil {
		return err
	}
	r, err := s.Exporter.Receipt(c.UserContext(), actor, e, httpx.LocaleOf(c))
	if err != nil {
		return err
	}
	return s.send(c, r.FileName(), "application/pdf", func(_ context.Context, w io.Writer) error { return r.WritePDF(w) })
}

func (s *Server) downloadReceipts(c *fiber.Ctx, b *payment.Batch) error {
	within, ok := export.ParseRange(c.Query("range"), b)
	if !ok {
		return operator.Invalid("range", "expected the numbers of a first and a last payment of the batch, such as 1-10000")
	}
	download, err := s.Exporter.Receipts(c.UserContext(), b, within, httpx.LocaleOf(c))
	if err != nil {
		return err
	}
	return httpx.Download(download).Send(c, s.Log)
}
