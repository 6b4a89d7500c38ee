package system

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func TestReturned_GivesAFurtherRetorno(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	id, payments := w.send("settled=4 scheduled=1",
		rig.Pix(1, today), rig.TED(2, today), rig.Transfer(3, today), rig.Boleto(4, today), rig.Pix(5, tomorrow))
	w.retorno(id, 1)
	w.Act(http.StatusConflict, pathOf(payments[3])+"/returned")
	w.Act(http.StatusConflict, pathOf(payments[4])+"/returned")
	w.Act(http.StatusConflict, pathOf(payments[0])+"/returned", `"railId":"another"`)

	for range 2 {
		w.Act(http.StatusOK, pathOf(payments[0])+"/returned")
	}
	rig.Equal(t, "the second retorno", rig.Codes(w.retorno(id, 2)), "H4")
	rig.Equal(t, "history", w.history(payments[0]), "admin accepted, remessa sent, rail settled, admin returned")

	_, status := w.command("returned", payments[1].PaymentID.String(), "--reason", "closed")
	rig.Equal(t, "exit status", status, 0)
	page := "/console" + pathOf(payments[2])
	rig.Contains(t, w.Get(page), "Record a return")
	rig.Contains(t, w.Get(page+"/returned"), "Record a return?")
	form := url.Values{"reason": {"closed"}, "version": {string(payments[2].Version)}}
	w.Do(http.StatusSeeOther, http.MethodPost, page+"/returned", []byte(form.Encode()))
	w.AwaitCounts(id, "settled=1 scheduled=1 returned=3")
	bank.RequirePaidOnce(t, 4)
}

func TestReturned_IsTheInstitutionsToSay(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens)
	acme, beta := w.AddCustomer("acme", rig.CNPJ(1)), w.AddCustomer("beta", rig.CNPJ(2))
	acme.AwaitCounts(acme.Submit(rig.JSONBatch("folha", 1, 1)), "settled=1")
	path := pathOf(acme.Payments("folha")[0])
	acme.Act(http.StatusForbidden, path+"/returned")
	beta.Act(http.StatusForbidden, path+"/returned")
	beta.Act(http.StatusForbidden, "/payments/none/returned")
	w.as("aud").Act(http.StatusForbidden, path+"/returned")
	rig.Equal(t, "offered to the customer", strings.Contains(acme.Get("/console"+path), "Record a return"), false)
	w.Act(http.StatusOK, path+"/returned")
	acme.AwaitCounts("folha", "returned=1")
}

func TestDebitAccount_ReachesTheGateway(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	items := make(chan splitter.Item, 8)
	bank.Intercept(func(_ http.ResponseWriter, call *rig.Call) bool {
		items <- call.Item
		return false
	})
	plain := strings.TrimSpace(string(rig.JSONBatch("folha", 1, 1)))
	payer := func(account string) string {
		return fmt.Sprintf(`"payer": {"taxId": %q, "bank": "1", "branch": "123-4", "account": %q}`, rig.Payer, account)
	}
	last := func(member string) []byte { return []byte(strings.TrimSuffix(plain, "}") + ", " + member + "}") }

	w.AwaitCounts(w.Submit(last(payer("56789-0"))), "settled=1")
	item := <-items
	rig.Equal(t, "payer", item.Payer, splitter.Payer{TaxID: rig.Payer, Bank: "001", Branch: "0123-4", Account: "56789-0"})
	rig.Equal(t, "the state in a gateway's item", item.State, "")

	first := []byte("{" + payer("0056.789-0") + ", " + plain[1:])
	rig.Contains(t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances", first).Body, `"replayed":true`)
	w.Do(http.StatusConflict, http.MethodPost, "/remittances", last(payer("56789-1")))
	w.Do(http.StatusConflict, http.MethodPost, "/remittances", []byte(plain))
	for _, faulty := range []string{payer("none"), payer(""), `"payer": {"bank": "237"}`, `"payer": {"name": "Acme"}`, `"payer": {"taxId": "1"}`} {
		rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", last(faulty)).Body, `"pointer":"/payer/`)
	}
	stranger := strings.Replace(payer("1-2"), rig.Payer, rig.CNPJ(1), 1)
	w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", last(stranger))

	// With no account, every way to name the payer is the same batch.
	plain = strings.TrimSpace(string(rig.JSONBatch("other", 2, 1)))
	w.Submit([]byte(plain))
	for _, member := range []string{`"payer": "` + rig.Payer + `"`, `"payer": {"taxId": "` + rig.Payer + `"}`, `"payer": null`} {
		rig.Contains(t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances", last(member)).Body, `"replayed":true`)
	}
}

func TestItems_OnTheQueueHaveTheirState(t *testing.T) {
	t.Parallel()
	queues := rig.NewQueues(t, rig.AMQP(t))
	w := newWorld(t, newClock(), append(queues.Env(), "REMESSA_ROLES=ingest")...)
	w.send("pending=1 scheduled=1 held=1 refused=1",
		rig.Pix(1, today), rig.Pix(2, tomorrow), instruction(cnab.IncludeBlocked, rig.Pix(3, today)), instruction(cnab.Cancel, rig.Pix(4, today)))
	var states []splitter.State
	for _, m := range queues.Drain("items") {
		states = append(states, rig.Decode[splitter.Item](t, string(m.Body)).State)
	}
	rig.Equal(t, "states", fmt.Sprint(states), fmt.Sprint([]payment.State{payment.Pending, payment.Scheduled, payment.Held, payment.Refused}))
}
