package system

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

const (
	browserAccept = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
	javaAccept    = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"
)

// sessionOf signs in, and returns the header that a browser would then send.
func (w *world) sessionOf(token string) []string {
	w.t.Helper()
	cookie, _, _ := strings.Cut(w.Do(http.StatusSeeOther, http.MethodPost, "/console/sign-in", []byte("token="+token)).Header.Get("Set-Cookie"), ";")
	return []string{"Cookie", cookie}
}

// follow returns what a signed-in browser is given for a link.
func (w *world) follow(status int, path string) string {
	w.t.Helper()
	return rig.Client{T: w.t, URL: w.URL}.Do(status, http.MethodGet, path, nil, append(w.sessionOf(rig.Token), "Accept", browserAccept)...).Body
}

func TestErrors_ArePagesForPeopleAndProblemsForPrograms(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), namedTokens)
	nobody := w.Client
	nobody.Token = ""
	session := w.sessionOf(rig.SecretOf("aud"))

	for _, c := range []struct {
		status       int
		method, path string
		header       []string
		says         string
	}{
		{http.StatusNotFound, http.MethodGet, "/nowhere", nil, "There is no such page"},
		{http.StatusUnauthorized, http.MethodGet, "/remittances/b/original", nil, "Your token"},
		{http.StatusNotFound, http.MethodGet, "/remittances/b/original", session, "There is no such batch or payment"},
		{http.StatusNotFound, http.MethodGet, "/payments?customer=nobody", session, "There is no such customer"},
		{http.StatusForbidden, http.MethodGet, "/customers", session, "does not allow that"},
		{http.StatusMethodNotAllowed, http.MethodGet, "/pause", session, "cannot be opened in that way"},
		{http.StatusUnprocessableEntity, http.MethodGet, "/export/payments.csv?to=soon", session, "Choose a first day and a last day"},
		{http.StatusForbidden, http.MethodPost, "/console/sign-out", []string{"Sec-Fetch-Site", "cross-site"}, "came from another site"},
	} {
		page := nobody.Do(c.status, c.method, c.path, nil, append(c.header, "Accept", browserAccept)...)
		rig.Contains(t, page.Header.Get("Content-Type"), "text/html")
		rig.Contains(t, page.Body, c.says)
		rig.Equal(t, c.path+" speaks to a program", strings.Contains(page.Body, "Bearer") || strings.Contains(page.Body, "--customer"), false)
		for _, accept := range []string{"*/*", javaAccept} {
			problem := nobody.Do(c.status, c.method, c.path, nil, append(c.header, "Accept", accept)...)
			rig.Equal(t, c.path+" for "+accept, problem.Header.Get("Content-Type"), "application/problem+json")
		}
	}
	withToken := w.Do(http.StatusNotFound, http.MethodGet, "/remittances/b", nil, "Accept", browserAccept)
	rig.Equal(t, "with a token", withToken.Header.Get("Content-Type"), "application/problem+json")
	rig.Contains(t, w.Do(http.StatusRequestEntityTooLarge, http.MethodPost, "/console/sending/pause", bytes.Repeat([]byte("a"), 17<<10)).Body, "too large")
}

func TestLanguage_ComesFromTheLinkTheSwitchOrTheBrowser(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	for _, c := range []struct{ query, cookie, header, want string }{
		{"", "", "", "en"},
		{"", "", "pt-PT,pt;q=0.9,en;q=0.8", "pt-BR"},
		{"", "en", "pt-BR", "en"},
		{"pt-BR", "en", "en", "pt-BR"},
		{"klingon", "junk", "pt", "pt-BR"},
	} {
		page := w.Do(http.StatusOK, http.MethodGet, "/?lang="+c.query, nil, "Cookie", "remessa_lang="+c.cookie, "Accept-Language", c.header)
		rig.Contains(t, page.Body, `<html lang="`+c.want+`">`)
		rig.Contains(t, page.Header.Get("Vary"), "Accept-Language", "Cookie")
	}
	for next, want := range map[string]string{"/?payer=1": "/?payer=1", "//evil.example": "/", `/\evil.example`: "/", "https://evil.example": "/"} {
		reply := w.Do(http.StatusSeeOther, http.MethodGet, "/console/language?lang=pt-BR&next="+url.QueryEscape(next), nil)
		rig.Equal(t, "where "+next+" leads", reply.Header.Get("Location"), want)
	}
}
