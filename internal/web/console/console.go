// Package console is the operator's web pages. They are rendered here from
// embedded files, and work without their one small script.
package console

import (
	"embed"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/filesystem"

	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/export"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/bankfiles"
	"github.com/remessa/remessa/internal/operator/payees"
	"github.com/remessa/remessa/internal/operator/people"
	"github.com/remessa/remessa/internal/operator/tokens"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/csvroutes"
	"github.com/remessa/remessa/internal/web/httpx"
)

//go:embed templates/*.html static
var files embed.FS

// Console holds what the pages need.
type Console struct {
	Guard     *access.Guard
	Operator  *operator.Service
	BankFiles *bankfiles.Service
	Tokens    *tokens.Service
	Payees    *payees.Service
	People    *people.Service
	Login     *login.Service
	Exporter  *export.Exporter
	Uploads   *upload.Receiver
	// OpenID is nil if no provider is set.
	OpenID *OpenID
	// ProblemOf says what an error means to the caller.
	ProblemOf func(error) *httpx.Problem

	// templates holds a *template.Template for each [templateKey] that has been used.
	templates sync.Map
}

// Mount adds the pages to an application that has the guard's middleware.
func (s *Console) Mount(app *fiber.App) {
	csv := csvroutes.Handlers{Operator: s.Operator, Exporter: s.Exporter, FormOf: func(c *fiber.Ctx) export.CSVForm {
		return export.ForExcel{Locale: httpx.LocaleOf(c)}
	}}
	see, seeAll := access.Require(auth.See), access.Require(auth.SeeAll)
	submit, operate, administer := access.Require(auth.Submit), access.Require(auth.Operate), access.Require(auth.Administer)

	app.Get("/", s.showErrors, see, s.overview)
	pages := app.Group("/console", s.showErrors)
	pages.Use("/static", filesystem.New(filesystem.Config{Root: http.FS(files), PathPrefix: "static", ContentTypeCharset: "utf-8"}))
	pages.Get("/language", switchLanguage)
	pages.Get("/sign-in", func(c *fiber.Ctx) error { return s.askToSignIn(c, signIn{Next: c.Query("next")}) })
	pages.Post("/sign-in", withForm(s.signIn))
	pages.Get("/sign-in/oidc", s.goToProvider)
	pages.Get("/sign-in/oidc/callback", s.backFromProvider)
	pages.Post("/sign-out", s.signOut)
	s.routePeople(pages)
	pages.Get("/pauses", see, s.livePauses)
	pages.Get("/batches/:batchId", see, s.batch)
	pages.Get("/batches/:batchId/payments.csv", see, csv.Batch)
	pages.Get("/export/payments.csv", seeAll, csv.Payments)
	pages.Get("/export/actions.csv", seeAll, csv.Actions)
	pages.Get("/payee", seeAll, func(c *fiber.Ctx) error { return s.renderPayee(c, payeePage{}) })
	pages.Post("/payee", seeAll, s.withPayee(s.findPayee))
	pages.Post("/payee/export", seeAll, s.withPayee(func(c *fiber.Ctx, p payees.Payee) error { return csv.Payee(c, s.Payees, p) }))
	pages.Post("/payee/erase", administer, s.withPayee(s.erasePayee))
	pages.Get("/search", maySearch, s.search)
	pages.Get("/payments", seeAll, s.payments)
	pages.Get("/payments/:paymentId", see, s.payment)
	pages.Get("/new-customer", administer, s.newCustomer)
	pages.Post("/new-customer", administer, withForm(s.addCustomer))
	customers := pages.Group("/customers", administer)
	customers.Get("", s.customers)
	customers.Get("/:name", s.customer)
	customers.Post("/:name", withForm(s.saveCustomer))
	s.routeTokens(pages)
	pages.Get("/new-account", administer, s.newAccount)
	pages.Post("/new-account", administer, withForm(s.addAccount))
	pages.Get("/accounts", seeAll, s.accounts)
	pages.Get("/accounts/:account", seeAll, s.account)
	pages.Get("/accounts/:account/settings", administer, s.accountSettings)
	pages.Post("/accounts/:account/settings", administer, withForm(s.changeAccount))
	pages.Post("/accounts/:account/retornos", operate, s.uploadRetornos)
	pages.Get("/bank-files/:fileId", seeAll, s.bankFile)
	pages.Post("/bank-files/:fileId/download", operate, withForm(s.downloadFile))
	if s.Operator.Sandbox {
		pages.Get("/clock", administer, s.clock)
		pages.Post("/clock", administer, withForm(s.moveClock))
	}
	s.routeChanges(pages)
	pages.Get("/rejection", seeAll, s.rejection)
	pages.Get("/reconcile", seeAll, s.reconcile)
	pages.Post("/events/retry", operate, s.retryWebhooks)
	pages.Get("/upload", submit, s.uploadPage)
	pages.Post("/upload", submit, s.keepUpload)
	pages.Get("/upload/preview", submit, s.preview)
	pages.Post("/upload/confirm", submit, withForm(s.submit))
	for _, method := range []string{fiber.MethodGet, fiber.MethodPost} {
		pages.Add(method, "/batches/:batchId/:action", access.Require(auth.Correct, auth.Approve), withOffer(onBatch, s.actOnBatch))
		pages.Add(method, "/payments/:paymentId/:action", access.Require(auth.Correct), withOffer(onPayment, s.actOnPayment))
		pages.Add(method, "/accounts/:account/close", operate, s.makeFiles)
		pages.Add(method, "/accounts/:account/:action", administer, withOffer(onAccount, s.pauseAccount))
		pages.Add(method, "/bank-files/:fileId/:action", access.Require(auth.Operate, auth.Approve), withOffer(onFile, s.actOnFile))
		customers.Add(method, "/:name/sending/:action", withOffer(onCustomer, s.actOnCustomer))
		pages.Add(method, "/sending/:action", administer, withOffer(onSending, s.actOnSending))
	}
}

func formOf(c *fiber.Ctx) (url.Values, error) {
	body, err := httpx.SmallBody(c)
	if err != nil {
		return nil, err
	}
	form, _ := url.ParseQuery(string(body)) // What cannot be read counts as left out.
	return form, nil
}

// listIn splits a field in which entries are typed with commas or spaces between them.
func listIn(typed string) []string { return strings.Fields(strings.ReplaceAll(typed, ",", " ")) }

// withForm makes a handler of a function that takes the posted form.
func withForm(handle func(*fiber.Ctx, url.Values) error) fiber.Handler {
	return func(c *fiber.Ctx) error {
		form, err := formOf(c)
		if err != nil {
			return err
		}
		return handle(c, form)
	}
}
