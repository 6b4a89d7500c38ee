package system

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

func TestCustomers_EachHasItsOwnPayersAndBatchIDs(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	// Two branches of one company, whose identical payments are no repeats of each other.
	acme, beta := w.AddCustomer("acme", rig.Branch(1, 1)), w.AddCustomer("beta", rig.Branch(1, 2))
	for i, client := range []rig.Client{acme, beta} {
		client.Submit(rig.JSONBatch("folha", 1, 2+i))
		batch := client.AwaitCounts("folha", fmt.Sprint("settled=", 2+i))
		rig.Equal(t, "payer", batch.Payer, rig.Branch(1, 1+i))
	}
	w.Do(http.StatusNotFound, http.MethodGet, "/remittances/folha", nil)
	rig.Equal(t, "total", w.Batch("folha?customer=beta").Total, 3)
	rig.Equal(t, "the institution's list", len(w.Batches()), 2)

	for _, payer := range []string{rig.Branch(1, 2), rig.Payer} {
		acme.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", rig.RemessaOf(t, payer, 1, rig.Pix(9, today)))
	}
	w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", rig.RemessaOf(t, rig.Branch(1, 1), 1, rig.Pix(9, today)))
}

func TestCustomers_APayerThatMovesTakesItsHistory(t *testing.T) {
	t.Parallel()
	for name, env := range map[string]func(*testing.T) []string{
		"SQLite":     func(*testing.T) []string { return nil },
		"PostgreSQL": func(t *testing.T) []string { return []string{"REMESSA_DATABASE_URL=" + rig.Database(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t, env(t)...)
			file := rig.Remessa(t, 1, rig.Pix(1, today), rig.Pix(2, tomorrow))
			id := w.Submit(file)
			w.AwaitCounts(id, "settled=1 scheduled=1")
			scheduled := w.Payments(id)[1]
			w.Do(http.StatusConflict, http.MethodPut, "/customers/acme", fmt.Appendf(nil, `{"payers": [%q]}`, rig.Payer))

			w.restart("REMESSA_PAYERS=" + rig.CNPJ(9))
			acme, beta := w.AddCustomer("acme", rig.Payer), w.AddCustomer("beta", rig.CNPJ(2))
			rig.Contains(t, acme.Do(http.StatusAccepted, http.MethodPost, "/remittances", file).Body, `"replayed":true`)
			both := fmt.Appendf(nil, `{"payers": [%q, %q]}`, rig.Payer, rig.CNPJ(2))
			rig.Contains(t, w.Do(http.StatusConflict, http.MethodPut, "/customers/beta", both).Body, "belongs to customer acme")

			w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1))
			acme.Get(pathOf(scheduled)) // Nobody has taken the payer yet.
			acme.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", file)
			w.Do(http.StatusOK, http.MethodPut, "/customers/beta", both)
			acme.Do(http.StatusNotFound, http.MethodGet, pathOf(scheduled), nil)
			rig.Contains(t, beta.Get(pathOf(scheduled)), `"customer":"beta"`)
			rig.Contains(t, beta.Do(http.StatusAccepted, http.MethodPost, "/remittances", file).Body, `"replayed":true`)
			beta.AwaitCounts(beta.Submit(rig.Remessa(t, 2, rig.Pix(1, today))), "refused=1")
			rig.Contains(t, beta.Get("/export/payments.csv?payer="+rig.Payer), ",beta,"+rig.Payer)
			rig.Equal(t, "another payer's lines", strings.Count(beta.Get("/export/payments.csv?payer="+rig.CNPJ(2)), "\n"), 1)
			bank.RequirePaidOnce(t, 1)
		})
	}
}

func (w *world) setPayers(want int, name string, disabled bool, payers ...string) string {
	w.t.Helper()
	body, err := json.Marshal(view.CustomerSettings{Payers: payers, Disabled: disabled})
	rig.Must(w.t, err)
	return w.Do(want, http.MethodPut, "/customers/"+name, body).Body
}

func TestCustomers_APayerThatLeavesChangesNothingUntilItIsTaken(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	first, second := rig.Branch(1, 1), rig.Branch(1, 2)
	acme, beta := w.AddCustomer("acme", first), w.AddCustomer("beta", rig.CNPJ(2))
	acme.AwaitCounts(acme.Submit(rig.JSONBatch("folha", 1, 1)), "settled=1")
	beta.AwaitCounts(beta.Submit(rig.JSONBatch("folha", 2, 1)), "settled=1")
	scheduled := acme.Submit(rig.RemessaOf(t, first, 1, rig.Pix(3, tomorrow)))
	acme.AwaitCounts(scheduled, "scheduled=1")

	// The same body now means another payer, and must not be taken for a new batch.
	w.setPayers(http.StatusOK, "acme", false, second)
	acme.Do(http.StatusConflict, http.MethodPost, "/remittances", rig.JSONBatch("folha", 1, 1))

	w.setPayers(http.StatusUnprocessableEntity, "acme", false)
	w.setPayers(http.StatusOK, "acme", true)
	w.clock.Set(string(tomorrow) + " 10:00")
	w.AwaitCounts(scheduled+"?customer=acme", "pending=1")
	beta.AwaitCounts(beta.Submit(rig.JSONBatch("later", 4, 1)), "settled=1")
	bank.RequirePaidOnce(t, 3)

	rig.Contains(t, w.setPayers(http.StatusConflict, "beta", false, rig.CNPJ(2), first), "two with the id folha")
	w.AddCustomer("gama", first).AwaitCounts(scheduled, "settled=1")
}

