package console

import (
	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/locale"
)

// localeOf returns the language of whoever asks.
func localeOf(c *fiber.Ctx) locale.Locale { return locale.Match(c.Get(fiber.HeaderAcceptLanguage)) }
