// Package access reads a request's credentials, and turns away those that [auth] refuses.
package access

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/throttle"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/web/httpx"
	"github.com/remessa/remessa/splitter"
)

const (
	contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; " +
		"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

// ErrOtherOrigin refuses a request that another site has caused.
var ErrOtherOrigin = httpx.Fail(fiber.StatusForbidden, "requests from other origins are refused")

// A Guard finds who each request is from.
type Guard struct {
	Auth     *auth.Authenticator
	Operator *operator.Service
	// TrustedProxies may say in X-Forwarded-For where a request comes from.
	TrustedProxies []netip.Prefix
	Throttle       throttle.Throttle
}

type (
	actorKey   struct{}
	refusalKey struct{}
)

// ActorOf returns who a request is from, or the zero Actor.
func ActorOf(c *fiber.Ctx) auth.Actor {
	actor, _ := c.Locals(actorKey{}).(auth.Actor)
	return actor
}

// OriginOf describes a batch that a request sends.
func OriginOf(c *fiber.Ctx, fileName string) ingest.Origin {
	actor := ActorOf(c)
	return ingest.Origin{
		Customer: actor.Scope().Customer, Submitter: actor.Name, OwnBatchesOnly: !actor.May(auth.Operate), Limits: actor.Limits, FileName: fileName,
	}
}

// Identify is middleware that refuses other origins, and finds the actor.
func (g *Guard) Identify(c *fiber.Ctx) error {
	c.Set(fiber.HeaderContentSecurityPolicy, contentSecurityPolicy)
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Set(fiber.HeaderReferrerPolicy, "same-origin")
	c.Set(fiber.HeaderCacheControl, "no-store")

	host := string(c.Request().Host())
	if fromOtherOrigin(c, host) {
		return ErrOtherOrigin
	}
	// This stops DNS rebinding: any site can point its own name at this machine.
	if !IsLoopback(host) && g.Auth.Open(c.UserContext()) {
		return httpx.Fail(fiber.StatusForbidden, "with no token set, this service answers only as localhost")
	}
	credentials := credentialsOf(c)
	actor, err := g.Auth.Identify(c.UserContext(), credentials)
	if credentials.Token != "" && actor.Name == "" {
		err = g.refuseToken(c, err)
	}
	if err == nil && actor.Name != "" {
		actor, err = g.Operator.Narrow(c.UserContext(), actor, splitter.CustomerName(c.Query("customer")), c.Query("payer"))
	}
	if err != nil {
		c.Locals(refusalKey{}, err) // Routes that need no token, such as signing in, still work.
	} else {
		c.Locals(actorKey{}, actor)
	}
	return c.Next()
}

// fromOtherOrigin lets a link from elsewhere through, since that only shows a
// page. Any other read is checked as a write is, since it may return payments.
func fromOtherOrigin(c *fiber.Ctx, host string) bool {
	if c.Method() == fiber.MethodGet && c.Get("Sec-Fetch-Dest") == "document" {
		return false
	}
	asWrite := &http.Request{Method: http.MethodPost, Host: host, URL: &url.URL{}, Header: c.GetReqHeaders()}
	return new(http.CrossOriginProtection).Check(asWrite) != nil
}

// IsLoopback reports whether a host, with or without a port, is this machine alone.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

// Require is middleware that lets through an actor with any of the rights.
func Require(rights ...auth.Right) fiber.Handler {
	return func(c *fiber.Ctx) error {
		if err, refused := c.Locals(refusalKey{}).(error); refused {
			return err
		}
		actor := ActorOf(c)
		if actor.Name == "" {
			c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
			return httpx.Fail(fiber.StatusUnauthorized, "send a valid token, as Authorization: Bearer <token>")
		}
		if slices.ContainsFunc(rights, actor.May) {
			return c.Next()
		}
		return actor.Authorize(rights[0], nil)
	}
}
