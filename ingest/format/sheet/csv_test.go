package sheet_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/testing/rig"
)

func sample(t *testing.T) string { return string(rig.Read(t, rig.Root(), "samples", "folha.csv")) }

// Rails remember these ids. If they change, a sheet that is sent again is paid again.
func TestIDsComeFromTheRowsAsRead(t *testing.T) {
	plain, policy := sample(t), ingest.Policy{Given: format.Given{Date: day, Payer: rig.Payer}}
	idOf := func(content string, policy ingest.Policy) string {
		report := inspect(t, content, policy)
		rig.Equal(t, "accepted", report.Accepted, true)
		return report.BatchID + " " + report.Batch(day).Key.PaymentID(1).String()
	}
	const want = "sheet-c3f6ba248d4f223be0ea ca945c84-d8ca-8279-a4ec-baa73a5d94ca"
	windows, _ := charmap.Windows1252.NewEncoder().String(plain)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, ";", "\t"))
	for name, content := range map[string]string{
		"plain":           plain,
		"Windows":         strings.ReplaceAll(windows, "\n", "\r\n") + "\x1a",
		"Unicode text":    utf16,
		"old Mac":         strings.ReplaceAll(plain, "\n", "\r"),
		"decomposed":      "\ufeff" + norm.NFD.String(plain),
		"under a title":   "sep=;\nFolha de janeiro, 2027\n\n;;;\n" + plain,
		"with commas":     `"` + strings.TrimSuffix(strings.NewReplacer(";", `","`, "\n", "\"\n\"").Replace(plain), `"`),
		"with no Total":   strings.Split(plain, "Total")[0],
		"with a footer":   plain + "Conferido por Rui\n",
		"with zeros lost": strings.NewReplacer("012.345.678-90", "1234567890", "033;0123", "33;123", "4.200,00", "R$ 4200").Replace(plain),
	} {
		rig.Equal(t, name, idOf(content, policy), want)
	}
	rig.Equal(t, "with the only payer", idOf(plain, ingest.Policy{Given: dated.Given, Payers: []string{rig.Payer}}), want)

	rig.Equal(t, "a date given and a date in a column", idOf("Chave;Valor\na@example.com;1", dated),
		idOf("Data;Chave;Valor\n05/01/2027;a@example.com;1", ingest.Policy{}))
	for what, given := range map[string]format.Given{"date": {Date: "2027-02-05", Payer: rig.Payer}, "payer": {Date: day, Payer: otherFirm}} {
		rig.Equal(t, "the batch id with another "+what, idOf(plain, ingest.Policy{Given: given})[:26] == want[:26], false)
	}
	const key = "Chave;Valor;Tipo de chave\n11987654374;1;"
	rig.Equal(t, "a row mended by its key's type is a replay", idOf(key, dated) == idOf(key+"CPF", dated), false)
}

func TestProvidersTemplates(t *testing.T) {
	boleto := cnab.Barcode(barcode).WithCheckDigit()
	for content, want := range map[string]string{
		"Transfeera\nNome ou Razão Social;CPF ou CNPJ;Email (opcional);Banco;Agência;Conta;Dígito da conta;Tipo de Conta (Corrente ou Poupança);" +
			"Valor;ID integração (opcional);Data de agendamento (opcional);Descrição Pix (opcional)\n" +
			"Ana;52998224725;ana@example.com;33;1;45678;9;Corrente;10;A1;25/01/2027;salário": "ted 033 0001 45678-9 checking",
		"Transfeera\nTipo de chave;Chave PIX;CPF ou CNPJ (opcional);Valor;Email (opcional);ID integração (opcional);Descrição Pix (opcional);" +
			"Data de agendamento (opcional)\nCHAVE_ALEATORIA;123e4567-e89b-12d3-a456-426614174000;;10;b@example.com;A1;;25/01/2027": "pix 123e4567-e89b-12d3-a456-426614174000",
		"Stark\nSaldo;R$ 10,00\n\nNome;CPF/CNPJ;Valor;Código do Banco / ISPB;Agência;Conta;Data de Agendamento;Tipo de conta (opcional);Tags;Descrição;" +
			"Mensagem para o recebedor\nAna;52998224725;10;18236120;1;45678-9;25/01/2027;salary;a;b;c": "pix 18236120 0001 45678-9 salary",
		"Linha Digitável ou Código de Barras;CPF/CPNJ do Beneficiário;Data de Agendamento;Descrição;Tags\n" +
			boleto.TypedLine() + ";11222333000181;25/01/2027;;": "boleto " + string(boleto),
		"Nome;CPF;Conta Corrente - Receb;Valor;Data do Débito;Data do Pagamento\nAna;52998224725;456789;10;24/01/2027;25/01/2027": "rejected HI C1",
	} {
		rig.Equal(t, content, reading(t, content, ingest.Policy{}, destination), want)
	}

	const inter = "Nome;CPF;Conta Corrente - Receb;Valor;Data do Débito;Data do Pagamento;Banco;Agência\nAna;52998224725;45678-9;10;24/01/2027;25/01/2027;77;1"
	rig.Equal(t, "Inter's, with a bank", reading(t, inter, ingest.Policy{}, date), "2027-01-25")
	rig.Equal(t, "its note", inspect(t, inter, ingest.Policy{}).Notes[0].String(), "cell E1 (Data do Débito): this column is not read")

	const slips = "Código de barras;CPF\n"
	rig.Equal(t, "a boleto's own amount", reading(t, slips+string(boleto), dated, cents), "15000")
	open := cnab.Barcode(barcode[:9] + "0000000000" + barcode[19:]).WithCheckDigit()
	rig.Equal(t, "a boleto with no amount", reading(t, slips+string(open), dated, cents), "rejected AR A2")
}

