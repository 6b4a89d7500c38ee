package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// inLanguage returns a function that picks, of a text in both languages, the one that is wanted.
func inLanguage(l locale.Locale) func(english, portuguese string) string {
	return func(english, portuguese string) string {
		if l == locale.Portuguese {
			return portuguese
		}
		return english
	}
}

// sendNamed is send for a file with a name.
func (w *world) sendNamed(name, counts string, orders ...cnab.Order) (id string, payments []view.Payment) {
	w.t.Helper()
	w.files++
	reply := w.Do(http.StatusAccepted, http.MethodPost, "/remittances?name="+name, rig.Remessa(w.t, w.files, orders...))
	id = w.AwaitCounts(rig.Decode[view.Batch](w.t, reply.Body).BatchID, counts).BatchID
	return id, w.Payments(id)
}

func (b *browser) textsOf(selector string) string {
	return b.evaluate(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.innerText).join("|")`, selector))
}

func TestPages_AfterAReExport(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		say := inLanguage(l)
		w, bank := withBank(t)
		bank.Intercept(func(r http.ResponseWriter, call *rig.Call) bool { // The bank's own reason would be in English.
			return call.Item.Payment.Payee.Account == rig.Closed && answering(http.StatusOK, `{"status": "refused", "code": "PC"}`)(r, call)
		})
		orders := append(payroll(52, today), rig.ToClosedAccount(53, today), rig.ToClosedAccount(54, today), rig.Pix(55, "2027-01-04"))
		w.sendNamed("folha.rem", "settled=52 refused=3", orders...)
		w.sendNamed("folha-v2.rem", "refused=55", orders...)
		b := w.signInAs(l, rig.Token)
		b.sees(say("3 refusals or returns have not been marked as seen", "3 recusas ou devoluções ainda não foram marcadas como vistas"), say("52 copies", "52 cópias"))

		b.press(say("3 in folha-v2.rem", "3 em folha-v2.rem"), say("3 payments were not paid: R$ 31,62", "3 pagamentos não foram feitos: R$ 31,62"))
		rig.Equal(t, "the unpaid", b.textsOf("td.lead > a"), "PESSOA EXEMPLO 53|PESSOA EXEMPLO 54|PESSOA EXEMPLO 55")
		rig.Equal(t, "the downloads", b.textsOf(".downloads a[href*=receipts], .downloads a[href*=csv]"), say("CSV of the list below", "CSV da lista abaixo"))
		b.look("unpaid")
		link := func(selector string) string {
			return strings.TrimPrefix(b.evaluate(fmt.Sprintf(`document.querySelector(%q).href`, selector)), w.URL)
		}
		rig.Equal(t, "the CSV's rows", strings.Count(w.Get(link("[href*=csv]")), "PESSOA EXEMPLO"), 3)
		rig.Contains(t, w.Get(link("[href*=xlsx]")), "xl/workbook.xml")
		b.open(b.evaluate("location.pathname")+"?code=PC&state=refused", "PESSOA EXEMPLO 54")
		rig.Equal(t, "by reason", b.textsOf("td.lead > a, .reasons [aria-current]"), say("Account closed PC: 2", "Conta encerrada PC: 2")+"|PESSOA EXEMPLO 53|PESSOA EXEMPLO 54")
		b.press(say("Mark refusals as seen", "Marcar recusas como vistas"))
		b.enter("reason", "avisado", l.Text("Back to the batch"))
		rig.Await(t, "the refusals to be seen", func() (int, bool) {
			unseen := w.overview().Unseen.Count
			return unseen, unseen == 0
		})

		b.open("/console/payments?state=refused", "folha-v2.rem", say("2027-01-04", "04/01/2027"))
		rig.Equal(t, "refused in any batch, each once", b.evaluate(`document.querySelectorAll("tbody tr").length`), "3")
		b.look("refused")
		b.press(say("52 copies", "52 cópias"), say("Copies of other payments", "Cópias de outros pagamentos"))
		next := b.evaluate(`document.querySelector("[rel=next]").search`)
		b.open("/console/payments"+next, say("Previous page", "Página anterior"))
		rig.Equal(t, "the last page", b.textsOf("td.lead > a"), "PESSOA EXEMPLO 2|PESSOA EXEMPLO 1")
		b.look("copies")
		b.press(say("Previous page", "Página anterior"), "PESSOA EXEMPLO 52", say("Next page", "Próxima página"))
		b.press(say("See the original, which is settled", "Ver o original, que está pago"), say("Download the receipt", "Baixar o comprovante"))
		b.sees(locale.Document(rig.CPF(52)), "folha.rem")
		b.look("settled")
		rig.Contains(t, w.Get(link("[href$=receipt]")), "%PDF")

		b.open("/", "folha.rem")
		b.press("folha.rem", say("Receipts", "Comprovantes"))
		b.enter("q][placeholder$="+say("batch", "remessa"), "R53", "PESSOA EXEMPLO 53")
		rig.Contains(t, b.evaluate("location.search"), "batch=cnab-")
	})
}

func TestPages_SayHowABatchEndedAndWhyAPaymentWaits(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		say := inLanguage(l)
		w, bank := withBank(t)
		w.sendNamed("paga.rem", "settled=1", rig.Pix(1, today))
		_, copies := w.sendNamed("paga-de-novo.rem", "refused=1", rig.Pix(1, today))
		w.sendNamed("vencida.rem", "refused=1", rig.Pix(2, "2027-01-04"))
		w.sendNamed("engano.rem", "scheduled=1", rig.Pix(3, tomorrow))
		_, instructions := w.sendNamed("cancela.rem", "applied=1", instruction(cnab.Cancel, rig.Pix(3, tomorrow)))
		w.sendNamed("mista.rem", "settled=1 refused=1", rig.Pix(4, today), rig.ToClosedAccount(5, today))
		bank.Intercept(func(r http.ResponseWriter, call *rig.Call) bool {
			if call.Item.Payment.Reference == "R6" {
				return answering(http.StatusOK, `{"status": "pending"}`)(r, call)
			}
			return answering(http.StatusBadGateway, "")(r, call)
		})
		id, waiting := w.sendNamed("espera.rem", "pending=2 scheduled=2", rig.Pix(6, today), rig.Pix(7, today), rig.Pix(8, tomorrow), rig.Pix(9, tomorrow))
		w.awaitPayment(waiting[0], "waiting to be asked about", waitsToBeAsked)
		w.awaitPayment(waiting[1], "failing", func(p view.Payment) bool { return p.WaitsFor == "rail-error" })
		const typed = "ted: 1,000" // Translated, it would be "TED: 1.000".
		w.Do(http.StatusOK, http.MethodPost, pathOf(waiting[3])+"/cancel", []byte(`{"reason": "`+typed+`"}`))

		b := w.signInAs(l, rig.Token)
		b.sees("espera.rem")
		badges := strings.Split(b.evaluate(`[...document.querySelectorAll("h3 .state")].map((e) => e.classList[1] + " " + e.innerText)`), ",")
		slices.Reverse(badges)
		rig.Equal(t, "badges", strings.Join(badges, ", "), say(
			"complete complete, neutral only copies, bad nothing paid, bad nothing paid, neutral only instructions, warn 1 not paid, settling settling",
			"complete concluída, neutral somente cópias, bad nada foi pago, bad nada foi pago, neutral somente instruções, warn 1 não pago, settling em pagamento"))
		rig.Equal(t, "amounts, of which copies and instructions have none", b.evaluate(`document.querySelectorAll(".batch .amount").length`), "5")
		b.look("endings")

		b.open("/console/batches/"+id, typed,
			say("The rail has yet to say whether it was paid.", "O provedor ainda não informou se foi pago."),
			say("The rail gave an error", "O provedor respondeu com erro"),
			say("Not sent yet. It waits for its date, and goes out from 2027-01-06", "Ainda não foi enviado. Aguarda a data, e sai a partir de 06/01/2027"))
		b.look("waiting")
		b.open("/console"+pathOf(waiting[3]), typed)
		rig.Equal(t, "the history's reason", b.textsOf(".history li:last-child .reason"), typed)
		b.open("/console"+pathOf(instructions[0]), say("Instruction to cancel", "Instrução de cancelamento"))
		b.look("instruction")
		b.open("/console"+pathOf(copies[0]), say("nothing is paid for it", "nada é pago por ela"))
		b.look("copy")

		w.Act(http.StatusOK, "/pause")
		_, parked := w.send("pending=1", rig.Pix(10, today))
		b.open("/console"+pathOf(parked[0]), say("Not sent yet. It waits because all sending is paused.", "Ainda não foi enviado. Aguarda porque todos os envios estão pausados."))
		b.look("parked")
	})
}
