package access

import (
	"errors"
	"net/url"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
)

const (
	deviceCookie     = "remessa_device"
	deviceCookieLife = 365 * 24 * time.Hour
)

// PersonIn returns the id in a route's path. Some clients escape its colon.
func PersonIn(c *fiber.Ctx) account.PersonID {
	id, _ := url.PathUnescape(c.Params("personId")) // What cannot be read names nobody.
	return account.PersonID(id)
}

// AttemptOf reads a form that has a password and a code.
func (g *Guard) AttemptOf(c *fiber.Ctx, form url.Values) login.Attempt {
	return login.Attempt{
		Email: form.Get("email"), Password: form.Get("password"), Code: form.Get("code"), From: g.AddressOf(c), Device: c.Cookies(deviceCookie),
	}
}

// NoteRefusal reports a wrong password or code, and tells whoever has given too many how long to wait.
func (g *Guard) NoteRefusal(c *fiber.Ctx, err error) {
	setRetryAfter(c, err)
	if failure, failed := errors.AsType[*login.Failure](err); failed {
		g.ReportFailure(c, failure.Entry)
	}
}

// Admit signs in a person who has proved their password and code, and marks the browser as theirs.
func (g *Guard) Admit(c *fiber.Ctx, p *account.Person, by auth.Method) error {
	admitted, err := g.SignInPerson(c, p.ID, by)
	if err != nil {
		return err
	}
	if !admitted {
		return login.ErrWrong
	}
	c.Cookie(&fiber.Cookie{
		Name: deviceCookie, Value: login.NewDevice(p), Path: "/console", MaxAge: int(deviceCookieLife.Seconds()),
		HTTPOnly: true, SameSite: fiber.CookieSameSiteStrictMode, Secure: usesHTTPS(c),
	})
	return nil
}
