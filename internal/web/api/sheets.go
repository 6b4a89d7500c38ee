package api

import (
	"context"
	"io"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/httpx"
)

const (
	typeCSV  = "text/csv; charset=utf-8"
	typeXLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

func (s *Server) downloadTemplate(extension, contentType string, write func(io.Writer, locale.Locale) error) fiber.Handler {
	return func(c *fiber.Ctx) error {
		var l locale.Locale
		if err := l.UnmarshalText([]byte(c.Query("lang", string(locale.Portuguese)))); err != nil {
			return operator.Invalid("lang", "%s", err)
		}
		return s.send(c, "remessa."+extension, contentType, func(_ context.Context, w io.Writer) error { return write(w, l) })
	}
}

func (s *Server) downloadUnpaid(c *fiber.Ctx, b *payment.Batch) error {
	if b.Purged {
		return errPurged
	}
	workbook, err := s.Exporter.UnpaidWorkbook(c.UserContext(), b, httpx.LocaleOf(c))
	if err != nil {
		return err
	}
	return s.send(c, s.Exporter.FileName(b.ID+"-unpaid", "xlsx"), typeXLSX, func(_ context.Context, w io.Writer) error {
		_, err := workbook.WriteTo(w)
		return err
	})
}
