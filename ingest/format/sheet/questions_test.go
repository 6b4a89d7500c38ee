package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
)

func answering(answers format.Answers) ingest.Policy {
	return ingest.Policy{Given: format.Given{Date: day, Answers: answers}}
}

// besides returns a CSV with the given columns, and a key in each row.
func besides(headings string, rows ...string) string {
	content := "Chave PIX;" + headings + "\n"
	for i, row := range rows {
		content += fmt.Sprintf("p%d@example.com;%s\n", i, row)
	}
	return content
}

func TestUnreadColumns_AreAskedAboutOnlyIfTheyChangeARow(t *testing.T) {
	const paid, marked, amount = "1000", "rejected HI C1", "rejected AR C1"
	for _, c := range []struct{ headings, row, want string }{
		{"Valor;Status", "10;Pendente", paid},
		{"Valor;Situação", "10;Em aberto", paid},
		{"Valor;Situação", "10;não pago", paid},
		{"Valor;Status", "10;-", paid},
		{"Valor;Status", "10;PAGO", marked},
		{"Valor;Status do saque", "10;em análise", marked},
		{"Valor;Status", "10;✓", marked},
		{"Valor;Estado", "10;SP", paid},
		{"Valor;Estado", "10;cancelado", marked},
		{"Valor;Pago?", "10;Não", paid},
		{"Valor;Pago?", "10;x", marked},
		{"Valor;Pago em", "10;02/01/2027", marked},
		{"Valor;Valor pago", "10;R$ 0,00", paid},
		{"Valor;Pagar?", "10;Sim", paid},
		{"Valor;Pagar?", "10;Não", marked},
		{"Valor;Aprovado", "10;", paid},
		{"Valor;Observação", "10;Pagamento de janeiro", paid},
		{"Valor;Observação", "10;já pago em 02/01", marked},
		{"Valor;Observação", "10;NÃO PAGAR, aguardar a nota", marked},
		{"Valor;Observação", "10;Pago em 02/01 via PIX", marked},
		{"Valor;Observação", "10;cancelado pelo cliente", marked},
		{"Valor;Observação", "10;não deve ser pago", marked},
		{"Valor;Observação", "10;PIX enviado", marked},
		{"Valor;Observação", "10;a ser pago dia 5", paid},
		{"Valor;Observação", "10;Pagode de sábado", paid},
		{"Valor;Pagamento", "10;Realizado", marked},
		{"Valor;Pagamento", "10;Mensal", paid},
		{"Valor;Serviço", "10;Realizado", paid},
		{"Valor;Já recebeu?", "10;sim", marked},
		{"Valor;Transferido", "10;não", paid},
		{"Valor;Vlr. Líq. a pagar", "10;8", amount},
		{"Valor;Líquido", "10;8 reais", amount},
		{"Valor;Líquido", `10;"=""8,00"""`, amount},
		{"Valor;Líquido", `10;"=""10,00"""`, paid},
		{"Valor;Desconto", `10;"=""2,00"""`, amount},
		{"Valor;Desconto", "10;2 reais", amount},
		{"Valor;Motivo", "10;cancelado", paid},
		{"Valor;;Nome", "10;pago;Ana", "rejected HI C2"},
		{"Valor;Moeda", "10;BRL", paid},
		{"Valor;Moeda", "10;R$", paid},
		{"Valor;Currency", "10;USD", marked},
		{"Valor;Tipo de movimento", "10;Pagamento", paid},
		{"Valor;Tipo de movimento", "10;Exclusão", marked},
		{"Valor;Líquido", "10;R$ 10,00", paid},
		{"Valor;Líquido", "10;7,00", amount},
		{"Valor;Líquido a receber", "10;0,00", amount},
		{"Valor;Valor líquido", "10;7", amount},
		{"Valor;Total", "10;12", amount},
		{"Valor;Desconto", "10;0,00", paid},
		{"Valor;Desconto", "10;(3,00)", amount},
		{"Valor;Desconto (%)", "10;5%", amount},
		{"Valor;Juros", "10;R$ 1,00", amount},
		{"Valor;Data do desconto", "10;20270105", paid},
		{"Valor;Desconto;Líquido", "10;3;10", paid},
		{"Valor;Desconto;Salário bruto", "10;3;13", paid},
		{"Valor;Desconto;Salário bruto", "10;3;10", amount},
		{"Valor líquido;INSS;Total", "10;3;13", paid},
	} {
		rig.Equal(t, c.headings+" with "+c.row, reading(t, besides(c.headings, c.row), dated, cents), c.want)
	}
}

