package webhook

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/testing/rig"
)

var secret = "whsec_" + strings.Repeat("A", 32)

func TestPost_SaysWhatWentWrong(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	routes.Handle("/moved", http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
	routes.HandleFunc("/elsewhere", func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	routes.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	server, untrusted := httptest.NewServer(routes), httptest.NewUnstartedServer(routes)
	defer server.Close()
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()

	post := func(url string, timeout time.Duration) string {
		response := newClient(timeout, http.ProxyURL(nil)).post(t.Context(), Endpoint{URL: url, Secret: secret, Trusted: true}, &outbound.Webhook{ID: "evt_1", Body: []byte("{}")})
		rig.Equal(t, "delivered", response.delivered(), false)
		return response.cause.String()
	}
	rig.Equal(t, "a redirect", post(server.URL+"/moved", rig.WaitTimeout), "it responded with 307")
	rig.Equal(t, "no response", post(server.URL+"/slow", 50*time.Millisecond), "it did not respond in time")
	rig.Equal(t, "a strange certificate", post(untrusted.URL, rig.WaitTimeout), "its certificate is not trusted")
}

func TestFailure_WaitsLongerEachTime(t *testing.T) {
	t.Parallel()
	now := time.Now()
	for _, c := range []struct {
		response
		ofEvent, ofEndpoint int
		wait                time.Duration
		down                bool
	}{
		{response{}, 9, 0, 5 * time.Second, true},
		{response{status: 503}, 0, 2, 2 * time.Minute, true},
		{response{}, 0, 1_000, time.Hour, true},
		{response{status: 500}, 1, 9, 30 * time.Second, false},
		{response{status: 429, retryAfter: "600"}, 0, 0, 10 * time.Minute, true},
		{response{status: 429, retryAfter: "0"}, 0, 0, 5 * time.Second, true},
		{response{status: 429, retryAfter: "soon"}, 0, 0, 5 * time.Second, true},
		{response{status: 429, retryAfter: "4000000000"}, 0, 0, 24 * time.Hour, true},
		{response{status: 503, retryAfter: now.Add(65 * time.Minute).UTC().Format(http.TimeFormat)}, 0, 0, time.Hour, true},
	} {
		f := c.failure(c.ofEvent, c.ofEndpoint, now)
		wait := f.RetryAt.Sub(now)
		if wait < c.wait || wait > c.wait*6/5 || f.Down != c.down {
			t.Errorf("%+v: got a wait of %v, and down %v", c, wait, f.Down)
		}
	}
}

func TestParseSecret(t *testing.T) {
	t.Parallel()
	key, ok := ParseSecret(secret)
	rig.Equal(t, "24 bytes", ok && len(key) == 24, true)
	for _, bad := range []string{"", secret[6:], secret[:34], secret + "!", secret + strings.Repeat("A", 56)} {
		_, ok := ParseSecret(bad)
		rig.Equal(t, bad, ok, false)
	}
}
