package system

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
)

func TestConsole_FromUploadToRetorno(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_PAYERS=")
	b := w.browse()
	b.open("/console/upload", "Sign in", "Sandbox")
	b.look("sign-in")
	b.enter("token", "wrong", "not known")
	b.enter("token", rig.Token, "Upload a batch", "Sandbox")
	rig.Equal(t, "what a script sees of the cookie", b.evaluate("document.cookie"), "")
	b.open("/", "No batches yet", "Nothing needs a person")
	b.look("empty")

	b.upload(locale.English, w.file([]byte("%PDF-1.7")), "Rejected", "this is a PDF")
	b.upload(locale.English, filepath.Join(rig.Root(), "samples", "folha-with-faults.rem"), "Nothing happens until you submit it", "Refused, and not paid")
	b.look("preview")
	rig.Equal(t, "batches after a preview", len(w.Batches()), 0)
	b.press("Submit, and pay", "2 settled", "3 refused", "Account closed", "Retorno 1", "Sandbox")
	b.look("batch")
	rig.Equal(t, "the downloads", b.evaluate(`[...document.querySelectorAll(".downloads a")].map((a) => a.innerText)`), "Original,Retorno 1,Interim retorno,Report,Receipts,CSV")
	for _, link := range strings.Split(b.evaluate(`[...document.querySelectorAll(".downloads a")].map((a) => a.pathname + a.search)`), ",") {
		rig.Contains(t, w.Do(http.StatusOK, http.MethodGet, link, nil).Header.Get("Content-Disposition"), "attachment")
	}
	b.upload(locale.English, filepath.Join(rig.Root(), "samples", "folha-with-faults.rem"), "accepted before")

	b.enter("q", "529.982.247-25", "OTAVIO MENDES")
	b.press("OTAVIO MENDES", "file folha-with-faults.rem, line 11", "Refused", "Retry")
	b.look("payment")
	b.enter("q", "<img src=x onerror=alert(1)>", "No payment matches “<img src=x onerror=alert(1)>”")
	b.open("/console/batches/none", "no such batch", "Sandbox")
	b.look("error")
	b.press("Sign out", "Your token")
	b.open("/", "Your token")
}

