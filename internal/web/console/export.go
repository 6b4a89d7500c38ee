package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/export"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

func (s *Console) exportBatch(c *fiber.Ctx) error {
	b, err := s.Operator.Batch(c.UserContext(), access.ActorOf(c), c.Params("batchId"))
	if err != nil {
		return err
	}
	filter, err := operator.ParseFilter(c.Queries())
	if err != nil {
		return err
	}
	download := s.Exporter.BatchCSV(b, filter, export.ForExcel{Locale: localeOf(c)})
	return httpx.Download(download).Send(c, s.Operator.Log)
}

func (s *Console) exportPayments(c *fiber.Ctx) error {
	days, err := s.Operator.ParseDays(c.Query("from"), c.Query("to"))
	if err != nil {
		return err
	}
	filter, err := operator.ParseFilter(c.Queries())
	if err != nil {
		return err
	}
	download := s.Exporter.PaymentsCSV(access.ActorOf(c), days, filter, export.ForExcel{Locale: localeOf(c)})
	return httpx.Download(download).Send(c, s.Operator.Log)
}

func (s *Console) exportActions(c *fiber.Ctx) error {
	days, err := s.Operator.ParseDays(c.Query("from"), c.Query("to"))
	if err != nil {
		return err
	}
	download := s.Exporter.ActionsCSV(access.ActorOf(c), days, export.ForExcel{Locale: localeOf(c)})
	return httpx.Download(download).Send(c, s.Operator.Log)
}
