package console

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/remessa/remessa/internal/web/httpx"
)

// hereOf returns the address at which this page can be had again. For the answer to a form, that is
// the page which the form was on, unless the handler has named another as the Content-Location.
func hereOf(c *fiber.Ctx) string {
	if c.Method() != fiber.MethodGet {
		return cmp.Or(c.GetRespHeader(fiber.HeaderContentLocation), referrerOf(c), "/")
	}
	return localAddress(c, c.OriginalURL())
}

// referrerOf returns the console's page that the request came from, if any.
func referrerOf(c *fiber.Ctx) string { return localAddress(c, c.Get(fiber.HeaderReferer)) }

func localAddress(c *fiber.Ctx, address string) string {
	u, err := url.Parse(address)
	if err != nil || address == "" || u.Host != "" && u.Host != string(c.Request().Host()) {
		return ""
	}
	query := u.Query()
	query.Del("lang") // It would override the language that the person switches to.
	u.RawQuery = query.Encode()
	return u.RequestURI()
}

// afterSignIn is the page that was asked for. For a download it is the page with the link,
// since a browser that is sent on to a file goes on showing the form.
func afterSignIn(c *fiber.Ctx) string {
	if isPage(c) {
		return hereOf(c)
	}
	return cmp.Or(referrerOf(c), hereOf(c))
}

func isPage(c *fiber.Ctx) bool {
	return c.Path() == "/" || strings.HasPrefix(c.Path(), "/console/") && path.Ext(c.Path()) != ".csv"
}

// reloadIfLinked has the browser ask again for a page that another site linked to, such as a webmail.
// The session's cookie is SameSite=Strict, so it comes only with the second request.
func reloadIfLinked(c *fiber.Ctx) {
	if c.Method() == fiber.MethodGet && isPage(c) && c.Get("Sec-Fetch-Site") == "cross-site" {
		c.Set("Refresh", "0")
	}
}

// returnTo redirects to a path on this site.
func returnTo(c *fiber.Ctx, address string) error {
	return c.Redirect(onThisSite(address), fiber.StatusSeeOther)
}

// onThisSite returns a path on this site as it is, and the overview's in place of anything else.
func onThisSite(address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.ContainsAny(address, "\\\r\n\t") {
		return "/"
	}
	return address
}

// switchLanguage remembers the language in ?lang=, and returns to the page in ?next=.
func switchLanguage(c *fiber.Ctx) error {
	httpx.RememberLocale(c, httpx.LocaleOf(c))
	return returnTo(c, c.Query("next"))
}
