package console

import (
	"crypto/rand"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/tokens"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// A tokenPanel lists the tokens of a customer or of the institution, above the form for a new one.
type tokenPanel struct {
	// Path is where the form goes.
	Path   string
	Tokens []view.Token
	Roles  []auth.Role
	People []*account.Person
	// FormID makes a form that is sent twice give the same secret: see [access.SeedOf].
	FormID string
	// Made is the token that was just made, with its secret. Typed is a form that was refused, for Error.
	Made  view.Token
	Typed url.Values
	Error string
}

// routeTokens gives both the same handlers: where the path names no customer, the tokens are the institution's.
func (s *Console) routeTokens(pages fiber.Router) {
	administer := access.Require(auth.Administer)
	for _, path := range []string{"/tokens", "/customers/:name/tokens"} {
		pages.Get(path, administer, func(c *fiber.Ctx) error { return s.showTokens(c, tokenPanel{}) })
		pages.Post(path, administer, withForm(s.addToken))
		pages.Get(path+"/:tokenName/delete", administer, func(c *fiber.Ctx) error { return s.askToRevoke(c, "") })
		pages.Post(path+"/:tokenName/delete", administer, s.revokeToken)
	}
	pages.Get("/customers/:name/webhook-secret", administer, s.askToReplaceSecret)
	pages.Post("/customers/:name/webhook-secret", administer, withForm(s.replaceSecret))
}

// tokensPage is the page that shows the tokens of a customer, or of the institution.
func tokensPage(of splitter.CustomerName) string {
	if of != account.Institution {
		return customerPath(of)
	}
	return "/console/tokens"
}

func (s *Console) fillTokens(c *fiber.Ctx, of splitter.CustomerName, panel *tokenPanel) (err error) {
	ctx, actor := c.UserContext(), access.ActorOf(c)
	panel.Path, panel.Roles, panel.FormID = tokensPage(of), tokens.RolesOf(of), rand.Text()
	if of != account.Institution {
		panel.Path += "/tokens"
	}
	if panel.Tokens, err = s.Tokens.List(ctx, actor, of); err != nil {
		return err
	}
	panel.People, err = s.Tokens.People(ctx, actor, of)
	return err
}

func (s *Console) showTokens(c *fiber.Ctx, panel tokenPanel) error {
	if customerOf(c) != account.Institution {
		return s.showCustomer(c, &customerPage{TokenPanel: panel})
	}
	if err := s.fillTokens(c, account.Institution, &panel); err != nil {
		return err
	}
	c.Set(fiber.HeaderContentLocation, tokensPage(customerOf(c)))
	return s.render(c, "tokens", httpx.LocaleOf(c).Text("Tokens"), panel)
}

func (s *Console) addToken(c *fiber.Ctx, form url.Values) error {
	var made view.Token
	request, err := typedToken(form)
	if err == nil {
		made, err = s.Tokens.Add(c.UserContext(), access.ActorOf(c), customerOf(c), request, access.SeedOf(c, form))
	}
	if err != nil {
		return s.showTokens(c, tokenPanel{Typed: form, Error: s.refuse(c, err)})
	}
	return s.showTokens(c, tokenPanel{Made: made})
}

func typedToken(form url.Values) (view.TokenRequest, error) {
	request := view.TokenRequest{Name: strings.TrimSpace(form.Get("tokenName")), Grant: account.Grant{
		Role: form.Get("role"), Person: account.PersonID(form.Get("person")),
		Limits: account.Limits{
			Payers:      listIn(form.Get("tokenPayers")),
			HidePayroll: form.Has("hidePayroll"),
		},
	}}
	if day := form.Get("lastDay"); day != "" {
		if !calendar.IsDate(day) {
			return request, operator.Invalid("expiresAt", "expected a time in the future")
		}
		request.ExpiresAt = calendar.TimeOfDay{}.On(splitter.Date(day)).AddDate(0, 0, 1).Add(-time.Second)
	}
	return request, nil
}

// askToRevoke shows what would stop working. refusal is why the last try failed, if it did.
func (s *Console) askToRevoke(c *fiber.Ctx, refusal string) error {
	list, err := s.Tokens.List(c.UserContext(), access.ActorOf(c), customerOf(c))
	if err != nil {
		return err
	}
	i := slices.IndexFunc(list, func(token view.Token) bool { return token.Name == c.Params("tokenName") })
	if i < 0 {
		return operator.ErrNoToken
	}
	return s.render(c, "revoke-token", httpx.LocaleOf(c).Text("Revoke"), struct {
		Token       view.Token
		Back, Error string
	}{list[i], tokensPage(customerOf(c)), refusal})
}

func (s *Console) revokeToken(c *fiber.Ctx) error {
	err := s.Tokens.Revoke(c.UserContext(), access.ActorOf(c), customerOf(c), c.Params("tokenName"))
	if err != nil && !errors.Is(err, operator.ErrNoToken) { // A second click finds it gone.
		return s.askToRevoke(c, s.refuse(c, err))
	}
	return c.Redirect(tokensPage(customerOf(c)), fiber.StatusSeeOther)
}

type secretPage struct {
	view.WebhookSecret
	Back, FormID string
}

func (s *Console) askToReplaceSecret(c *fiber.Ctx) error {
	if _, err := s.Operator.Customer(c.UserContext(), access.ActorOf(c), customerOf(c)); err != nil {
		return err
	}
	return s.showSecret(c, view.WebhookSecret{})
}

func (s *Console) replaceSecret(c *fiber.Ctx, form url.Values) error {
	secret, err := s.Tokens.ReplaceWebhookSecret(c.UserContext(), access.ActorOf(c), customerOf(c), access.SeedOf(c, form))
	if err != nil {
		return err
	}
	c.Set(fiber.HeaderContentLocation, tokensPage(customerOf(c)))
	return s.showSecret(c, secret)
}

func (s *Console) showSecret(c *fiber.Ctx, secret view.WebhookSecret) error {
	return s.render(c, "webhook-secret", httpx.LocaleOf(c).Text("Replace the webhook secret"), secretPage{secret, tokensPage(customerOf(c)), rand.Text()})
}
