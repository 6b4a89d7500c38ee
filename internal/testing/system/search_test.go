package system

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

const (
	rightCPF    = "01234567890"
	mistypedCPF = "01234657890"
)

func found(c rig.Client, path, text string) []view.Payment {
	c.T.Helper()
	return rig.Decode[api.PaymentList](c.T, c.Get(path+"?q="+url.QueryEscape(text))).Payments
}

func filesAndStates(payments []view.Payment) string {
	var rows []string
	for _, p := range payments {
		rows = append(rows, fmt.Sprint(p.FileName, " ", p.Date, " ", p.State))
	}
	return strings.Join(rows, ", ")
}

// payTwoMonths pays Conceição once, and then sends a payroll that has her CPF wrong. It returns the second's id.
func (w *world) payTwoMonths(colleagues int) string {
	w.t.Helper()
	post := func(name string, file []byte, counts string) string {
		id := rig.Decode[view.Batch](w.t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances?name="+name, file).Body).BatchID
		w.AwaitCounts(id, counts)
		return id
	}
	salary := rig.Pix(900, today)
	salary.AmountCents, salary.Reference = 4200_00, "Sal-12"
	salary.Payee = cnab.Payee{Name: "MARIA DA CONCEICAO SANTOS ALBU", TaxID: rightCPF, PixKey: "+5511987654321"}
	post("dezembro.rem", rig.Remessa(w.t, 1, salary), "settled=1")
	salary.Date, salary.Reference = tomorrow, "Sal-01"
	file := rig.Remessa(w.t, 2, append(slices.Collect(rig.Many(1, colleagues, today, rig.Pix)), salary)...)
	return post("janeiro.rem", bytes.ReplaceAll(file, []byte(rightCPF), []byte(mistypedCPF)), fmt.Sprintf("settled=%d refused=1", colleagues))
}

func TestSearch_FindsWhatACallerKnows(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_TOKENS=erp:submit:"+rig.SecretOf("erp"))
	january := w.payTwoMonths(2)
	const refused, settled = "janeiro.rem 2027-01-06 refused", "dezembro.rem 2027-01-05 settled"
	for _, text := range []string{"conceição maria", "Maria da Conceição Santos Albuquerque", "R$ 4.200,00", "012.345.678-90", "1234567890", "(11) 98765-4321"} {
		rig.Equal(t, text, filesAndStates(found(w.Client, "/payments", text)), refused+", "+settled)
		rig.Equal(t, text+" in one batch", filesAndStates(found(w.Client, "/remittances/"+january+"/payments", text)), refused)
	}
	rig.Equal(t, "as mistyped", filesAndStates(found(w.Client, "/payments", mistypedCPF)), refused)
	rig.Equal(t, "by reference", filesAndStates(found(w.Client, "/payments", "SAL-12")), settled)
	rig.Equal(t, "by a name with a digit", found(w.Client, "/payments", "exemplo 2")[0].Reference, "R2")
	rig.Equal(t, "by another batch's payment's id", len(found(w.Client, "/remittances/"+january+"/payments", found(w.Client, "/payments", "SAL-12")[0].PaymentID.String())), 0)
	for _, text := range []string{" ", "%", "'", "\x00\xff", "99999999999999999999"} {
		rig.Equal(t, fmt.Sprintf("by %q", text), len(found(w.Client, "/payments", text)), 0)
	}
	w.Do(http.StatusUnprocessableEntity, http.MethodGet, "/remittances/"+january+"/payments?q=maria&state=settled", nil)

	sheet := w.Submit([]byte("Nome;CPF/CNPJ;Valor;Data;Chave PIX\nRui Sá;1234567980;87,50;05/01/2027;rui@example.com\n"))
	w.AwaitCounts(sheet, "refused=1")
	for _, text := range []string{"rui sa", "012.345.679-80", rightCPF} {
		rig.Equal(t, "in a sheet, by "+text, len(found(w.Client, "/remittances/"+sheet+"/payments", text)), 1)
	}

	output, _ := w.command("payments", january, "--search", "conceicao")
	rig.Contains(t, output, "janeiro.rem", "2027-01-06", "R$ 4.200,00", "refused", mistypedCPF)
	rig.Equal(t, "the other batch is listed", strings.Contains(output, "dezembro"), false)

	erp := w.Client
	erp.Token = rig.SecretOf("erp")
	erp.AwaitCounts(erp.Submit(bytes.ReplaceAll(rig.JSONBatch("own", 50, 1), []byte(rig.CPF(50)), []byte("529.982.347-25"))), "refused=1")
	rig.Equal(t, "a submitter's own, by the right CPF", len(found(erp, "/remittances/own/payments", "52998224725")), 1)
	rig.Contains(t, erp.Get("/console/search?q=exemplo&batch=own"), "PESSOA EXEMPLO 50")
	erp.Do(http.StatusNotFound, http.MethodGet, "/remittances/"+january+"/payments?q=maria", nil)
	erp.Do(http.StatusNotFound, http.MethodGet, "/console/search?q=maria&batch="+january, nil)
	erp.Do(http.StatusForbidden, http.MethodGet, "/console/search?q=maria&batch=", nil)
}

func TestSearch_InTheConsole(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w := newWorld(t, newClock())
		january := w.payTwoMonths(52)
		b := w.signInAs(l, rig.Token)
		b.enter("q", "012.345.678-90", "janeiro.rem", "dezembro.rem", l.Date("2027-01-06"), "R$ 4.200,00", l.Term("refused"), mistypedCPF)
		b.look("search-" + string(l))
		b.open("/console/search?q=%3Cb%3Eninguem", l.Text("No payment matches “%s”.", "<b>ninguem"))

		follow := func(rel string, then ...string) {
			b.open(b.evaluate(`location.pathname + document.querySelector("[rel=`+rel+`]").search`), then...)
		}
		b.open("/console/search?q=exemplo&batch="+january, l.Text("Search within %s", "janeiro.rem"), "EXEMPLO 52")
		b.look("search-within-" + string(l))
		follow("next", l.Text("Search this batch"))
		rig.Equal(t, "rows on the last page", b.evaluate(`document.querySelectorAll("tbody tr").length`), "2")
		follow("prev", "EXEMPLO 52")
		rig.Equal(t, "back on the first", b.evaluate(`[document.querySelectorAll("tbody tr").length, document.querySelector("[rel=prev]")]`), "50,")
	})
}

func TestSearch_AMigratedJournal(t *testing.T) {
	t.Parallel()
	onFormat1(t, func(t *testing.T, old *rig.Format1) {
		w := migrated(t, old)
		for _, batch := range old.Batches {
			p := batch.Payments[0]
			texts := []string{p.BankReference, p.RailID}
			if p.Payment != nil {
				texts = append(texts, strings.ToLower(p.Payment.Payee.Name), p.Payment.Payee.TaxID, p.Payment.Payee.PixKey, p.Reference, money.Reais(p.AmountCents))
			}
			for _, text := range slices.DeleteFunc(texts, func(text string) bool { return text == "" }) {
				has := slices.ContainsFunc(found(w.Client, "/remittances/"+p.BatchID+"/payments", text), func(q view.Payment) bool { return q.PaymentID == p.PaymentID })
				rig.Equal(t, p.BatchID+" by "+text, has, true)
			}
		}
	})
}
