package access

import (
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
)

const cookieName = "remessa_session"

func credentialsOf(c *fiber.Ctx) auth.Credentials {
	credentials := auth.Credentials{Cookie: c.Cookies(cookieName)}
	if scheme, secret, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		credentials.Token = strings.TrimSpace(secret)
	}
	return credentials
}

// SignIn trades a token for a cookie, and reports whether the token is known.
func (g *Guard) SignIn(c *fiber.Ctx, secret string) (bool, error) {
	cookie, err := g.Auth.SignIn(c.UserContext(), auth.Credentials{Token: strings.TrimSpace(secret), Cookie: c.Cookies(cookieName)})
	if err != nil || cookie == "" {
		if err = g.refuseToken(c, err); errors.Is(err, auth.ErrExpired) {
			return false, nil
		}
		return false, err
	}
	setCookie(c, cookie, g.Auth.Now().Add(auth.SessionLife))
	return true, nil
}

// SignInPerson gives the browser a session of a person who has proved who they are, and reports whether they may have one.
func (g *Guard) SignInPerson(c *fiber.Ctx, id account.PersonID, by auth.Method) (bool, error) {
	cookie, err := g.Auth.SignInPerson(c.UserContext(), id, by, c.Cookies(cookieName))
	if err != nil || cookie == "" {
		return false, err
	}
	setCookie(c, cookie, g.Auth.Now().Add(auth.SessionLife))
	return true, nil
}

// SignOut ends the session, and removes the cookie.
func (g *Guard) SignOut(c *fiber.Ctx) error {
	if err := g.Auth.SignOut(c.UserContext(), c.Cookies(cookieName)); err != nil {
		return err
	}
	setCookie(c, "", time.Unix(1, 0))
	return nil
}

func setCookie(c *fiber.Ctx, value string, expires time.Time) {
	c.Cookie(&fiber.Cookie{
		Name: cookieName, Value: value, Path: "/", Expires: expires,
		HTTPOnly: true, SameSite: fiber.CookieSameSiteStrictMode, Secure: usesHTTPS(c),
	})
}

// usesHTTPS reports whether the browser does. A proxy that ends TLS need not say so, but a browser
// names its scheme in Origin. Without that header, HTTPS is assumed for any host but this machine.
func usesHTTPS(c *fiber.Ctx) bool {
	if scheme, _, named := strings.Cut(c.Get(fiber.HeaderOrigin), "://"); named {
		return scheme == "https"
	}
	return c.Secure() || !IsLoopback(string(c.Request().Host()))
}

// SeedOf stands for one sending of a form that makes a secret, so that a double click makes the same secret
// twice and the page that stays shows it. It is as hard to guess as the form's random id, and is empty without one.
func SeedOf(c *fiber.Ctx, form url.Values) string {
	if len(form.Get("formId")) < len(rand.Text()) {
		return ""
	}
	return strings.Join([]string{c.Cookies(cookieName), c.Path(), form.Encode()}, " ")
}
