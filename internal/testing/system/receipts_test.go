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
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/internal/web/view"
)

func (w *world) receipt(p view.Payment, header ...string) string {
	w.t.Helper()
	return rig.PDFText(w.t, w.Do(http.StatusOK, http.MethodGet, pathOf(p)+"/receipt", nil, header...).Body)
}

func TestReceipts_OnlyForWhatIsPaid(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_INSTITUTION_NAME=Pagamentos Ipê")
	orders := slices.Collect(rig.Many(1, len(rig.Kinds), today, rig.Kinds...))
	id, paid := w.send("settled=9 refused=1", append(orders, rig.ToClosedAccount(10, today))...)
	w.Act(http.StatusOK, pathOf(paid[3])+"/returned")

	text := w.receipt(paid[0])
	rig.Contains(t, text, "Pagamentos Ipê PIX receipt", "Amount paid R$ 10,01", "Name PESSOA EXEMPLO 1 CPF ***.000.001-** Key p1@example.com",
		"Payer Name EMPRESA EXEMPLO LTDA CNPJ 11.222.333/0001-81", "Confirmed at 2027-01-05 10:0", paid[0].RailID, paid[0].PaymentID.String())
	rig.Equal(t, "marked as a sandbox's", strings.Contains(text, "SANDBOX"), false)
	rig.Contains(t, w.receipt(paid[0], "Accept-Language", "pt-BR,en;q=0.5"), "Comprovante de PIX")

	reply := w.Do(http.StatusOK, http.MethodGet, "/remittances/"+id+"/receipts?lang=pt-BR", nil, "Accept-Language", "en")
	rig.Contains(t, reply.Header.Get("Content-Disposition"), "comprovantes-"+id+".zip")
	names, pdfs := rig.Unzip(t, reply.Body)
	rig.Equal(t, "receipts", len(pdfs), 8)
	for i, p := range slices.Concat(paid[:3], paid[4:9]) {
		rig.Equal(t, "name", names[i], fmt.Sprintf("comprovante-PESSOA-EXEMPLO-%d-%s.pdf", p.Sequence, p.BankReference))
		rig.Contains(t, rig.PDFText(t, pdfs[i]), fmt.Sprintf("Valor pago R$ 10,%02d", p.Sequence), p.PaymentID.String())
	}

	unpaidID, unpaid := w.send("scheduled=2 refused=2",
		rig.Pix(1, today), rig.Pix(11, "2027-12-01"), rig.Pix(12, tomorrow), instruction(cnab.Cancel, rig.Pix(13, tomorrow)))
	w.Act(http.StatusOK, pathOf(unpaid[2])+"/cancel")
	for why, p := range map[string]view.Payment{
		"is returned": paid[3], "is refused": paid[9], "ask for that of payment " + paid[0].PaymentID.String(): unpaid[0],
		"is scheduled": unpaid[1], "is cancelled": unpaid[2], "an instruction": unpaid[3],
	} {
		rig.Contains(t, w.Do(http.StatusConflict, http.MethodGet, pathOf(p)+"/receipt", nil).Body, why)
	}
	w.Do(http.StatusConflict, http.MethodGet, "/remittances/"+unpaidID+"/receipts", nil)
}

func TestReceipts_StateNoMoreThanIsKnown(t *testing.T) {
	t.Parallel()
	t.Run("a finding has no time", func(t *testing.T) {
		onBothJournals(t, func(t *testing.T, env ...string) {
			w, bank := withBank(t, env...)
			bank.Intercept(answering(http.StatusOK, `{"status": "pending"}`))
			_, payments := w.send("pending=1", rig.Pix(1, today))
			p := payments[0]
			w.awaitPayment(p, "waiting to be asked about", waitsToBeAsked)
			w.Act(http.StatusOK, "/pause")
			w.clock.Advance(48 * time.Hour)
			w.Do(http.StatusConflict, http.MethodGet, pathOf(p)+"/receipt", nil)
			w.Act(http.StatusOK, pathOf(p)+"/resolve", `"paid":true`, `"paidOn":"2027-01-06"`, `"railId":"E1"`)
			text := w.receipt(p)
			rig.Contains(t, text, "Payment date 2027-01-06", "Transaction Id as recorded E1", "The provider has not confirmed it")
		})
	})
	t.Run("nor has it once the provider confirms it", func(t *testing.T) {
		t.Parallel()
		w, double := withStark(t)
		double.Set(starkdouble.Switches{SettleAfter: time.Hour})
		_, payments := w.send("pending=1", rig.Pix(1, today))
		p := payments[0]
		w.awaitPayment(p, "waiting to be asked about", waitsToBeAsked)
		double.Set(starkdouble.Switches{SettleAfter: time.Hour, ListLag: 10 * time.Minute}) // Or the look-up would refuse the finding.
		w.clock.Advance(6 * time.Minute)
		w.Act(http.StatusOK, pathOf(p)+"/resolve", `"paid":true`)
		double.Set(starkdouble.Switches{SettleAfter: time.Hour})
		w.clock.Advance(time.Hour)
		text := rig.Await(t, "the provider's word", func() (string, bool) {
			text := w.receipt(p)
			return text, !strings.Contains(text, "has not confirmed")
		})
		rig.Contains(t, text, "Transaction Provider's id")
	})
	t.Run("a provider pays from its own account", func(t *testing.T) {
		t.Parallel()
		w, _ := withStark(t)
		_, payments := w.send("settled=1", rig.TED(1, today))
		rig.Contains(t, w.receipt(payments[0]), "CNPJ 11.222.333/0001-81 Bank Stark Bank Transaction")
	})
}

func TestReceiptCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_LANG=pt-BR")
	// A batch's id may have the form of a payment's.
	id := "3f2b8a10-0000-8000-8000-000000000001"
	w.AwaitCounts(w.Submit(rig.JSONBatch(id, 1, 2)), "settled=2")
	pdf := w.expect(0, "receipt --lang en "+w.Payments(id)[1].PaymentID.String()+" -")
	rig.Contains(t, rig.PDFText(t, pdf), "SANDBOX: no money was moved", "PESSOA EXEMPLO 2")

	dir := t.TempDir()
	w.expect(2, "receipt none "+filepath.Join(dir, "none.zip"), "no such batch")
	w.expect(2, "receipt "+id+" "+dir, "not a regular file")
	w.expect(0, "receipt "+id+" "+filepath.Join(dir, "all.zip"))
	rig.Equal(t, "files", fmt.Sprint(rig.List(dir, "", "")), "[all.zip]")
	names, _ := rig.Unzip(t, string(rig.Read(t, dir, "all.zip")))
	rig.Equal(t, "names", fmt.Sprint(names), "[comprovante-PESSOA-EXEMPLO-1-000000001.sandbox.pdf comprovante-PESSOA-EXEMPLO-2-000000002.sandbox.pdf]")
	names, _ = rig.Unzip(t, w.expect(0, "receipt --range 2-9 "+id+" -"))
	rig.Equal(t, "in a range", fmt.Sprint(names), "[comprovante-PESSOA-EXEMPLO-2-000000002.sandbox.pdf]")
	rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodGet, "/remittances/"+id+"/receipts?range=3-4", nil).Body, "range")
}

func TestReceipts_AndExportsCarryTheEndToEndID(t *testing.T) {
	t.Parallel()
	const endToEnd = "E60701190202701051300abcDEF12345"
	w, bank := withBank(t)
	bank.Intercept(answering(http.StatusOK, `{"status": "settled", "railId": "r1", "endToEndId": "`+endToEnd+`"}`))
	id, payments := w.send("settled=1", rig.Pix(1, today))
	w.restart()
	rig.Equal(t, "in the API", w.payment(payments[0]).EndToEndID, endToEnd)
	text := w.receipt(payments[0])
	rig.Contains(t, text, "End-to-end id "+endToEnd)
	rig.Equal(t, "says to ask for it", strings.Contains(text, "ask the bank"), false)
	payer := rig.Header("341", 1).Payer
	rig.Contains(t, w.Get("/remittances/"+id+"/payments.csv"), payer.Account+",p1@example.com,,"+endToEnd)
}

func TestReceipts_AndExportsCarryTheBanksProof(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	w.saveAccount(http.StatusCreated, "main", accountPayer, "033", `channel="folder"`)
	w.AwaitCounts(w.postBatch("", pixBatch("a", "", "")).BatchID, "settled=1")
	p := w.payment(w.Payments("a")[0])
	proof := p.BankOrder.Authentication
	rig.Equal(t, "the pretend bank gave an authentication", proof != "", true)
	rig.Contains(t, w.receipt(p), "Bank authentication "+proof, "Payer Name ACME LTDA", "13000123-4", "copied from the bank's retorno")
	rig.Contains(t, w.Get("/remittances/a/payments.csv"), "main,033 / 4321 / 13000123-4,a@example.com,"+proof, p.BankOrder.SeuNumero)
}
