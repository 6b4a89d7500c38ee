package system

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

// ownToken returns a client with a new token of the institution.
func (w *world) ownToken(name, role string) rig.Client {
	w.t.Helper()
	secret, status := w.command("tokens", "add", name, "--role", role, "--days", "3650")
	rig.Equal(w.t, "the exit status after "+secret, status, 0)
	return rig.Client{T: w.t, URL: w.URL, Token: strings.TrimSpace(secret)}
}

func TestTokens_NarrowOnesDoTheirOneJob(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_DATABASE_URL="+rig.Database(t))
	id, payments := w.send("settled=1", rig.Pix(1, today))
	metrics, returns := w.ownToken("prometheus", "metrics"), w.ownToken("gateway", "returns")
	for _, narrow := range []rig.Client{metrics, returns} {
		for _, path := range []string{"/status", "/remittances/" + id, pathOf(payments[0]), "/tokens", "/"} {
			narrow.Do(http.StatusForbidden, http.MethodGet, path, nil)
		}
		narrow.Act(http.StatusForbidden, pathOf(payments[0])+"/resolve", `"paid": false`)
	}
	metrics.Get("/metrics")
	returns.Do(http.StatusForbidden, http.MethodGet, "/metrics", nil)
	metrics.Act(http.StatusForbidden, pathOf(payments[0])+"/returned")
	answer := returns.Act(http.StatusOK, pathOf(payments[0])+"/returned")
	rig.Equal(t, "all that it is told", answer, fmt.Sprintf(`{"paymentId":"%s","state":"%s"}`+"\n", payments[0].PaymentID, w.payment(payments[0]).State))
	rig.Equal(t, "it came back", w.payment(payments[0]).State != payments[0].State, true)

	rig.Await(t, "each token's use to be recorded", func() ([]view.Token, bool) {
		list, used := rig.Decode[api.TokenList](t, w.Get("/tokens")).Tokens, ""
		for _, token := range list {
			if !token.LastUsedAt.IsZero() {
				used += token.Name + " "
			}
		}
		return list, used == "admin gateway prometheus "
	})
	w.expect(0, "tokens", "prometheus", "metrics")
	w.Do(http.StatusConflict, http.MethodDelete, "/tokens/admin", nil)
	w.expect(0, "tokens delete prometheus", "revoked")
	metrics.Do(http.StatusUnauthorized, http.MethodGet, "/metrics", nil)
}

func TestTokens_WrongOnesAreThrottledAndLogged(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_TRUSTED_PROXIES=127.0.0.1")
	const office = "198.51.100.7"
	stranger := rig.Client{T: t, URL: w.URL, Token: "a-token-that-is-wrong"}
	tries := 0
	refusal := rig.Await(t, "a wrong token to be throttled", func() (rig.Reply, bool) {
		reply, _ := stranger.Try(http.MethodGet, "/status", nil, "X-Forwarded-For", office)
		tries++
		return reply, reply.Status == http.StatusTooManyRequests
	})
	rig.Equal(t, "it took the whole allowance, and says how long to wait", tries > 30 && refusal.Header.Get("Retry-After") != "", true)
	w.Do(http.StatusOK, http.MethodGet, "/status", nil, "X-Forwarded-For", office)
	stranger.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil, "X-Forwarded-For", "198.51.100.8")
	rig.Equal(t, "log lines", strings.Count(w.log.String(), "address="+office), 10)
	rig.Equal(t, "entries in the trail", strings.Count(w.Get("/export/actions.csv"), "sent a wrong token"), 11)
	rig.Equal(t, "the token is in the log", strings.Contains(w.log.String(), stranger.Token), false)
}

var shownSecret = regexp.MustCompile(`<code[^>]*>((?:rmc_|whsec_|http[^<]*link=|[A-Z2-7]{26}).*?)</code>`)

