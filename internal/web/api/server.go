// Package api serves status, health and the operator's routes over HTTP.
package api

import (
	_ "embed"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/adaptor"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format/sheet"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/export"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/kit/throttle"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/bankfiles"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/operator/payees"
	"github.com/remessa/remessa/internal/operator/people"
	"github.com/remessa/remessa/internal/operator/tokens"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/report"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/csvroutes"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement/bankfile"
)

//go:embed openapi.yaml
var openAPI []byte

const (
	idleTimeout    = time.Minute
	maxConnections = 1024
)

// Server holds what the routes need.
type Server struct {
	Guard *access.Guard
	// Uploads is nil in a process that does not have the ingest role.
	Uploads   *upload.Receiver
	Operator  *operator.Service
	BankFiles *bankfiles.Service
	Tokens    *tokens.Service
	Payees    *payees.Service
	People    *people.Service
	Exporter  *export.Exporter
	Reporter  *report.Reporter
	Checks    map[string]Check
	Metrics   http.Handler
	// Language is that of a download or a page whose request names none.
	Language locale.Locale
	Log      *slog.Logger
	// ErrorPage shows an error to a person who has followed a link.
	ErrorPage fiber.ErrorHandler
}

// App returns the application, to which more routes may be added.
func (s *Server) App() *fiber.App {
	app := fiber.New(fiber.Config{
		DisableStartupMessage:        true,
		CaseSensitive:                true,
		Immutable:                    true,
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		BodyLimit:                    ingest.MaxBytes,
		Concurrency:                  maxConnections,
		ReadBufferSize:               16 << 10,
		ReadTimeout:                  httpx.StallTimeout,
		WriteTimeout:                 httpx.UploadTimeout,
		IdleTimeout:                  idleTimeout,
		ErrorHandler:                 s.sendError,
	})
	app.Server().Logger = discardLogger{}
	app.Use(httpx.CloseIfUnread, recoverPanic, httpx.DefaultLocale(s.Language), s.Guard.Identify, s.Guard.RecordDownloads)

	app.Get("/health", s.health)
	app.Get("/health/live", live)
	app.Get("/openapi.yaml", func(c *fiber.Ctx) error {
		c.Set(fiber.HeaderContentType, "application/yaml")
		return c.Send(openAPI)
	})
	app.Get("/template.xlsx", s.downloadTemplate("xlsx", typeXLSX, sheet.WriteTemplate))
	app.Get("/template.csv", s.downloadTemplate("csv", typeCSV, sheet.WriteCSVTemplate))

	csv := csvroutes.Handlers{Operator: s.Operator, Exporter: s.Exporter, FormOf: func(*fiber.Ctx) export.CSVForm { return export.ForPrograms{} }}
	see, seeAll := access.Require(auth.See), access.Require(auth.SeeAll)
	submit, operate, administer := access.Require(auth.Submit), access.Require(auth.Operate), access.Require(auth.Administer)
	if s.Operator.Sandbox {
		app.Use(s.readClock)
		app.Get("/sandbox/clock", see, asJSON(s.showClock))
		app.Post("/sandbox/clock", administer, withBody(exampleClock, s.moveClock))
	}
	app.Post("/remittances", submit, s.submit)
	app.Post("/remittances/preview", submit, s.preview)
	app.Post("/remittances/:batchId/resubmit", submit, s.withBatch(s.resubmit))
	app.Get("/remittances", see, asJSON(s.listBatches))
	app.Get("/remittances/:batchId", see, asJSON(s.showBatch))
	app.Get("/remittances/:batchId/payments", see, s.withBatch(s.listPayments))
	app.Get("/remittances/:batchId/payments.csv", see, csv.Batch)
	app.Get("/remittances/:batchId/unpaid.xlsx", see, s.withBatch(s.downloadUnpaid))
	app.Get("/remittances/:batchId/original", see, s.withBatch(s.downloadOriginal))
	app.Get("/remittances/:batchId/retorno", see, s.withBatch(s.downloadRetorno))
	app.Get("/remittances/:batchId/report", see, s.withBatch(s.downloadReport))
	app.Get("/remittances/:batchId/receipts", see, s.withBatch(s.downloadReceipts))
	for _, action := range payment.BatchActions {
		allowed := access.Require(auth.RightFor(action))
		if action == payment.Release {
			allowed = access.Require(auth.Operate, auth.Approve)
		}
		app.Post("/remittances/:batchId/"+string(action), allowed, s.actOnBatch(action))
	}
	app.Post("/remittances/:batchId/approve", access.Require(auth.Approve), s.actOnBatch(payment.Release))
	app.Post("/remittances/:batchId/decline", access.Require(auth.Approve), s.actOnBatch(payment.Decline))
	app.Get("/payments", seeAll, func(c *fiber.Ctx) error { return s.listPayments(c, nil) })
	app.Get("/payments/:paymentId", see, asJSON(s.showPayment))
	app.Get("/payments/:paymentId/receipt", see, s.downloadReceipt)
	for _, action := range payment.PaymentActions {
		app.Post("/payments/:paymentId/"+string(action), access.Require(auth.RightFor(action)), s.actOnPayment(action))
	}
	app.Post("/pause", administer, s.setPaused(true))
	app.Post("/resume", administer, s.setPaused(false))
	app.Get("/status", seeAll, asJSON(s.status))
	app.Get("/breakdown", seeAll, asJSON(s.breakdown))
	app.Get("/events", seeAll, asJSON(s.listEvents))
	app.Post("/events/retry", operate, s.retryEvents)
	app.Get("/reconciliation", seeAll, asJSON(s.reconcile))
	app.Get("/export/payments.csv", seeAll, csv.Payments)
	app.Get("/export/actions.csv", seeAll, csv.Actions)
	app.Post("/payees/export", seeAll, s.exportPayee(csv))
	app.Post("/payees/erase", administer, asJSON(s.erasePayee))
	app.Get("/metrics", access.Require(auth.Monitor), adaptor.HTTPHandler(s.Metrics))

	app.Get("/accounts", see, asJSON(s.listAccounts))
	app.Get("/accounts/:name", see, asJSON(s.showAccount))
	s.routeBankFiles(app)
	s.routePeople(app)
	s.routeChanges(app)
	app.Put("/accounts/:name", administer, withBody(exampleAccount, s.saveAccount))
	app.Post("/accounts/:name/retornos", operate, asJSON(s.takeRetorno))
	app.Get("/accounts/:name/retornos", seeAll, asJSON(s.listRetornos))
	app.Post("/accounts/:name/pause", administer, s.setAccountPaused(true))
	app.Post("/accounts/:name/resume", administer, s.setAccountPaused(false))

	customers := app.Group("/customers", administer)
	customers.Get("", asJSON(s.listCustomers))
	customers.Get("/:name", asJSON(s.showCustomer))
	customers.Put("/:name", withBody(exampleCustomer, s.saveCustomer))
	customers.Post("/:name/pause", s.setCustomerPaused(true))
	customers.Post("/:name/resume", s.setCustomerPaused(false))
	s.routeTokens(app)
	return app
}

