package system

import (
	"net/http"
	"testing"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/message"
)

// doubtfulSheet has two questions. Once they are answered, it pays R$ 7,00 and R$ 25,00.
const doubtfulSheet = `Nome;Chave PIX;Valor;Líquido;Status
Ana;ana@example.com;10,00;7,00;pendente
Rui;rui@example.com;20,00;15,00;pago
Eva;eva@example.com;30,00;25,00;
`

func TestSheets_AnswersComeWithTheUpload(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	dated := "date=" + string(today)
	rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances?"+dated, []byte(doubtfulSheet)).Body,
		`"cell":"D1"`, "payColumn", `"cell":"E1"`, "leaveOut")

	id := w.upload(dated+"&payColumn=L%C3%ADquido&leaveOut=Status%3Dpago", doubtfulSheet).BatchID
	w.AwaitCounts(id, "settled=2")
	payments := w.Payments(id)
	rig.Equal(t, "the amounts", [2]int64{payments[0].AmountCents, payments[1].AmountCents}, [2]int64{700, 2500})
	rig.Contains(t, w.Get("/remittances/"+id), "this column is the one that is paid", "are left out, as was answered: 3 (1 in all)")

	output, status := w.command("submit", "--date", string(today), "--pay-column", "Líquido", "--leave-out", "Status=pago", w.file([]byte(doubtfulSheet)))
	rig.Equal(t, "the exit status", status, 0)
	rig.Contains(t, output, "Batch "+id+" is not new", "are left out")
}

func TestConsole_AsksAboutColumns(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, _ := withBank(t)
		b := w.signInAs(l, rig.Token)
		leaveOut := l.Text("Leave out the rows marked %q", "pago")
		b.upload(l, w.file([]byte(doubtfulSheet)), leaveOut)
		b.look("preview-questions")
		b.press(leaveOut, l.Text("Row numbers: %v", "2, 4"))
		b.press(l.Text("Pay the column %q", "Líquido"), l.Text("On which day are the rows with no date to be paid?"))
		b.fill("date", string(today))
		pay := l.Text("Submit, and pay %s", "R$ 32,00")
		leftOut := l.Say(message.New("the rows marked %q are left out, as was answered: %s (%d in all)", "pago", "3", 1))
		b.press(l.Text("Continue"), pay, leftOut)
		b.press(pay, l.Text("Note: %s", ""), leftOut, "R$ 7,00", "R$ 25,00")
	})
}
