package access

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/operator"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/web/httpx"
)

const (
	cookieName  = "remessa_session"
	sessionLife = 12 * time.Hour

	contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; " +
		"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

// A Guard knows the tokens. With none, everyone is [Anonymous].
type Guard struct {
	Tokens []Token
	// Salt keeps a session's cookie from being a hash of the token alone.
	Salt string
}

type actorKey struct{}

// ActorOf returns who a request is from, or the zero Actor.
func ActorOf(c *fiber.Ctx) operator.Actor {
	actor, _ := c.Locals(actorKey{}).(operator.Actor)
	return actor
}

// OriginOf describes a batch that a request sends.
func OriginOf(c *fiber.Ctx, fileName string) ingest.Origin {
	actor := ActorOf(c)
	return ingest.Origin{Submitter: actor.Name, OwnBatchesOnly: !actor.May(operator.RoleOperate), FileName: fileName}
}

// Identify is middleware that refuses other origins, and finds the actor.
func (g *Guard) Identify(c *fiber.Ctx) error {
	c.Set(fiber.HeaderContentSecurityPolicy, contentSecurityPolicy)
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	c.Set(fiber.HeaderReferrerPolicy, "same-origin")
	c.Set(fiber.HeaderCacheControl, "no-store")

	host := string(c.Request().Host())
	if fromOtherOrigin(c, host) {
		return httpx.Fail(fiber.StatusForbidden, "requests from other origins are refused")
	}
	if len(g.Tokens) == 0 {
		// This stops DNS rebinding: any site can point its own name at this machine.
		if !IsLoopback(host) {
			return httpx.Fail(fiber.StatusForbidden, "with no token set, this service answers only as localhost")
		}
		c.Locals(actorKey{}, Anonymous)
	} else if token, ok := g.tokenOf(c); ok {
		c.Locals(actorKey{}, token.Actor)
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

// Require is middleware that lets through an actor with any of the roles.
func Require(roles ...operator.Role) fiber.Handler {
	return func(c *fiber.Ctx) error {
		actor := ActorOf(c)
		if actor.Name == "" {
			c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
			return httpx.Fail(fiber.StatusUnauthorized, "send a valid token, as Authorization: Bearer <token>")
		}
		for _, role := range roles {
			if actor.May(role) {
				return c.Next()
			}
		}
		return httpx.Fail(fiber.StatusForbidden, "this token's role, "+string(actor.Role)+", does not allow that")
	}
}

func (g *Guard) tokenOf(c *fiber.Ctx) (Token, bool) {
	if scheme, secret, _ := strings.Cut(c.Get(fiber.HeaderAuthorization), " "); strings.EqualFold(scheme, "Bearer") {
		return g.withSecret(secret)
	}
	cookie := c.Cookies(cookieName)
	expiry, _, _ := strings.Cut(cookie, ".")
	seconds, _ := strconv.ParseInt(expiry, 10, 64)
	for _, token := range g.Tokens {
		if expires := time.Unix(seconds, 0); time.Now().Before(expires) && hmac.Equal([]byte(cookie), []byte(g.session(token, expires))) {
			return token, true
		}
	}
	return Token{}, false
}

func (g *Guard) withSecret(secret string) (Token, bool) {
	given := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	for _, token := range g.Tokens {
		if known := sha256.Sum256([]byte(token.Secret)); hmac.Equal(given[:], known[:]) {
			return token, true
		}
	}
	return Token{}, false
}

// session returns a session cookie's value. It is signed with the token itself, so every
// node can verify it, and changing the token ends the session.
func (g *Guard) session(token Token, expires time.Time) string {
	expiry := strconv.FormatInt(expires.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(token.Secret))
	mac.Write([]byte(g.Salt + " " + token.Name + " " + expiry))
	return expiry + "." + hex.EncodeToString(mac.Sum(nil))
}

// SignIn trades a token for a cookie, and reports whether the token is known.
func (g *Guard) SignIn(c *fiber.Ctx, secret string) bool {
	token, ok := g.withSecret(secret)
	if ok {
		expires := time.Now().Add(sessionLife)
		setCookie(c, g.session(token, expires), expires)
	}
	return ok
}

// SignOut removes the cookie.
func SignOut(c *fiber.Ctx) { setCookie(c, "", time.Unix(1, 0)) }

func setCookie(c *fiber.Ctx, value string, expires time.Time) {
	c.Cookie(&fiber.Cookie{
		Name: cookieName, Value: value, Path: "/", Expires: expires,
		HTTPOnly: true, SameSite: fiber.CookieSameSiteStrictMode, Secure: c.Secure(),
	})
}
