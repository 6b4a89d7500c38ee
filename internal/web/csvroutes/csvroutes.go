// Package csvroutes has the handlers for CSV, which the API and the console share.
package csvroutes

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/export"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// Handlers send CSV in the form that FormOf chooses for a request.
type Handlers struct {
	Operator *operator.Service
	Exporter *export.Exporter
	FormOf   func(*fiber.Ctx) export.CSVForm
}

// Batch sends those of a batch's payments that match the query.
func (s Handlers) Batch(c *fiber.Ctx) error {
	b, err := s.Operator.Batch(c.UserContext(), access.ActorOf(c), c.Params("batchId"))
	if err != nil {
		return err
	}
	filter, err := operator.ParseFilter(c.Queries())
	if err != nil {
		return err
	}
	return httpx.Download(s.Exporter.BatchCSV(b, filter, s.FormOf(c))).Send(c, s.Operator.Log)
}

// Payments sends the payments of a range of days.
func (s Handlers) Payments(c *fiber.Ctx) error {
	days, err := s.Operator.ParseDays(c.Query("from"), c.Query("to"))
	if err != nil {
		return err
	}
	filter, err := operator.ParseFilter(c.Queries())
	if err != nil {
		return err
	}
	return httpx.Download(s.Exporter.PaymentsCSV(access.ActorOf(c), days, filter, s.FormOf(c))).Send(c, s.Operator.Log)
}

// Actions sends who did what in a range of days.
func (s Handlers) Actions(c *fiber.Ctx) error {
	days, err := s.Operator.ParseDays(c.Query("from"), c.Query("to"))
	if err != nil {
		return err
	}
	return httpx.Download(s.Exporter.ActionsCSV(access.ActorOf(c), days, s.FormOf(c))).Send(c, s.Operator.Log)
}