func TestCustomers_TheInstitutionTakesAPayerBackWithItsHistory(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	acme, file := w.AddCustomer("acme", rig.CNPJ(1)), rig.RemessaOf(t, rig.CNPJ(1), 1, rig.Pix(1, today))
	acme.AwaitCounts(acme.Submit(file), "settled=1")
	w.setPayers(http.StatusOK, "acme", false, rig.CNPJ(2))
	w.restart("REMESSA_PAYERS=" + rig.CNPJ(1))
	rig.Contains(t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances", file).Body, `"replayed":true`)
	bank.RequirePaidOnce(t, 1)
}

func TestCustomers_NoReplaceReachesAPayerThatHasMoved(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	first, second := rig.Branch(1, 1), rig.Branch(1, 2)
	acme := w.AddCustomer("acme", first)
	w.setPayers(http.StatusOK, "acme", false, first, second)
	earlier := acme.Submit(rig.RemessaOf(t, first, 1, rig.Pix(1, tomorrow), rig.Pix(2, tomorrow), rig.Pix(3, tomorrow)))
	later := acme.Submit(rig.RemessaOf(t, second, 1, withAmount(5_000, rig.Pix(1, tomorrow)), withAmount(5_000, rig.Pix(2, tomorrow))))
	rig.Equal(t, "version of", acme.AwaitCounts(later, "held=2").VersionOf, earlier)

	w.setPayers(http.StatusOK, "acme", false, second)
	beta := w.AddCustomer("beta", first)
	rig.Contains(t, acme.Act(http.StatusConflict, "/remittances/"+later+"/replace"), "another customer's")
	acme.Act(http.StatusConflict, pathOf(acme.Payments(later)[0])+"/replace")
	rig.Equal(t, "the earlier batch", rig.Counts(beta.Batch(earlier)), "scheduled=3")
}

func TestCustomers_ALotOfAnotherPayer(t *testing.T) {
	t.Parallel()
	first, second := rig.Branch(1, 1), rig.Branch(1, 2)
	w, bank := withBank(t, "REMESSA_PAYERS="+first+","+second)
	mixed := bytes.Replace(rig.RemessaOf(t, second, 1, rig.Pix(1, today)), []byte(second), []byte(first), 1)
	w.AwaitCounts(w.Submit(mixed), "settled=1")

	// What the institution paid as the lot's payer is found by whoever has that payer later.
	w.restart("REMESSA_PAYERS=" + rig.Payer)
	acme := w.AddCustomer("acme", second)
	acme.AwaitCounts(acme.Submit(rig.RemessaOf(t, second, 2, rig.Pix(1, today))), "refused=1")
	bank.RequirePaidOnce(t, 1)

	w.setPayers(http.StatusOK, "acme", false, first, second)
	rig.Contains(t, acme.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", mixed).Body, "a file for each payer")
}

func TestCustomers_HaveTheirOwnRuleForRepeats(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	for i, c := range []struct{ settings, counts string }{{`"repeatDays": 5`, "held=1"}, {`"holdRepeats": []`, "settled=1"}} {
		client := w.AddCustomer(fmt.Sprint("c", i), rig.CNPJ(i), c.settings)
		client.AwaitCounts(client.Submit(rig.RemessaOf(t, rig.CNPJ(i), 1, rig.Pix(1, today))), "settled=1")
		client.AwaitCounts(client.Submit(rig.RemessaOf(t, rig.CNPJ(i), 2, withAmount(5_000, rig.Pix(1, today)))), c.counts)
	}
}

func TestCustomers_SettingsAreChecked(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	payers := fmt.Sprintf(`"payers": [%q]`, rig.CNPJ(1))
	for _, c := range []struct{ name, members, field string }{
		{".hidden", payers, "name"}, {"Acme", payers, "name"}, {"a%2Fb", payers, "name"},
		{"acme", `"payers": []`, "payers"}, {"acme", `"payers": ["11222333000182"]`, "payers"},
		{"acme", payers + `, "holdRepeats": ["all"]`, "holdRepeats"}, {"acme", payers + `, "repeatDays": -1`, "repeatDays"},
		{"acme", payers + `, "webhookUrl": "file:///x"`, "webhookUrl"}, {"acme", payers + `, "payer": "x"`, "/payer"},
	} {
		rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodPut, "/customers/"+c.name, []byte("{"+c.members+"}")).Body, c.field)
	}
	rig.Contains(t, w.SaveCustomer(http.StatusCreated, "acme", rig.CNPJ(1)).WebhookSecret, "whsec_")
	rig.Equal(t, "the secret, the second time", w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1)).WebhookSecret, "")
	rig.Equal(t, "a secret is listed", strings.Contains(w.Get("/customers"), "whsec_"), false)

	stark, _ := withStark(t)
	rig.Contains(t, stark.Do(http.StatusConflict, http.MethodPut, "/customers/acme", []byte("{"+payers+"}")).Body, "one payer's account")
}