func TestConsole_OnABadDay(t *testing.T) {
	t.Parallel()
	w, double := withStark(t, "REMESSA_STARKBANK_ENVIRONMENT=sandbox", namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=100000000")
	w.clock.Set(string(today) + " 15:10")
	double.SetBalance(60_000_000)
	priced := func(cents int64, orders ...cnab.Order) []cnab.Order {
		for i := range orders {
			orders[i].AmountCents = cents + int64(i)*1_379
		}
		return orders
	}
	drop := func(name, counts string, orders ...cnab.Order) string {
		w.files++
		w.Drop(name, rig.Remessa(t, w.files, orders...))
		return w.AwaitCounts(w.AwaitFile(name), counts).BatchID
	}
	payroll := priced(310_000, slices.Collect(rig.Many(1, 120, today, rig.Pix, rig.TED))...)
	payroll[7].Payee.TaxID, payroll[70].Payee.Account, payroll[119].Date = rig.CPF(777_000), rig.Closed, tomorrow
	drop("folha-janeiro.rem", "settled=117 scheduled=1 held=1 refused=1", payroll...)
	double.Set(starkdouble.Switches{SettleAfter: time.Hour})
	w.awaitPayment(w.Payments(drop("aluguel.rem", "pending=1", priced(1_250_000, rig.Pix(200, today))...))[0], "sent", waitsToBeAsked)
	w.Drop("cobranca.rem", []byte(strings.Replace(string(rig.Remessa(t, 9, rig.TED(1, today))), "1C20", "1R01", 1)))
	w.AwaitAnswer("cobranca", ".txt", 1)
	w.clock.Advance(7 * time.Minute)

	b := w.browse()
	b.open("/", "Sign in")
	b.enter("token", rig.SecretOf("ana"), "1 payment held", "cobranca.rem", "Sent, with no outcome yet", "117 settled")
	b.press("Pause sending", "Pause sending?")
	b.enter("reason", "checking the suppliers' run", "Sending is paused by ana")
	// The page is not reloaded from here on.
	suppliers := drop("fornecedores.rem", "pending=12", priced(1_500_000, slices.Collect(rig.Many(300, 12, today, rig.TED))...)...)
	b.sees("12 pending", "may miss the 16:00 cut-off", "short")
	b.look("overview")

	b.press("cobranca.rem", "this is a cobrança file", "^^^")
	b.look("rejection")
	b.open("/console/batches/"+suppliers, "Cancel the rest")
	b.press("Cancel the rest", "cannot be undone")
	b.look("confirm")
	b.enter("reason", "wrong bank", "12 payments changed")

	b.open("/", "See held")
	b.press("See held", "Held payments", "who is not the payee")
	b.press("PESSOA EXEMPLO 8", "Release")
	b.press("Release", "Release?")
	b.enter("reason", "the key is right", "the key is right", "pending")

	b.open("/", "R$ 12.500,00 to")
	b.press("R$ 12.500,00 to", "Record a finding")
	b.press("Record a finding", "was not paid")
	b.choose("[name=paid]")
	b.enter("reason", "on the statement", "the rail has it, and has not finished")
	double.Set(starkdouble.Switches{SettleAfter: time.Hour, BadCredentials: true}) // A person is believed when the rail cannot be asked.
	b.enter("reason", "", "Found paid")
	double.Set(starkdouble.Switches{SettleAfter: time.Hour})
	b.press("Reconcile", "Compare with the rail")
	b.press("Compare with the rail", "Pending there, and settled here")
	b.look("reconcile")

	big := drop("bonus.rem", "held=1", priced(200_000_000, rig.Pix(400, tomorrow))...)
	b.press("Sign out", "Your token")
	b.enter("token", rig.SecretOf("bia"), "bonus.rem awaits approval")
	b.press("Review", "Approve")
	b.press("Approve", "1 payment will go out")
	b.enter("reason", "agreed", "1 payment changed")
	rig.Equal(t, "approved by", w.AwaitCounts(big, "scheduled=1").ApprovedBy, "bia")
	b.press("Sign out", "Your token")
	b.enter("token", rig.SecretOf("ana"), "Sign out")

	b.open("/", "folha-janeiro.rem")
	b.press("folha-janeiro.rem", "PESSOA EXEMPLO 50")
	b.press("Next page", "PESSOA EXEMPLO 51")
	b.press("1 refused", "Account closed")
	w.stop()
	b.sees("stopped updating")
}

func TestConsole_AFindingForOneAttemptIsNotAppliedToTheNext(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	p := w.sendUnanswered(bank, rig.Pix(1, today))[0]
	b := w.signIn()
	b.open("/console"+pathOf(p)+"/resolve", "was not paid")

	// A colleague records the same finding, and retries.
	w.Act(http.StatusOK, pathOf(p)+"/resolve", `"paid":false`)
	w.Act(http.StatusOK, pathOf(p)+"/retry")
	w.Act(http.StatusOK, "/resume")
	w.pauseOnceAsked(p)

	b.choose("[name=paid][value=false]")
	b.enter("reason", "not on the statement", "Nothing was done", "changed since the page was opened")
	w.expect(exitProblems, "resolve --not-paid --attempt 1 --reason stale "+p.PaymentID.String(), "is on attempt 2")
	now := w.payment(p)
	rig.Equal(t, "state and attempt", fmt.Sprint(now.State, " ", now.Attempt), "pending 2")
}

func TestConsole_ADoubleClickOrAReloadRepeatsNothing(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	id, payments := w.send("refused=2", rig.ToClosedAccount(1, today), rig.ToClosedAccount(2, today))
	b := w.signIn()
	b.open("/console/batches/"+id+"/retry", "2 payments will change")

	// A browser drops the first click's answer, so these two posts stand for clicks that both arrive.
	b.evaluate(`(() => {
		const form = document.querySelector("form.card");
		form.reason.value = "the bank is back";
		const post = () => fetch(location, {method: "POST", body: new URLSearchParams(new FormData(form))}).then((r) => r.text());
		Promise.all([post(), post()]).then((pages) => form.append("told " + pages.filter((p) => p.includes("2 payments changed")).length + " times"));
	})()`)
	b.sees("told 2 times")
	w.AwaitCounts(id, "refused=2") // So a request that was not known again would retry them again.
	b.press("Retry refused", "2 payments changed")
	b.evaluate(`document.body.innerText = "", location.reload()`)
	b.sees("2 payments changed")
	for _, p := range payments {
		rig.Equal(t, "attempts", w.payment(p).Attempt, 2)
	}
}
