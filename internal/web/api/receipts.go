package api

import (
	"context"
	"io"

	"github.com/gofiber/fiber/v2"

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
	r, err := s.Operator.Receipt(c.UserContext(), actor, e, httpx.LocaleOf(c))
	if err != nil {
		return err
	}
	return s.send(c, r.FileName(), "application/pdf", func(_ context.Context, w io.Writer) error { return r.WritePDF(w) })
}

func (s *Server) downloadReceipts(c *fiber.Ctx, b *payment.Batch) error {
	download, err := s.Operator.Receipts(c.UserContext(), b, httpx.LocaleOf(c))
	if err != nil {
		return err
	}
	return httpx.Download(download).Send(c, s.Log)
}
