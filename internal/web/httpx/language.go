package httpx

import (
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/locale"
)

const (
	languageCookie     = "remessa_lang"
	languageCookieLife = 365 * 24 * time.Hour
)

// LocaleOf returns the language to answer in, and marks the response as depending on it: that of
// ?lang=, else the one chosen in the console, else the browser's.
func LocaleOf(c *fiber.Ctx) locale.Locale {
	c.Vary(fiber.HeaderAcceptLanguage, fiber.HeaderCookie)
	for _, named := range []string{c.Query("lang"), c.Cookies(languageCookie)} {
		var l locale.Locale
		if l.UnmarshalText([]byte(named)) == nil {
			return l
		}
	}
	return locale.Match(c.Get(fiber.HeaderAcceptLanguage))
}

// RememberLocale has the browser keep a language.
func RememberLocale(c *fiber.Ctx, l locale.Locale) {
	c.Cookie(&fiber.Cookie{
		Name: languageCookie, Value: string(l), Path: "/", MaxAge: int(languageCookieLife.Seconds()),
		HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode, Secure: c.Secure(),
	})
}
