package system

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestConsole_TellsPayersAndNamesakesApart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	jose := func(n int, cents int64) cnab.Order {
		order := rig.TED(n, today)
		order.Payee.Name, order.AmountCents = "JOSE DA SILVA", cents
		return order
	}
	id, payments := w.send("settled=3", jose(1, 4200_00), jose(2, 4200_00), jose(3, 990_00))
	found := w.Get("/console/search?q=jos%C3%A9+4200")
	rig.Contains(t, found, locale.Document(rig.CPF(1)), locale.Document(rig.CPF(2)))
	rig.Equal(t, "another amount is found", strings.Contains(found, locale.Document(rig.CPF(3))), false)

	fromFile := rig.Header("341", 1).Payer.Name
	for _, path := range []string{"/", "/console/search?q=jose", "/console/batches/" + id, "/console" + pathOf(payments[0])} {
		rig.Contains(t, w.Get(path), fromFile+" ("+locale.Document(rig.Payer)+")")
	}
	w.saveAccount(http.StatusCreated, "main", rig.Payer, "033", `payerName="PADARIA <AURORA>"`)
	rig.Contains(t, w.Get("/?payer="+rig.Payer), "Only payer PADARIA &lt;AURORA&gt; (")

	stranger := w.AddCustomer("other", rig.CNPJ(2))
	reply, err := stranger.Try(http.MethodGet, "/?payer="+rig.Payer, nil)
	rig.Must(t, err)
	rig.Equal(t, "a stranger learns the name", strings.Contains(reply.Body, "AURORA"), false)
}

func TestConsole_LinksAHungPaymentAtOnce(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	bank.Intercept(answering(http.StatusServiceUnavailable, ""))
	_, payments := w.send("pending=1", rig.Pix(1, today))
	page := "/console" + pathOf(payments[0])
	rig.Await(t, "a link to the payment", func() (string, bool) { overview := w.Get("/"); return overview, strings.Contains(overview, page) })
	rig.Contains(t, w.Get(page+"?lang=pt-BR"), "código HTTP 503")
	rig.Equal(t, "the page has English", strings.Contains(w.Get(page+"?lang=pt-BR"), "Unavailable"), false)
}

func TestConsole_ALinkFromAnotherSiteNeedsNoSecondSignIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	id, payments := w.send("settled=1", rig.Pix(1, today))
	webmail := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(out, `<!doctype html><a href="%s/console/batches/%s">Review</a>`, w.URL, id)
	}))
	defer webmail.Close()
	b := w.signIn()
	b.do(chromedp.Navigate(strings.Replace(webmail.URL, "127.0.0.1", "localhost", 1))) // Another host is another site.
	b.sees("Review")
	b.evaluate(`document.querySelector("a").click()`)
	b.sees(payments[0].Payee())

	b.open("/console/search?q="+payments[0].Reference, payments[0].Payee())
	b.look("search-with-payer")
}