func TestWhichRowsCount(t *testing.T) {
	const head, ana, rui = "Nome;Valor;Chave\n", "Ana;1,00;a@example.com\n", "Rui;2,00;r@example.com\n"
	for content, want := range map[string]string{
		head + ana + "\n;;\n" + rui + "TOTAL:;R$ 3,00": "100, 200",
		"Chave;Valor\na@example.com;1\nTotal geral;1":  "100",
		head + ana + "Total;1,00;t@example.com":        "100, 100",
		head + ana + rui + "Total;3,01":                "rejected TA B4",
		head + ana + rui + "Total;":                    "rejected AR B4",
		head + ana + rui + ";3,00":                     "rejected TA B4",
		head + ana + "Subtotal RH;1,00\n" + rui:        "rejected TA B3",
		head + ana + "Total;1,00\n" + rui:              "rejected TA row 4",
		head + ana + "Rui\n":                           "rejected AR B3",
		head + ana + head + rui:                        "rejected AR B3",
		ana + head + rui:                               "rejected HI row 1",
		head:                                           "rejected HI",
		ana + rui:                                      "rejected HI",
		"Nome;Salário;Chave\n" + ana:                   "rejected HI row 1",
		"Nome;Valor %;Chave\n" + ana:                   "rejected HI row 1",
		"Nome;Valor;Chave;Chave PIX\n" + ana:           "rejected HI D1",
		"Valor;Banco;Agência;Dígito;Conta\n1;1;1;1;1":  "rejected HI D1",
		"Chave,Valor\na@example.com,4200,50":           "rejected HI row 2",
		"Chave,Valor,Obs\na@example.com,4200,50,":      "rejected HI row 2",
		"Nome;CPF;Valor;Chave;Obs\nAna;Lima;52998224725;1,00;a@example.com;": "rejected HI row 2",
		head + `"` + ana + rui:                              "rejected HI row 2",
		head + `"` + ana + `Rui";2,00;r@example.com`:        "rejected HI row 2",
		head + "\"Ana\nLima\";1;a@example.com\nRui;x;r@e.c": "rejected AR B3",
		head + `"` + strings.Repeat(ana, 5000):              "rejected HI row 2",
	} {
		rig.Equal(t, content[:min(len(content), 200)], reading(t, content, dated, cents), want)
	}
}

func TestNoPartOfACSVIsTakenFromTheInbox(t *testing.T) {
	whole, policy := sample(t), ingest.Policy{Given: dated.Given, NeedsTotal: true}
	headings, end := strings.Index(whole, "\n"), strings.Index(whole, "11.138,25")+len("11.138,25")
	for size := range len(whole) + 1 {
		report := inspect(t, whole[:size], policy)
		if report.Accepted != (size >= end) || size >= headings && report.Truncated() != (size < end) {
			t.Errorf("accepted is %t and truncated %t for %q", report.Accepted, report.Truncated(), whole[:size])
		}
	}
}

func TestWhatAnUploadGives(t *testing.T) {
	const plain, named = "Chave;Valor\na@example.com;1", "Chave;Valor;Data;Pagador\na@example.com;1;25/01/2027;11.222.333/0001-81\n"
	both, remessa := []string{rig.Payer, otherFirm}, string(rig.Remessa(t, 1, rig.TED(1, day)))
	rig.Equal(t, "missing", inspect(t, plain, ingest.Policy{Payers: both}).Missing, format.Missing{Date: true, Payer: true})
	rig.Equal(t, "a column's payer", itemsOf(t, named, inspect(t, named, ingest.Policy{Payers: both}))[0].Payer.TaxID, rig.Payer)
	const json = `{"batchId": "b", "payments": [{"method": "pix", "amountCents": 1, "payee": {"pixKey": "a@example.com"}}]}`
	rig.Equal(t, "a JSON batch's payer", inspect(t, json, ingest.Policy{Payers: both, Given: format.Given{Payer: otherFirm}}).Payer, otherFirm)

	for _, c := range []struct {
		content string
		given   format.Given
		want    string
	}{
		{named + "b@example.com;1", dated.Given, "2027-01-25, " + day},
		{named + "b@example.com;1", format.Given{}, "rejected AP C3"},
		{named, format.Given{Date: "2027-01-25", Payer: rig.Payer}, "2027-01-25"},
		{named, dated.Given, "rejected AP C2"},
		{named, format.Given{Payer: otherFirm}, "rejected AE"},
		{named + "b@example.com;1;25/01/2027;" + otherFirm, format.Given{}, "rejected AE D3"},
		{strings.Replace(named, "11.222.333/0001-81", "52998224725", 1), format.Given{}, "rejected AE D2"},
		{plain, format.Given{Date: day, Payer: "52998224725"}, "rejected AE"},
		{remessa, format.Given{Payer: rig.Payer}, day},
		{remessa, format.Given{Payer: otherFirm}, "rejected AE"},
		{remessa, dated.Given, "rejected AP"},
		{json, format.Given{Date: day, Payer: rig.Payer}, "rejected AP"},
	} {
		rig.Equal(t, c.content[:25]+string(c.given.Date)+c.given.Payer, reading(t, c.content, ingest.Policy{Payers: both, Given: c.given}, date), c.want)
	}
}
