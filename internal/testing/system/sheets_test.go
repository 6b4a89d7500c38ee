package system

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
)

func (w *world) upload(query, content string) upload.Receipt {
	w.t.Helper()
	return rig.Decode[upload.Receipt](w.t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances?"+query, []byte(content)).Body)
}

// unpaid downloads a batch's unpaid payments. It lists the references of its rows, and its remarks.
func (w *world) unpaid(id string) (content, rows string) {
	w.t.Helper()
	content = w.Get("/remittances/" + id + "/unpaid.xlsx?lang=en")
	file, err := excelize.OpenReader(strings.NewReader(content))
	rig.Must(w.t, err)
	all, err := file.GetRows(file.GetSheetName(0))
	rig.Must(w.t, err)
	var list []string
	for _, row := range all[1:] {
		if reference := slices.Index(all[0], "Reference"); len(row) > reference {
			list = append(list, row[reference])
		} else {
			remark, _, _ := strings.Cut(row[0], " (")
			list = append(list, remark)
		}
	}
	return content, strings.Join(list, ", ")
}

func TestSheets_AreDatedAndPaidOnce(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, "REMESSA_PAYERS="+rig.Payer+","+rig.CNPJ(1))
	sample := string(rig.Read(t, rig.Root(), "samples", "folha.csv"))
	rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", []byte(strings.Replace(sample, "4.200,00", "4,200", 1))).Body,
		`"cell":"C2"`, "every row needs a date", "several payers")

	first := w.upload("payer="+rig.Payer+"&date="+string(today), sample)
	w.AwaitCounts(first.BatchID, "settled=4")
	rig.Equal(t, "the payer", w.Payments(first.BatchID)[0].Payer, rig.Payer)
	rig.Contains(t, w.AwaitStatus("/remittances/"+first.BatchID+"/report", http.StatusOK), `"csv"`)
	original := w.Do(http.StatusOK, http.MethodGet, "/remittances/"+first.BatchID+"/original", nil)
	rig.Contains(t, original.Header.Get("Content-Disposition"), first.BatchID+".csv")

	again := w.upload("payer="+rig.Payer+"&date="+string(today), "Janeiro\r\n"+strings.ReplaceAll(sample, ";", "\t"))
	rig.Equal(t, "saved again, it is a replay", again.Replayed, true)
	next := w.upload("payer="+rig.Payer+"&date=2027-02-05", sample)
	w.AwaitCounts(next.BatchID, "scheduled=4")
	rig.Equal(t, "the date that the stager read", w.Payments(next.BatchID)[3].Payment.Date, "2027-02-05")
	bank.RequirePaidOnce(t, 4)
}

func TestSheets_TheInboxTakesNoHalfFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	const rows = "Chave;Valor;Data\na@example.com;10,00;05/01/2027\nb@example.com;20,00;05/01/2027\n"
	file, err := excelize.OpenReader(strings.NewReader(w.Get("/template.xlsx")))
	rig.Must(t, err)
	rig.Must(t, file.SetSheetRow(file.GetSheetName(0), "A2", &[]any{"Ana", "", 30, string(today), "", "c@example.com"}))
	workbook, err := file.WriteToBuffer()
	rig.Must(t, err)

	w.Drop("~$a.xlsx", []byte("\x03Ana"))
	w.Drop(".~lock.a.xlsx#", []byte(",ana,pc,05.01.2027 10:00,file:///;"))
	w.Drop("a.csv", []byte(rows))
	w.Drop("a.xlsx", workbook.Bytes()[:workbook.Len()/2])
	w.passInbox()
	rig.Equal(t, "batches", len(w.Batches()), 0)
	rig.Must(t, os.WriteFile(filepath.Join(w.Inbox, "a.csv"), []byte(rows+"Total;30,00\n"), 0o600))
	rig.Must(t, os.WriteFile(filepath.Join(w.Inbox, "a.xlsx"), workbook.Bytes(), 0o600))
	w.AwaitCounts(w.AwaitFile("a.csv"), "settled=2")
	w.AwaitCounts(w.AwaitFile("a.xlsx"), "settled=1")

	w.timing.Short = 50 * time.Millisecond
	w.restart()
	w.Drop("b.csv", []byte(rows))
	rig.Contains(t, w.AwaitAnswer("b.", ".rejected.txt", 1), "must end in a Total row")
	rig.Equal(t, "rejections", len(w.Answers("", ".rejected.txt")), 2)
}