// recoverPanic is middleware that makes a handler's panic an internal error.
func recoverPanic(c *fiber.Ctx) error { return panics.Catch(c.Next) }

func (s *Server) sendError(c *fiber.Ctx, err error) error {
	if httpx.FromPerson(c) {
		// An error handler runs outside the middleware.
		if err = panics.Catch(func() error { return s.ErrorPage(c, err) }); err == nil {
			return nil
		}
	}
	return s.ProblemOf(err).Send(c)
}

// discardLogger drops the server's own log, whose lines quote requests.
type discardLogger struct{}

func (discardLogger) Printf(string, ...any) {}

// ProblemOf converts a handler's error to the problem that is sent to the caller. An
// internal error is logged and not shown.
func (s *Server) ProblemOf(err error) *httpx.Problem {
	var (
		problem *httpx.Problem
		routing *fiber.Error
		input   *operator.InputError
		refusal message.Carrier
	)
	switch {
	case errors.As(err, &problem):
		return problem
	case errors.As(err, &routing):
		return httpx.Fail(routing.Code, "%s; the routes are described at /openapi.yaml", http.StatusText(routing.Code))
	case errors.As(err, &input):
		problem = httpx.Fail(fiber.StatusUnprocessableEntity, "%s", input)
		problem.Errors = []httpx.Fault{{Field: input.Field, Detail: input.Cause.String()}}
		return problem
	case errors.As(err, new(*bankfile.BadRetorno)):
		return httpx.Fail(fiber.StatusUnprocessableEntity, "%s", err)
	case errors.As(err, new(payment.StateError)) && errors.As(err, &refusal):
		return httpx.Fail(fiber.StatusConflict, "%s", refusal)
	case errors.Is(err, operator.ErrNoCustomer), errors.Is(err, operator.ErrNoToken), errors.Is(err, operator.ErrNoAccount), errors.Is(err, bankfiles.ErrNoFile),
		errors.Is(err, controls.ErrNoChange), errors.Is(err, people.ErrNoPerson):
		return httpx.Fail(fiber.StatusNotFound, "%s", err)
	case errors.Is(err, auth.ErrExpired):
		return httpx.Fail(fiber.StatusUnauthorized, "%s", err)
	case errors.As(err, new(*throttle.Refusal)):
		return httpx.Fail(fiber.StatusTooManyRequests, "%s", err)
	case errors.As(err, new(auth.Refusal)):
		return httpx.Fail(fiber.StatusForbidden, "%s", err)
	case errors.Is(err, export.ErrDetailsRemoved):
		return httpx.Fail(fiber.StatusGone, "%s", err)
	case errors.Is(err, ingest.ErrDiskLow):
		return httpx.Fail(fiber.StatusServiceUnavailable, "%s", ingest.ErrDiskLow)
	case errors.Is(err, ingest.ErrOverQuota):
		return httpx.Fail(fiber.StatusTooManyRequests, "%s", ingest.ErrOverQuota)
	case errors.Is(err, operator.ErrProvider):
		return httpx.Fail(fiber.StatusBadGateway, "%s", err)
	case errors.Is(err, payment.ErrNotFound):
		return httpx.Fail(fiber.StatusNotFound, "there is no such batch or payment, or this token may not see it; the institution reaches a customer's batch with ?customer= (--customer)")
	}
	s.Log.Error("cannot handle a request", "error", err)
	return httpx.Fail(fiber.StatusServiceUnavailable, "the request could not be completed; it is safe to send it again")
}

// asJSON makes a handler of a function that returns the response's body.
func asJSON[T any](body func(*fiber.Ctx) (T, error)) fiber.Handler {
	return func(c *fiber.Ctx) error {
		value, err := body(c)
		if err != nil {
			return err
		}
		return httpx.JSON(c, value)
	}
}