// sessionOf signs in, and returns the header that carries the session.
func sessionOf(client rig.Client) []string {
	token := client.Token
	client.Token = ""
	cookie, _, _ := strings.Cut(client.Do(http.StatusSeeOther, http.MethodPost, "/console/sign-in", []byte("token="+token)).Header.Get("Set-Cookie"), ";")
	return []string{"Cookie", cookie}
}

func TestSessions_EndOnTheServer(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	nobody := rig.Client{T: t, URL: w.URL}
	session := sessionOf(w.Client)
	nobody.Do(http.StatusOK, http.MethodGet, "/status", nil, session...)
	nobody.Do(http.StatusSeeOther, http.MethodPost, "/console/sign-out", nil, session...)
	nobody.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil, session...)

	acme := w.AddCustomer("acme", rig.CNPJ(1))
	session = sessionOf(acme)
	w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1), `"disabled": true`)
	nobody.Do(http.StatusForbidden, http.MethodGet, "/status", nil, session...)
	acme.Do(http.StatusForbidden, http.MethodPost, "/remittances", rig.JSONBatch("b", 1, 1))
	w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1))
	nobody.Do(http.StatusOK, http.MethodGet, "/status", nil, session...)

	w.Do(http.StatusNoContent, http.MethodDelete, "/customers/acme/tokens/treasury", nil)
	w.AddToken("acme", "treasury", "operate") // A new token of the same name does not revive it.
	nobody.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil, session...)
	acme.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil)
}

func TestCustomers_FromTheCommandLine(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	w.expect(0, "customers", "None")
	w.expect(2, "customers set acme", "payers")
	w.expect(0, "customers set acme --repeat-days 6 --hold-repeats none --payers "+rig.CNPJ(1), "whsec_")
	acme := rig.Client{T: t, URL: w.URL, Token: strings.TrimSpace(w.expect(0, "customers add-token acme erp --role submit"))}
	w.expect(0, "customers set acme --disabled", "disabled")
	w.expect(0, "customers set acme --enabled", "active", "erp (submit)")
	rig.Contains(t, w.Get("/customers/acme"), `"repeatDays":6`, `"holdRepeats":[]`, rig.CNPJ(1))

	acme.AwaitCounts(acme.Submit(rig.JSONBatch("folha", 1, 2)), "settled=2")
	w.expect(0, "customers pause acme --reason arrears", "paused")
	w.expect(0, "customers resume acme --reason paid", "active")
	w.expect(0, "status", "folha", "acme")
	w.expect(2, "status folha", "no such batch")
	w.expect(0, "status folha --customer acme", "2 settled")
	w.expect(2, "status --customer nobody", "no such customer")
	w.expect(0, "customers delete-token acme erp", "revoked")
	w.expect(0, "export actions", "admin,added a token", "admin,deleted a token")
}

func TestCustomers_InTheConsole(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	b := w.signIn()
	b.press("Customers", "No customers yet")
	b.press("New customer", "Payers")
	b.focus("[name=name]")
	b.do(chromedp.KeyEvent("acme"))
	b.enter("payers", rig.CNPJ(1), "webhook secret is shown only now")
	b.enter("tokenName", "erp", "new token is shown only now")
	acme := rig.Client{T: t, URL: w.URL, Token: b.evaluate(`document.querySelector("code").innerText`)}
	acme.AwaitCounts(acme.Submit(rig.RemessaOf(t, rig.CNPJ(1), 1, rig.Pix(1, today), rig.Pix(2, tomorrow))), "settled=1 scheduled=1")

	// Every link from here on must carry the customer, since a batch's id is the customer's own.
	b.open("/", "customer acme")
	b.press("cnab-", "PESSOA EXEMPLO 2")
	for link := range strings.FieldsSeq(b.evaluate(`[...document.querySelectorAll("main a")].map(a => a.pathname + a.search).join(" ")`)) {
		w.Get(link)
	}
	b.press("Cancel the rest", "1 payment will change")
	b.enter("reason", "asked by phone", "1 payment changed")
	b.press("Back to the batch", "1 cancelled")
	b.open("/console/customers/acme", "Make a token")
	b.press("Pause customer", "Pause customer?")
	b.enter("reason", "in arrears", "Resume")
	b.press("Revoke erp", "Revoke this token?")
	b.press("Revoke erp")
	acme.AwaitStatus("/remittances", http.StatusUnauthorized)
}