func TestAnswers_DecideWhatIsPaid(t *testing.T) {
	statuses := besides("Valor;Status", "1;pendente", "2;pago", "3;Pago", "4;cancelado", "5;")
	net := besides("Valor;Desconto;Líquido", "10;3;7", "20;;20")
	leave := func(marks ...string) format.Answers { return format.Answers{LeaveOut: marks} }
	for what, c := range map[string]struct {
		content string
		answers format.Answers
		want    string
	}{
		"one mark of two":       {statuses, leave("Status=pago"), "rejected HI C1"},
		"both marks":            {statuses, leave("status=PAGO", "Status=cancelado"), "100, 500"},
		"all in doubt":          {statuses, leave("Status"), "100, 500"},
		"no matter":             {statuses, format.Answers{Ignore: []string{"Status"}}, "100, 200, 300, 400, 500"},
		"one mark and the rest": {statuses, format.Answers{LeaveOut: []string{"Status=pago"}, Ignore: []string{"Status"}}, "100, 400, 500"},
		"a mistyped mark":       {statuses, format.Answers{LeaveOut: []string{"Status=pgao"}, Ignore: []string{"Status"}}, "rejected HI C1"},
		"a mistyped column":     {besides("Valor;Setor", "1;a"), leave("Sector=a"), "rejected HI"},
		"a mistyped remark":     {besides("Valor;Obs", "1;segurar", "2;"), leave("Obs=segura"), "rejected HI C1"},
		"no row is paid yet":    {besides("Valor;Status", "1;pendente"), leave("Status=pago"), "100"},
		"two marks in a row":    {besides("Valor;Status;Obs", "1;pago;pago", "2;;"), leave("Status=pago", "Obs=pago"), "200"},
		"every row":             {besides("Valor;Status", "1;pago"), leave("Status"), "rejected HI"},
		"a row with no amount":  {besides("Valor;Status", ";cancelado", "2;"), leave("Status"), "200"},
		"a blank consent":       {besides("Valor;Pagar", "1;", "2;x"), leave("Pagar="), "200"},
		"no heading":            {besides("Valor;;Nome", "1;pago;Ana", "2;;Rui"), leave("C=pago"), "200"},
		"a Total of all":        {statuses + "Total;15", leave("Status"), "100, 500"},
		"a Total of the rest":   {statuses + "Total;6", leave("Status"), "100, 500"},
		"a Total of neither":    {statuses + "Total;7", leave("Status"), "rejected TA B7"},
		"no answer":             {net, format.Answers{}, "rejected AR D1"},
		"the net is no matter":  {net, format.Answers{Ignore: []string{"Líquido"}}, "rejected AR C1"},
		"a net that is a dash":  {besides("Valor;Líquido", "1;1", "2;-"), format.Answers{}, "rejected AR C1"},
		"the net":               {net, format.Answers{Pay: "liquido"}, "700, 2000"},
		"the gross":             {net, format.Answers{Pay: "Valor"}, "1000, 2000"},
		"the keys":              {net, format.Answers{Pay: "Chave PIX"}, "rejected HI row 1"},
		"a remessa":             {string(rig.Remessa(t, 1, rig.Pix(1, day))), leave("Status"), "rejected HI"},
	} {
		policy := answering(c.answers)
		if what == "a remessa" {
			policy.Given.Date = ""
		}
		rig.Equal(t, what, reading(t, c.content, policy, cents), c.want)
	}
}

func TestQuestionsAndAnswers_NameTheirRows(t *testing.T) {
	content := besides("Valor;Status", "1;pendente", "2;pago", "3;pago", "4;", "5;cancelado")
	question := inspect(t, content, dated).Problems[0].Placed()
	rig.Contains(t, question.String(), "cell C1 (Status)", `3-4, 6, marked "pago", "cancelado"`, `--leave-out "Status"`)
	rig.Contains(t, locale.Portuguese.Say(question), `3-4, 6, marcadas com "pago", "cancelado"`)

	answered := inspect(t, content, answering(format.Answers{LeaveOut: []string{"Status=pago", "Status"}}))
	rig.Contains(t, answered.Text(""), `marked "pago" are left out, as was answered: 3-4 (2 in all)`, "as was answered: 6 (1 in all)")

	deleted := strings.NewReplacer("p1@example.com;2;pago\n", "", "p2@example.com;3;pago\n", "", "p4@example.com;5;cancelado\n", "").Replace(content)
	rig.Equal(t, "the batch id, had the rows been deleted", inspect(t, deleted, dated).BatchID, answered.BatchID)
}

func TestAnswers_DoNotLeaveOutHalfOfAMergedMark(t *testing.T) {
	b := newBook(t)
	b.set("E1", "Status", "")
	b.set("E2", "pago", "")
	rig.Must(t, b.MergeCell(tab, "E2", "E3"))
	rig.Equal(t, "the reading", reading(t, b.saved(), answering(format.Answers{LeaveOut: []string{"Status"}}), cents), "rejected HI E2")
}
