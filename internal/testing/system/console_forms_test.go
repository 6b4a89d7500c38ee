package system

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

func TestConsole_ConfirmationsAndBack(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, bank := withBank(t)
		id, payments := w.send("settled=1 scheduled=2", withAmount(900_000, rig.Pix(1, today)), rig.Pix(2, tomorrow), rig.Pix(3, tomorrow))
		b := w.signInAs(l, rig.Token)
		b.open(batchPage(id)+"/cancel", l.Text("%d payment will change, for %v.|%d payments will change, for %v.", 2, "R$ 20,05"), "PESSOA EXEMPLO 3")
		unanswered := w.sendUnanswered(bank, rig.Pix(4, today))[0]
		b.sees(l.Text("Sending is paused by %v", "admin"))
		b.look("confirm-batch")
		b.enter("reason", "banco errado", l.Text("%d payment changed|%d payments changed", 2))
		b.look("result")
		b.back(l.Text("This would change no payment of the batch as it is now."))
		b.look("confirm-nothing")

		b.open("/console"+pathOf(unanswered)+"/resolve", l.Text("was paid there"))
		b.choose("[name=paid][value=true]")
		b.fill("railId", "E123")
		b.fill("paidOn", string(tomorrow))
		b.enter("reason", "no extrato", sentenceIn(l, "the day it was paid must be today or earlier"))
		rig.Equal(t, "the refused form", b.typed("form.card"), "paid=true railId=E123 paidOn=2027-01-06 reason=no extrato")
		b.look("confirm-refused")
		w.Act(http.StatusOK, pathOf(unanswered)+"/resolve", `"paid":false`)
		b.fill("paidOn", "")
		b.enter("reason", "", l.Text("Nothing was done"), "no extrato")
		b.look("changed")
		b.press(l.Text("Look again"), "PESSOA EXEMPLO 4", l.Text("Retry"))
		w.Act(http.StatusOK, pathOf(unanswered)+"/retry") // Until then, the finding could be corrected.
		b.back(l.Text("This cannot be done to the payment as it is now: %v.", l.Term("pending")))

		b.open("/console" + pathOf(payments[0]) + "/returned")
		b.endSession()
		b.enter("reason", "voltou", l.Text("Your session had ended, so nothing was done. Sign in, and send it again."))
		b.look("sign-in-again")
		b.enter("token", rig.Token, l.Text("Record a return")+"?")
	})
}

func sentenceIn(l locale.Locale, english string) string {
	text := l.Term(english)
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

func (b *browser) endSession() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, network.DeleteCookies, network.DeleteCookiesParams{Name: "remessa_session", URL: b.URL})
	rig.Must(b.t, err)
}

func TestConsole_CustomersFormsKeepWhatWasTyped(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, _ := withBank(t, namedTokens)
		b := w.signInAs(l, rig.SecretOf("ana"))
		b.open("/console/new-customer", l.Text("New customer"))
		b.fill("name", "acme")
		b.fill("payers", rig.CNPJ(1))
		b.fill("repeatDays", "9")
		b.choose("[name=followInstitution]")
		b.choose("[name=holdRepeats][value=date]")
		b.enter("approvalAbove", "50,000", l.Term("expected an amount in reais, such as 50.000,00"))
		rig.Equal(t, "the refused form", b.typed("form.card"), "name=acme payers="+rig.CNPJ(1)+
			" approvalAbove=50,000 approvalDailyAbove= approvalChangedAbove= approvalSignatures= webhookUrl= holdRepeats=reference holdRepeats=barcode holdRepeats=batch repeatDays=9")
		b.look("customer-refused")
		b.fill("approvalAbove", "")
		b.enter("approvalAbove", "50.000,5", l.Text("Its webhook secret is shown only now:"))
		rig.Equal(t, "the threshold", rig.Decode[view.Customer](t, w.Get("/customers/acme")).AboveCents, 5_000_050)

		b.choose("[name=role][value=read]")
		b.enter("tokenName", "Bia Souza", "32")
		rig.Equal(t, "the refused token", b.typed(`form[action$="/tokens"]`), "role=read tokenName=Bia Souza lastDay= tokenPayers=")
		b.fill("tokenName", "")
		b.enter("tokenName", "bia", l.Text("The new token is shown only now:"))
		b.look("customer")
		b.open("/console/customers", "R$ 50.000,50")
		b.look("customers")
		b.back(l.Text("Revoke") + " bia")
		rig.Equal(t, "secrets and refusals after Back", b.evaluate(`document.querySelectorAll("main code, [role=alert]").length`), "0")
	})
}

func TestConsole_ReconcileErrorsAndTheSwitch(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, bank := withBank(t)
		unanswered := w.sendUnanswered(bank, rig.Pix(1, today))[0]
		w.Drop("ruim.rem", append([]byte("x"), rig.Remessa(t, 9, rig.TED(2, today))...))
		w.AwaitAnswer("ruim", ".txt", 1)
		b := w.signInAs(l, rig.Token)
		b.press("ruim.rem", l.Text("File rejected"))
		b.look("rejection")

		b.open("/console/reconcile", l.Text("Compare with the rail"))
		b.press(l.Text("Compare with the rail"), "PESSOA EXEMPLO 1")
		b.look("reconcile")
		b.fill("from", string(tomorrow))
		b.press(l.Text("Compare with the rail"), sentenceIn(l, "choose a first day and a last day, in that order"))
		rig.Equal(t, "the refused form", b.typed("form.card"), "from=2027-01-06 to=2027-01-05 state=")
		b.fill("to", string(tomorrow))
		b.press(l.Text("Compare with the rail"), l.Text("No payment that was sent in these days lacks an outcome."))

		other, name := locale.Portuguese, "Português"
		if l == other {
			other, name = locale.English, "English"
		}
		b.press(name, other.Text("Reconcile and export"))
		rig.Equal(t, "the days after the switch", b.typed("form.card"), "from=2027-01-06 to=2027-01-06 state=")
		b.open("/nowhere", other.Text("Not found"))
		b.look("not-found")

		b.open(batchPage(unanswered.BatchID), "PESSOA EXEMPLO 1")
		b.endSession()
		b.evaluate(`document.querySelector("a[href*='/original']").click()`)
		b.sees(other.Text("Your token"))
		b.enter("token", rig.Token, "PESSOA EXEMPLO 1")
	})
}
