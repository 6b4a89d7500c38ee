package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/web/httpx"
)

func localeOf(c *fiber.Ctx) locale.Locale { return httpx.LocaleOf(c) }

// switchLanguage remembers the language in ?lang=, and returns to the page in ?next=.
func switchLanguage(c *fiber.Ctx) error {
	httpx.RememberLocale(c, localeOf(c))
	return returnTo(c, c.Query("next"))
}
