package api

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/kit/etag"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

func (s *Server) submit(c *fiber.Ctx) error {
	origin, err := originOf(c)
	if err != nil {
		return err
	}
	if c.Context().QueryArgs().Has("dryRun") {
		dryRun, err := strconv.ParseBool(c.Query("dryRun"))
		if err != nil {
			return operator.Invalid("dryRun", "expected true or false")
		}
		if dryRun {
			return s.preview(c)
		}
	}
	return s.Uploads.Post(c, httpx.Body(c, ingest.MaxBytes), origin)
}

func (s *Server) preview(c *fiber.Ctx) error {
	origin, err := originOf(c)
	if err != nil {
		return err
	}
	_, preview, err := s.Uploads.Preview(c.UserContext(), httpx.Body(c, ingest.MaxBytes), origin)
	if err != nil {
		return err
	}
	return httpx.JSON(c, preview)
}

func originOf(c *fiber.Ctx) (origin ingest.Origin, err error) {
	// To pass over a mistyped dryRun, date or answer would be to pay what was not meant.
	query, err := url.ParseQuery(string(c.Request().URI().QueryString()))
	if err != nil {
		return origin, operator.Invalid("query", "expected parameters that are percent-encoded")
	}
	for name := range query {
		if !slices.Contains([]string{"name", "customer", "payer", "account", "payroll", "date", "dryRun", "version", format.PayColumn, format.LeaveOut, format.IgnoreColumn}, name) {
			return origin, operator.Invalid(strconv.Quote(name), "the parameters are name, customer, payer, account, payroll, date, dryRun, version, payColumn, leaveOut and ignoreColumn")
		}
	}
	if len(query[format.PayColumn]) > 1 {
		return origin, operator.Invalid(format.PayColumn, "only one column can be paid")
	}
	if len(query["account"]) > 1 {
		return origin, operator.Invalid("account", "only one account can pay a batch")
	}
	payroll, err := strconv.ParseBool(query.Get("payroll"))
	if err != nil && query.Has("payroll") {
		return origin, operator.Invalid("payroll", "expected true or false")
	}
	origin = access.OriginOf(c, c.Query("name"))
	origin.Shown = etag.Tag(query.Get("version"))
	origin.Given, err = upload.ParseGiven(c.Query("date"), c.Query("payer"), format.AnswersOf(query))
	origin.Given.Account, origin.Given.Payroll = query.Get("account"), payroll
	return origin, err
}
