package console

import (
	"bytes"
	"fmt"
	"html/template"
	"net/url"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
)

// page is what every template gets.
type page struct {
	Locale locale.Locale
	// Here is the address that leads back to this page. AnswersForm means that the browser is at another.
	Here                           string
	AnswersForm                    bool
	Title, Rail, Query             string
	Sandbox, SignedIn              bool
	Now                            time.Time
	Actor                          auth.Actor
	MayRead, MaySubmit, MayOperate bool
	MayManagePeople                bool
	MayAdminister                  bool
	PayerNames                     payerNames
	HasProvider                    bool
	Pauses                         *pauses
	Data                           any
	Filter                         template.URL
}

// render sends a page. Its title is shown as it is, since it may be a file's name: the caller translates it.
func (s *Console) render(c *fiber.Ctx, name, title string, data any) (err error) {
	p := s.pageFor(c, title, data)
	if p.Actor.Name != "" {
		if p.Pauses, err = s.pausesOn(c, c.Params); err != nil {
			return err
		}
	}
	return s.sendHTML(c, name, "frame", p)
}

func (s *Console) pageFor(c *fiber.Ctx, title string, data any) *page {
	actor := access.ActorOf(c)
	return &page{
		Locale: httpx.LocaleOf(c), Here: hereOf(c), AnswersForm: c.Method() == fiber.MethodPost,
		Title: title, Rail: s.Operator.Rail, Query: c.Query("q"), Sandbox: s.Operator.Sandbox, Now: s.Operator.Now(),
		Actor: actor, SignedIn: actor.Name != "" && actor.Name != auth.Anonymous.Name,
		MayRead: actor.May(auth.SeeAll), MaySubmit: actor.May(auth.Submit) && s.Uploads != nil, MayOperate: actor.May(auth.Operate),
		MayManagePeople: actor.May(auth.ManagePeople), MayAdminister: actor.May(auth.Administer), Data: data, Filter: filterOf(actor),
		PayerNames:  s.payerNamesFor(c),
		HasProvider: s.OpenID != nil,
	}
}

// sendHTML writes one of the templates that a page's file has or shares.
func (s *Console) sendHTML(c *fiber.Ctx, file, name string, p *page) error {
	var body bytes.Buffer
	if err := s.template(templateKey{p.Locale, "templates/" + file + ".html"}).ExecuteTemplate(&body, name, p); err != nil {
		return fmt.Errorf("render %s: %w", file, err)
	}
	return c.Type("html", "utf-8").Send(body.Bytes())
}

// filterOf is the query that keeps a link within the customer and the payer that the page is narrowed to.
func filterOf(actor auth.Actor) template.URL {
	query := url.Values{}
	if scope := actor.Scope(); scope.Customer != actor.Customer {
		query.Set("customer", string(scope.Customer))
	}
	if payer := actor.Scope().Payer; payer != "" {
		query.Set("payer", payer)
	}
	return template.URL(query.Encode()) //nolint:gosec // Encode has escaped it.
}
