package access

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
)

const cookieName = "remessa_session"

// actorOf returns the zero Actor for a request with no valid token or session.
func (g *Guard) actorOf(c *fiber.Ctx) (operator.Actor, error) {
	scheme, secret, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " ")
	secret = strings.TrimSpace(secret)
	switch {
	case strings.EqualFold(scheme, "Bearer") && (len(g.Tokens()) > 0 || strings.HasPrefix(secret, operator.TokenPrefix)):
		return g.actorWith(c.UserContext(), g.Operator.HashOf(secret))
	case c.Cookies(cookieName) != "":
		token, err := g.Operator.SessionToken(c.UserContext(), c.Cookies(cookieName))
		if err == nil {
			return g.actorWith(c.UserContext(), token)
		}
		if !errors.Is(err, payment.ErrNotFound) {
			return operator.Actor{}, err
		}
	}
	if len(g.Tokens()) == 0 {
		return Anonymous, nil
	}
	return operator.Actor{}, nil
}

// actorWith compares hashes, so the time that it takes says nothing about a secret.
func (g *Guard) actorWith(ctx context.Context, hash account.SecretHash) (operator.Actor, error) {
	for _, token := range g.Tokens() {
		if g.Operator.HashOf(token.Secret) == hash {
			return token.Actor, nil
		}
	}
	return g.Operator.CustomerActor(ctx, hash)
}

// SignIn trades a token for a cookie, and reports whether the token is known.
func (g *Guard) SignIn(c *fiber.Ctx, secret string) (bool, error) {
	token := g.Operator.HashOf(strings.TrimSpace(secret))
	actor, err := g.actorWith(c.UserContext(), token)
	if err != nil || actor.Name == "" {
		return false, err
	}
	// The new cookie replaces the browser's old one, whose session could then never be signed out.
	if err := g.SignOut(c); err != nil {
		return false, err
	}
	cookie, err := g.Operator.BeginSession(c.UserContext(), token)
	if err != nil {
		return false, err
	}
	setCookie(c, cookie, time.Now().Add(operator.SessionLife))
	return true, nil
}

// SignOut ends the session, and removes the cookie.
func (g *Guard) SignOut(c *fiber.Ctx) error {
	if c.Cookies(cookieName) == "" {
		return nil
	}
	if err := g.Operator.EndSession(c.UserContext(), c.Cookies(cookieName)); err != nil {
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
