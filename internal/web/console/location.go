package console

import (
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"
)

// hereOf returns the address to come back to, after signing in or switching the language.
// For a form that was sent, that is the page which the form is on.
func hereOf(c *fiber.Ctx) string {
	address := c.OriginalURL()
	if c.Method() != fiber.MethodGet {
		address = c.Get(fiber.HeaderReferer)
	}
	here, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	query := here.Query()
	query.Del("lang") // It would outweigh the switch.
	here.RawQuery = query.Encode()
	return here.RequestURI()
}

// returnTo redirects to a path on this site, and to the overview in place of anything else.
func returnTo(c *fiber.Ctx, path string) error {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsAny(path, "\\\r\n\t") {
		path = "/"
	}
	return c.Redirect(path, fiber.StatusSeeOther)
}
