package sheet_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format/sheet"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// everyKind is a remessa's items, one of each kind that a spreadsheet can express.
func everyKind(t *testing.T) []splitter.Item {
	formula, toCPF := rig.Pix(1, day), rig.Pix(2, day)
	formula.Payee.Name, formula.Reference, toCPF.Payee.PixKey = "=1+1", "0012", toCPF.Payee.TaxID
	content := string(rig.Remessa(t, 1, formula, toCPF, rig.TED(3, day), rig.PixByAccount(4, day), rig.Transfer(5, day),
		rig.PixQR(6, day), rig.Boleto(7, day), rig.Utility(8, day), rig.TaxBill(9, day)))
	return itemsOf(t, content, inspect(t, content, ingest.Policy{}))
}

func write(t *testing.T, l locale.Locale, items []splitter.Item) string {
	w, err := sheet.NewWriter(l)
	rig.Must(t, err)
	defer w.Close()
	rig.Must(t, w.AddRemark("=2+2"))
	for _, item := range items {
		rig.Must(t, w.AddPayment(&item.Details, "=3+3", false))
	}
	var out bytes.Buffer
	rig.Must(t, w.Finish(&out))
	return out.String()
}

func requireEveryKind(t *testing.T, content string) {
	t.Helper()
	report := inspect(t, content, ingest.Policy{})
	rig.Equal(t, report.Text("")+"problems and notes", len(report.Problems)+len(report.Notes), 0)
	got, want := itemsOf(t, content, report), everyKind(t)
	rig.Equal(t, "payments", len(got), len(want))
	for i := range want {
		read, _ := json.Marshal(got[i].Details)
		original, _ := json.Marshal(want[i].Details)
		rig.Equal(t, "a payment", string(read), string(original))
	}
}

func TestWhatIsWrittenReadsTheSame(t *testing.T) {
	for _, l := range locale.All {
		requireEveryKind(t, write(t, l, everyKind(t)))
	}
}

func TestWritingARefusedRowSettlesNoDoubt(t *testing.T) {
	const content = "Nome;CPF;Valor;Chave;Banco;Agência;Conta;Dígito\nAna;;1;11987654374\nAna;52998224725;1;a@example.com;1;1;45678-9\n" +
		"Ana;52998224725;1;;1;1;45678.0\nAna;52998224725;1;;1;1;45678-9;8\n"
	again := inspect(t, write(t, locale.Portuguese, itemsOf(t, content, inspect(t, content, dated))), ingest.Policy{})
	rig.Equal(t, "refused again", again.Refused, 4)
}

func TestTemplates(t *testing.T) {
	for _, l := range locale.All {
		var workbook, text bytes.Buffer
		rig.Must(t, errors.Join(sheet.WriteTemplate(&workbook, l), sheet.WriteCSVTemplate(&text, l)))
		for _, empty := range []string{workbook.String(), text.String()} {
			rig.Contains(t, inspect(t, empty, dated).Text(""), "no payments under its headings")
		}
		file, err := excelize.OpenReader(&workbook)
		rig.Must(t, err)
		name := file.GetSheetName(0)
		id, err := file.GetColStyle(name, "M")
		rig.Must(t, err)
		style, err := file.GetStyle(id)
		rig.Must(t, err)
		rig.Equal(t, "the barcodes' format", style.NumFmt, 49)

		const row = "Ana;52998224725;10;;A1;;;033;0001;45678;9;Corrente;;TED;" + rig.Payer
		rig.Must(t, file.SetSheetRow(name, "A2", new(strings.Split(row, ";"))))
		for _, filled := range []string{book{file, t}.saved(), text.String() + row} {
			rig.Equal(t, "filled in", reading(t, filled, dated, destination), "ted 033 0001 45678-9 checking")
		}
	}
}
