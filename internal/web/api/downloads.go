package api

import (
	"cmp"
	"context"
	"io"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/export"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/deliver/outbox"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

const typeCNAB = "text/plain; charset=windows-1252"

var (
	errPurged  = httpx.Fail(fiber.StatusGone, "the batch is past the retention period, and its files have been removed")
	errNotCNAB = httpx.Fail(fiber.StatusNotFound, "a JSON batch or a spreadsheet has a report, and no retorno")
)

func (s *Server) send(c *fiber.Ctx, name, contentType string, write func(context.Context, io.Writer) error) error {
	return httpx.Download{Name: name, ContentType: contentType, Write: write}.Send(c, s.Log)
}

func (s *Server) sendBlob(c *fiber.Ctx, name, contentType string, id payment.BlobID) error {
	return httpx.DownloadOf(name, contentType, s.Operator.OpenFile(c.UserContext(), id)).Send(c, s.Log)
}

func (s *Server) downloadOriginal(c *fiber.Ctx, b *payment.Batch) error {
	if b.Purged {
		return errPurged
	}
	extension := map[payment.Format]string{payment.CNAB: ".rem", payment.JSON: ".json", payment.CSV: ".csv", payment.XLSX: ".xlsx"}[b.Format]
	return s.sendBlob(c, cmp.Or(b.FileName, b.ID+extension), fiber.MIMEOctetStream, b.Source)
}

func (s *Server) downloadReport(c *fiber.Ctx, b *payment.Batch) error {
	return s.sendAnswer(c, b, outbound.AnswerReport, fiber.MIMEApplicationJSON)
}

func (s *Server) downloadRetorno(c *fiber.Ctx, b *payment.Batch) error {
	switch {
	case b.Format != payment.CNAB:
		return errNotCNAB
	case !c.QueryBool("interim"):
		return s.sendAnswer(c, b, outbound.AnswerRetorno, typeCNAB)
	case b.Purged:
		return errPurged
	case !b.SetAside.IsZero():
		return payment.StateErrorf("the batch has no retorno, since %s", b.SetAside)
	case !b.Sealed:
		return payment.StateError("the batch is still being split; try again in a few seconds")
	}
	name := outbox.Name(cmp.Or(outbox.Stem(b.FileName), b.ID), s.Operator.Now(), "interim", outbound.AnswerRetorno, s.Operator.Sandbox)
	return s.send(c, name, typeCNAB, func(ctx context.Context, w io.Writer) error { return s.Reporter.WriteInterim(ctx, w, b) })
}

// sendAnswer sends the answer with the number asked for, or the latest.
func (s *Server) sendAnswer(c *fiber.Ctx, b *payment.Batch, kind outbound.AnswerKind, contentType string) error {
	s.Operator.AwaitAnswer(c.UserContext(), b)
	answers, err := s.Operator.Answers(c.UserContext(), b, kind)
	if err != nil {
		return err
	}
	for i, a := range answers {
		if number := c.Query("number"); number == "" && i == len(answers)-1 || a.Number == c.QueryInt("number") {
			return s.sendBlob(c, a.Name, contentType, a.Content)
		}
	}
	if b.Purged {
		return errPurged
	}
	return httpx.Fail(fiber.StatusNotFound, "no such %s has been written: the batch has %d so far", kind, len(answers))
}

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