func TestUnpaid_IsSentAgainAndPaysNobodyTwice(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	unnamed := rig.TED(4, tomorrow)
	unnamed.Reference = ""
	id, payments := w.send("settled=1 scheduled=3 refused=1",
		rig.Pix(1, today), rig.Pix(2, "2027-01-04"), rig.Pix(3, tomorrow), unnamed, rig.DARF(5, tomorrow))
	for _, p := range payments[3:] {
		w.Act(http.StatusOK, pathOf(p)+"/cancel")
	}
	content, rows := w.unpaid(id)
	rig.Equal(t, "rows", rows, "R2, , R5")

	w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", []byte(content))
	mended := w.upload("date="+string(today), content)
	w.AwaitCounts(mended.BatchID, "settled=1 scheduled=2")
	_, rows = w.unpaid(id)
	rig.Equal(t, "rows once they are sent again", rows, "Left out: number 4, Left out: number 5")
	w.AwaitCounts(w.upload("date=2027-01-20", content).BatchID, "held=2 refused=1") // The DARF keeps its date, and so is a copy.
	bank.RequirePaidOnce(t, 2)
}

func TestUnpaid_LeavesOutWhatAnotherVersionPays(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_HOLD_REPEATS=reference")
	rowsOf := func(id string) string {
		_, rows := w.unpaid(id)
		return rows
	}
	raised := func(n int) cnab.Order {
		o := rig.Pix(n, tomorrow)
		o.AmountCents += 500
		return o
	}
	first, _ := w.send("settled=1 scheduled=3", rig.Pix(1, today), rig.Pix(2, tomorrow), rig.Pix(3, tomorrow), rig.Pix(4, tomorrow))
	second, payments := w.send("held=2 refused=3", rig.Pix(1, "2027-01-04"), rig.Pix(2, tomorrow), raised(3), raised(4), rig.Pix(5, "2027-01-04"))
	w.Act(http.StatusOK, pathOf(payments[2])+"/replace")
	w.Act(http.StatusOK, pathOf(payments[3])+"/cancel")
	rig.Equal(t, "a payment that was replaced", rowsOf(first), "")
	rig.Equal(t, "a past date for one that is paid, a copy, a cancelled repeat, and one that is owed", rowsOf(second), "R5")

	const head = "Chave;Valor\n"
	cancelled := w.upload("date="+string(tomorrow), head+"a@example.com;10\nb@example.com;20\n").BatchID
	w.AwaitCounts(cancelled, "scheduled=2")
	w.Act(http.StatusOK, "/remittances/"+cancelled+"/cancel")
	w.AwaitCounts(w.upload("date="+string(tomorrow), head+"a@example.com;11\n").BatchID, "scheduled=1")
	rig.Equal(t, "one with another amount is only a guess", rowsOf(cancelled), ", ")
}

// withCell returns a workbook with one cell of its first payment changed.
func withCell(t *testing.T, content, heading, value string) string {
	t.Helper()
	file, err := excelize.OpenReader(strings.NewReader(content))
	rig.Must(t, err)
	all, err := file.GetRows(file.GetSheetName(0))
	rig.Must(t, err)
	name, err := excelize.CoordinatesToCellName(slices.Index(all[0], heading)+1, 2)
	rig.Must(t, err)
	rig.Must(t, file.SetCellStr(file.GetSheetName(0), name, value))
	changed, err := file.WriteToBuffer()
	rig.Must(t, err)
	return changed.String()
}

func TestUnpaid_ARowStaysTiedToItsPaymentHoweverItIsMended(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	id := w.upload("date="+string(today), "Nome;Valor;Chave\nMia;161,00;mia.example.com\nTeo;99,00;11933334444\n").BatchID
	w.AwaitCounts(id, "refused=2")
	content, _ := w.unpaid(id)
	w.AwaitCounts(w.upload("date="+string(today), withCell(t, content, "PIX key", "mia@example.com")).BatchID, "settled=1 refused=1")
	w.AwaitCounts(w.upload("date=2027-03-01", withCell(t, content, "PIX key", "+5511987654321")).BatchID, "held=1 refused=1")
	w.AwaitCounts(w.upload("date="+string(today), "Nome;Valor;Chave\nTéo;99,00;+5511933334444\n").BatchID, "settled=1")
	_, rows := w.unpaid(id)
	rig.Equal(t, "one resent, and one that only has a namesake", rows, "")

	closed := rig.ToClosedAccount(7, today)
	closed.Reference = ""
	id, refused := w.send("refused=1", closed)
	content, _ = w.unpaid(id)
	for heading, value := range map[string]string{"PIX key": "other@example.com", "Tax ID": rig.CPF(8), "Amount": "5,00"} {
		content = withCell(t, content, heading, value)
	}
	w.AwaitCounts(w.upload("date="+string(today), content).BatchID, "settled=1")
	rig.Contains(t, w.Act(http.StatusConflict, pathOf(refused[0])+"/retry"), "made it good")
	rig.Equal(t, "paid", fmt.Sprint(bank.Paid()), "map[:[16100 9900 500]]")
}

