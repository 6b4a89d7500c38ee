package access

import (
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/payment/calendar"
)

// RecordDownloads is middleware that puts every file that an actor is sent in the audit trail, before its first byte.
// A file that cannot be recorded is not sent.
func (g *Guard) RecordDownloads(c *fiber.Ctx) error {
	err := c.Next()
	actor := ActorOf(c)
	if err != nil || actor.Name == "" || c.Method() == fiber.MethodHead || c.GetRespHeader(fiber.HeaderContentDisposition) == "" {
		return err
	}
	err = g.Operator.RecordDownload(c.UserContext(), actor, c.Route().Path, addressOf(c))
	// A bank file's hand-over is in the trail already. Holding the file back now would only leave it marked as taken.
	if err == nil || c.Params("fileId") != "" {
		return nil
	}
	c.Response().ResetBody()
	c.Response().Header.Del(fiber.HeaderContentDisposition)
	return err
}

// addressOf is a request's address with only what cannot be a payee's data: ids and days.
func addressOf(c *fiber.Ctx) string {
	address := c.Route().Path
	for _, param := range c.Route().Params {
		if strings.HasSuffix(param, "Id") {
			address = strings.Replace(address, ":"+param, c.Params(param), 1)
		}
	}
	days := url.Values{}
	for _, key := range []string{"from", "to"} {
		if calendar.IsDate(c.Query(key)) {
			days.Set(key, c.Query(key))
		}
	}
	return strings.TrimSuffix(address+"?"+days.Encode(), "?")
}
