package system

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/console"
)

// providerUsers are known by their name, which is also their subject and their password.
type providerUsers map[string]struct {
	email    string
	verified bool
}

func (u providerUsers) GetUserByID(name string) *storage.User {
	return &storage.User{ID: name, Username: name, Password: name, Email: u[name].email, EmailVerified: u[name].verified}
}
func (u providerUsers) GetUserByUsername(name string) *storage.User { return u.GetUserByID(name) }
func (providerUsers) ExampleClientID() string                       { return storage.ServiceUserID }

// withProvider returns a world with zitadel's provider. That is on localhost and the
// daemon on 127.0.0.1, which a browser takes for two sites.
func withProvider(t *testing.T, users providerUsers, env ...string) *world {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	t.Cleanup(server.Close)
	issuer := "http://" + strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1) + "/"
	env = append(env, "REMESSA_OIDC_ISSUER="+issuer, "REMESSA_OIDC_CLIENT_ID=remessa", "REMESSA_OIDC_CLIENT_SECRET=the-clients-secret")
	w, _ := withBank(t, env...)
	clients := map[string]*storage.Client{"remessa": storage.WebClient("remessa", "the-clients-secret", w.URL+console.ProviderCallbackPath)}
	server.Config.Handler = exampleop.SetupServer(issuer, storage.NewStorageWithClients(users, clients), slog.New(slog.DiscardHandler), false)
	server.Start()
	return w
}

// A guest keeps cookies and follows redirects, but stops before the provider sends it back.
type guest struct {
	w      *world
	client *http.Client
}

func (w *world) newGuest() guest {
	jar, err := cookiejar.New(nil)
	rig.Must(w.t, err)
	return guest{w, &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if next.URL.Path == console.ProviderCallbackPath {
			return http.ErrUseLastResponse
		}
		return nil
	}}}
}

func (g guest) send(method, address string, form url.Values) (at *url.URL, reply rig.Reply) {
	g.w.t.Helper()
	request, err := http.NewRequestWithContext(g.w.t.Context(), method, address, strings.NewReader(form.Encode()))
	rig.Must(g.w.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := g.client.Do(request)
	rig.Must(g.w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	rig.Must(g.w.t, err)
	return response.Request.URL, rig.Reply{Status: response.StatusCode, Header: response.Header, Body: string(body)}
}

// signInAtProvider returns the address to which the provider sends the guest back.
func (g guest) signInAtProvider(user string) string {
	g.w.t.Helper()
	page, _ := g.send(http.MethodGet, g.w.URL+"/console/sign-in/oidc?next=//example.com", nil)
	_, reply := g.send(http.MethodPost, page.String(), url.Values{"id": {page.Query().Get("authRequestID")}, "username": {user}, "password": {user}})
	return reply.Header.Get("Location")
}

// comeBack requires the text of the page at the provider's redirect, and whether the guest is then signed in.
func (g guest) comeBack(address, text string, signedIn bool) {
	g.w.t.Helper()
	if _, reply := g.send(http.MethodGet, address, nil); !strings.Contains(reply.Body, text) {
		g.w.t.Errorf("the page lacks %q:\n%s", text, reply.Body)
	}
	_, reply := g.send(http.MethodGet, g.w.URL+"/status", nil)
	rig.Equal(g.w.t, "signed in after "+text, reply.Status == http.StatusOK, signedIn)
}

func TestOpenID_LetsInOnlyWhoWasInvited(t *testing.T) {
	t.Parallel()
	w := withProvider(t, providerUsers{
		"ana": {"Ana@example.com", true}, "unverified": {"ana@example.com", false}, "successor": {"ana@example.com", true},
		"bia": {"bia@example.com", true}, "stranger": {"stranger@example.com", true},
	}, "REMESSA_DATABASE_URL="+rig.Database(t))
	invitation := w.Invite(http.StatusCreated, "", "Ana", "read")
	w.AddPerson("", "Bia", "read")
	try := func(user, text string, signedIn bool) {
		t.Helper()
		g := w.newGuest()
		g.comeBack(g.signInAtProvider(user), text, signedIn)
	}
	const notInvited, welcome = "o invitation is open", `href="/" autofocus`
	try("stranger", notInvited, false)
	try("bia", notInvited, false) // She has a password and a code.
	try("unverified", "has not verified", false)
	try("ana", welcome, true)
	try("ana", welcome, true)
	try("successor", notInvited, false)
	_, link := w.newGuest().send(http.MethodGet, invitation.Link, nil)
	rig.Equal(t, "her link, which her inviter has seen", link.Status, http.StatusConflict)

	// An answer works only in the browser that asked for it, even with that other browser's state.
	ana, other := w.newGuest(), w.newGuest()
	hers := ana.signInAtProvider("ana")
	other.comeBack(hers, "began elsewhere", false)
	_, state, _ := strings.Cut(other.signInAtProvider("stranger"), "&state=")
	code, _, _ := strings.Cut(hers, "&state=")
	other.comeBack(code+"&state="+state, "did not confirm", false)

	w.Do(http.StatusOK, http.MethodDelete, "/people/"+string(invitation.ID), nil)
	try("ana", notInvited, false)
}

func TestOpenID_InABrowser(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w := withProvider(t, providerUsers{"ana": {"ana@example.com", true}})
		w.Invite(http.StatusCreated, "", "Ana", "read")
		b := w.browseIn(l)
		b.open("/console/accounts", l.Text("Sign in through your company"))
		b.look("sign-in-with-provider")
		b.press(l.Text("Sign in through your company"), "Username")
		b.evaluate(`document.querySelector("[name=username]").value = "ana"`)
		b.enter("password", "ana", l.Text("Sign out"))
		rig.Equal(t, "where she is", b.evaluate("location.pathname"), "/console/accounts")
	})
}