// clickTwice sends a console's form twice, and returns the secret, which both pages must show.
func clickTwice(t *testing.T, client rig.Client, path string, form url.Values) string {
	t.Helper()
	form.Set("formId", regexp.MustCompile(`name="formId" value="(\w+)"`).FindStringSubmatch(client.Get(strings.TrimSuffix(path, "/approve")))[1])
	click := func() string {
		return shownSecret.FindStringSubmatch(client.Do(http.StatusOK, http.MethodPost, path, []byte(form.Encode())).Body)[1]
	}
	secret := click()
	rig.Equal(t, "the secret after a second click", click(), secret)
	return secret
}

func TestWebhookSecret_BothSignForADay(t *testing.T) {
	t.Parallel()
	type delivery struct {
		body   []byte
		header http.Header
	}
	deliveries := make(chan delivery, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		deliveries <- delivery{body, r.Header}
	}))
	t.Cleanup(receiver.Close)
	w, _ := withBank(t, "REMESSA_WEBHOOK_PRIVATE=true", "REMESSA_DATABASE_URL="+rig.Database(t))
	first := w.SaveCustomer(http.StatusCreated, "acme", rig.CNPJ(1), fmt.Sprintf(`"webhookUrl": %q`, receiver.URL)).WebhookSecret
	acme := w.AddToken("acme", "erp", "submit")
	signedBy := func(secrets ...string) (valid []bool) {
		w.files++
		id := acme.Submit(rig.RemessaOf(t, rig.CNPJ(1), w.files, rig.Pix(w.files, today)))
		event := rig.Await(t, "an event of the batch", func() (delivery, bool) {
			select {
			case d := <-deliveries:
				return d, strings.Contains(string(d.body), id)
			default:
				return delivery{}, false
			}
		})
		for _, secret := range secrets {
			verifier, err := standardwebhooks.NewWebhook(secret)
			rig.Must(t, err)
			valid = append(valid, verifier.Verify(event.body, event.header) == nil)
		}
		return valid
	}
	second := clickTwice(t, w.Client, "/console/customers/acme/webhook-secret", url.Values{})
	rig.Equal(t, "once replaced", fmt.Sprint(signedBy(first, second)), "[true true]")
	third := rig.Decode[view.WebhookSecret](t, w.Do(http.StatusOK, http.MethodPost, "/customers/acme/webhook-secret", nil).Body)
	rig.Equal(t, "replaced again", fmt.Sprint(signedBy(first, second, third.Secret)), "[false true true]")
	rig.Equal(t, "hours for which both sign", third.FormerSignsUntil.Sub(w.clock.Now()).Round(time.Hour), 24*time.Hour)
	w.clock.Set(string(tomorrow) + " 10:30")
	rig.Equal(t, "a day later", fmt.Sprint(signedBy(second, third.Secret)), "[false true]")
}

func TestTokens_InTheConsole(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, _ := withBank(t)
		secret := clickTwice(t, w.Client, "/console/tokens", url.Values{
			"tokenName": {"erp"}, "role": {"read"}, "lastDay": {"2099-12-31"}, "tokenPayers": {rig.Payer}, "hidePayroll": {"true"},
		})
		erp := rig.Client{T: t, URL: w.URL, Token: secret}
		w.AddCustomer("acme", rig.CNPJ(1))
		b := w.signInAs(l, rig.Token)
		b.open("/console/customers/acme/webhook-secret", l.Text("Replace the webhook secret"))
		b.look("webhook-secret")
		b.open("/console/tokens", "2099", l.Text("Sees no payroll."))
		b.look("tokens")
		b.press(l.Text("Revoke")+" erp", l.Text("Revoke this token?"))
		b.look("revoke-token")
		erp.Get("/remittances")
		b.press(l.Text("Revoke")+" erp", l.Text("Make a token"))
		erp.Do(http.StatusUnauthorized, http.MethodGet, "/remittances", nil)

		w.AddToken("acme", "cfo", "approve")
		w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1), `"approvalAboveCents": 1`)
		b.choose("[name=role][value=approve]")
		b.enter("tokenName", "director", l.Text("The token is made once this change is signed."), "rmc_")
	})
}
