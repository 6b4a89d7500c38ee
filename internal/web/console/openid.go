package console

import (
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/openid"
	"github.com/remessa/remessa/internal/web/httpx"
)

const (
	providerPath = signInPath + "/oidc"
	// ProviderCallbackPath is where the OpenID Connect provider sends people back to.
	ProviderCallbackPath = providerPath + "/callback"

	flowCookie = "remessa_oidc"
	flowLife   = 10 * time.Minute

	failedAtProvider audit.Action = "failed to sign in through OpenID Connect"
)

// OpenID is what signing in through a provider needs.
type OpenID struct {
	Provider *openid.Provider
	People   openid.Store
}

// goToProvider answers a link and not a form, since the pages' policy lets no form lead to another site.
func (s *Console) goToProvider(c *fiber.Ctx) error {
	if s.OpenID == nil {
		return fiber.ErrNotFound
	}
	flow := rand.Text()
	address, err := s.OpenID.Provider.SignInURL(c.UserContext(), openid.Flow(flow))
	if err != nil {
		s.Operator.Log.Error("cannot reach the OpenID Connect provider", "error", err)
		return httpx.Fail(fiber.StatusBadGateway, "your provider cannot be reached: try again, or tell whoever runs this service")
	}
	s.setFlowCookie(c, url.Values{"flow": {flow}, "next": {c.Query("next")}}, time.Now().Add(flowLife))
	return c.Redirect(address, fiber.StatusSeeOther)
}

// setFlowCookie makes it Lax, since it must come back from the provider's site.
func (s *Console) setFlowCookie(c *fiber.Ctx, values url.Values, expires time.Time) {
	c.Cookie(&fiber.Cookie{
		Name: flowCookie, Value: values.Encode(), Path: providerPath, Expires: expires,
		HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode, Secure: strings.HasPrefix(s.OpenID.Provider.RedirectURL, "https:"),
	})
}

func (s *Console) backFromProvider(c *fiber.Ctx) error {
	if s.OpenID == nil {
		return fiber.ErrNotFound
	}
	// What cannot be read counts as left out.
	kept, _ := url.ParseQuery(c.Cookies(flowCookie))
	answer, _ := url.ParseQuery(string(c.Request().URI().QueryString()))
	s.setFlowCookie(c, nil, time.Unix(1, 0))
	if err := s.signInThroughProvider(c, openid.Flow(kept.Get("flow")), answer); err != nil {
		s.Guard.ReportFailure(c, audit.Entry{Action: failedAtProvider})
		return err
	}
	// A redirect would still count as coming from the provider's site, and so would not carry the session's cookie.
	next := onThisSite(kept.Get("next"))
	c.Set("Refresh", "0;url="+next)
	return s.render(c, "signed-in", httpx.LocaleOf(c).Text("Sign in"), next)
}

func (s *Console) signInThroughProvider(c *fiber.Ctx, flow openid.Flow, answer url.Values) error {
	who, err := s.OpenID.Provider.Identify(c.UserContext(), flow, answer)
	if errors.Is(err, openid.ErrOtherFlow) {
		return httpx.Fail(fiber.StatusForbidden, "this sign-in took too long, or began elsewhere: start again at %v",
			strings.TrimSuffix(s.OpenID.Provider.RedirectURL, ProviderCallbackPath))
	}
	if err != nil {
		s.Operator.Log.Warn("the OpenID Connect provider did not confirm a sign-in", "error", err)
		return httpx.Fail(fiber.StatusForbidden, "your provider did not confirm who you are: try again, or tell whoever runs this service")
	}
	person, err := openid.PersonOf(c.UserContext(), s.OpenID.People, who, s.Guard.Auth.Now())
	if err != nil {
		return err
	}
	signedIn, err := s.Guard.SignInPerson(c, person, auth.ByOIDC)
	if err == nil && !signedIn {
		return openid.ErrNotInvited
	}
	return err
}