func TestUnpaid_ARowStaysTiedToItsPaymentUnderAnotherPayer(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, "REMESSA_PAYERS="+rig.Payer+","+rig.CNPJ(1))
	id, refused := w.send("refused=1", rig.ToClosedAccount(7, today))
	content, _ := w.unpaid(id)
	content = withCell(t, content, "PIX key", "other@example.com")
	w.AwaitCounts(w.upload("date="+string(today), withCell(t, content, "Payer", rig.CNPJ(1))).BatchID, "settled=1")
	rig.Contains(t, w.Act(http.StatusOK, pathOf(refused[0])+"/retry"), `"state":"held"`)
	w.AwaitCounts(w.upload("date="+string(today), content).BatchID, "held=1")
	bank.RequirePaidOnce(t, 1)
}

func TestUnpaid_UneditedPaysOnlyWhatHadNoFault(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	id := w.upload("date="+string(tomorrow), "Chave;Tipo de chave;Forma;Valor;Referência\n"+
		"a@example.com;;Dinheiro;1;A\n529.982.247-25;Telefone;;2;B\nc@example.com;;;3;C\n").BatchID
	w.AwaitCounts(id, "scheduled=1 refused=2")
	w.actOnBatch(id, "cancel")
	content, _ := w.unpaid(id)
	again := w.upload("date="+string(tomorrow), content).BatchID
	w.AwaitCounts(again, "scheduled=1 refused=2")
	rig.Contains(t, w.Payments(again)[0].Reason.String(), "this row was refused before")

	cancelled := w.upload("date="+string(tomorrow), "Chave;Valor;Referência\nd@example.com;4;D\n").BatchID
	w.AwaitCounts(cancelled, "scheduled=1")
	w.actOnBatch(cancelled, "cancel")
	content, _ = w.unpaid(cancelled)
	w.AwaitCounts(w.upload("", content).BatchID, "scheduled=1")
}

func TestSheets_GuessNoAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	const payee, row = "Nome;CPF;Valor;Banco;Agência;Conta;", "\nAna;52998224725;10;237;1234;56789;"
	id := w.upload("date="+string(today), payee+"DAC;Forma;Banco do pagador;Agência do pagador;Conta do pagador"+row+"0;Mesmo banco;341;1;2-3\n").BatchID
	w.AwaitCounts(id, "refused=1")
	rig.Equal(t, "a transfer to another bank", fmt.Sprint(w.Payments(id)[0].Code, " ", w.Payments(id)[0].Payment.Payee.Account), "AL 56789-0")
	rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances?date="+string(today), []byte(payee+"Díg. C/C"+row+"0\n")).Body, "may be a check digit")
}

func TestConsole_AsksASheetsDateAndPayer(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w := newWorld(t, newClock(), "REMESSA_PAYERS="+rig.Payer+","+rig.CNPJ(1))
		b := w.signInAs(l, rig.Token)
		b.upload(l, w.file([]byte("Chave;Valor\na@example.com;10\na@example.com;10\n")), l.Text("Which company pays?"))
		b.look("preview-asks")
		b.evaluate(`document.querySelector("[name=date]").value = "2027-01-06"`)
		b.choose(`[name=paidBy][value="` + rig.CNPJ(1) + `"]`)
		b.press(l.Text("Continue"), locale.Document(rig.CNPJ(1)), l.Text("Goes out %s", l.Date("2027-01-06")), ": 1. ")
		b.look("preview-sheet")
		b.press(l.Text("Submit, and pay %s", "R$ 20,00"), l.Text("Pause batch"))
		rig.Equal(t, "the payer", w.AwaitCounts(w.Batches()[0].BatchID, "scheduled=2").Payer, rig.CNPJ(1))
	})
}

func TestSheets_OnTheCommandLine(t *testing.T) {
	t.Parallel()
	w, sample := &world{t: t, Site: rig.NewSite(t)}, filepath.Join(rig.Root(), "samples", "folha.csv")
	template := filepath.Join(t.TempDir(), "new.xlsx")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"check", sample}, exitProblems, "every row needs a date"},
		{[]string{"check", "--date", string(rig.Today()), sample}, 0, "a spreadsheet; no problems"},
		{[]string{"check", "--date", "2099-01-05", sample}, exitProblems, "payment 1 held: its date is more than a year ahead"},
		{[]string{"check", "--date", "05/01/2099", sample}, 2, "date: expected"},
		{[]string{"split", "--date", "2099-01-05", "--payer", rig.Payer, sample}, 0, `"payer":{"taxId":"` + rig.Payer + `"},"payment":{"method":"pix","amountCents":420000,"date":"2099-01-05"`},
		{[]string{"template", template}, 0, ""},
		{[]string{"template", template}, 2, "exists"},
		{[]string{"check", template}, exitProblems, "no payments under its headings"},
	} {
		output, status := w.command(c.args...)
		rig.Contains(t, output, c.want)
		rig.Equal(t, fmt.Sprint(c.args), status, c.status)
	}
}
