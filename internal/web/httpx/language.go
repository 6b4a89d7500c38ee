package httpx

import (
	"cmp"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/locale"
)

const (
	languageCookie     = "remessa_lang"
	languageCookieLife = 365 * 24 * time.Hour
)

// LocaleOf returns the language to answer in, and marks the response as depending on it: that of
// ?lang=, else the one chosen in the console, else the browser's, else that of [DefaultLocale].
func LocaleOf(c *fiber.Ctx) locale.Locale {
	c.Vary(fiber.HeaderAcceptLanguage, fiber.HeaderCookie)
	for _, named := range []string{c.Query("lang"), c.Cookies(languageCookie)} {
		var l locale.Locale
		if l.UnmarshalText([]byte(named)) == nil {
			return l
		}
	}
	accepted := c.Get(fiber.HeaderAcceptLanguage)
	if fallback, ok := c.Locals(defaultLocaleKey{}).(locale.Locale); ok && (accepted == "" || accepted == "*") {
		return fallback
	}
	return locale.Match(accepted)
}

type defaultLocaleKey struct{}

// DefaultLocale is middleware that gives the language for a request that names none.
func DefaultLocale(l locale.Locale) fiber.Handler {
	return func(c *fiber.Ctx) error {
		c.Locals(defaultLocaleKey{}, cmp.Or(l, locale.English))
		return c.Next()
	}
}

// RememberLocale has the browser keep a language.
func RememberLocale(c *fiber.Ctx, l locale.Locale) {
	c.Cookie(&fiber.Cookie{
		Name: languageCookie, Value: string(l), Path: "/", MaxAge: int(languageCookieLife.Seconds()),
		HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode, Secure: c.Secure(),
	})
}
