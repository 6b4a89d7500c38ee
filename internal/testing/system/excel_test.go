package system

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// openInCalc has LibreOffice open a CSV as one set to Brazil does. Each row maps its headings
// to the type and value that a cell was given, such as "float 4200.05".
func openInCalc(t *testing.T, csv string) (rows []map[string]string) {
	t.Helper()
	rig.Slow(t)
	if _, err := exec.LookPath("soffice"); err != nil {
		rig.Missing(t, "LibreOffice is not installed")
	}
	dir := t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(dir, "export.csv"), []byte(csv), 0o600))
	// Semicolons, UTF-8 and pt-BR; quoted fields are not kept as text, dates are detected, and formulas run.
	command := exec.CommandContext(t.Context(), "soffice", "-env:UserInstallation=file://"+dir+"/profile", "--headless",
		"--infilter=CSV:59,34,76,1,,1046,false,true,false,false,false,0,true", "--convert-to", "fods", "export.csv")
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	var document struct {
		Rows []struct {
			Cells []struct {
				Repeats int    `xml:"number-columns-repeated,attr"`
				Type    string `xml:"value-type,attr"`
				Number  string `xml:"value,attr"`
				Date    string `xml:"date-value,attr"`
				Text    string `xml:"p"`
			} `xml:"table-cell"`
		} `xml:"body>spreadsheet>table>table-row"`
	}
	rig.Must(t, xml.Unmarshal(rig.Read(t, dir, "export.fods"), &document))
	headings := document.Rows[0].Cells
	for _, row := range document.Rows[1:] {
		cells, column := map[string]string{}, 0
		for _, cell := range row.Cells {
			value := cell.Text
			if cell.Type != "string" {
				value = cell.Number + cell.Date
			}
			for range max(cell.Repeats, 1) {
				cells[headings[column].Text] = strings.TrimSpace(cell.Type + " " + value)
				column++
			}
		}
		rows = append(rows, cells)
	}
	return rows
}

func TestConsoleCSV_OpensInABrazilianSpreadsheet(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	pix := func(cents int, reference, name, key string) string {
		return fmt.Sprintf(`{"method":"pix","amountCents":%d,"reference":%q,"payee":{"name":%q,"taxId":"01234567890","pixKey":%q}}`, cents, reference, name, key)
	}
	first := pix(4_200_05, "000123", "João; da Conceição", "a@example.com")
	long := strings.Repeat("34191", 4)
	w.AwaitCounts(w.Submit([]byte(`{"batchId":"earlier","payments":[`+first+`]}`)), "settled=1")
	w.AwaitCounts(w.Submit([]byte(`{"batchId":"2027-01","payments":[`+strings.Join([]string{
		first, pix(7, long, "=1+1", "encerrada@example.com"), pix(100, `="1"&"2"`, "Ana,=2+2", "c@example.com"), pix(200, "1/2", "Bia", "d@example.com"),
	}, ",")+`]}`)), "settled=2 refused=2")

	const path = "/console/batches/2027-01/payments.csv?lang=pt-BR"
	csv := w.Get(path)
	rig.Equal(t, "it starts with a byte order mark", strings.HasPrefix(csv, "\uFEFFFavorecido;"), true)
	rows := openInCalc(t, csv)
	for i, want := range []map[string]string{
		{
			"Favorecido": "string João; da Conceição", "CPF/CNPJ": "string 012.345.678-90", "Valor": "float 4200.05", "Data": "date 2027-01-05",
			"Situação": "string cópia", "Seu número": "string 000123", "Nosso número": "string 000000002", "Remessa": "string 2027-01",
		},
		{"Favorecido": "string '=1+1", "Valor": "float 0.07", "Situação": "string recusado", "Seu número": "string " + long, "Pago em": ""},
		{"Favorecido": "string Ana,'=2+2", "Seu número": `string '="1"&"2"`, "Situação": "string pago", "Código de ocorrência": "string 00"},
		{"Seu número": "string 1/2", "Forma": "string PIX", "Ambiente": "string Ambiente de testes: nenhum valor foi movimentado"},
	} {
		for heading, cell := range want {
			rig.Equal(t, fmt.Sprintf("%s in row %d", heading, i+1), rows[i][heading], cell)
		}
	}
	rig.Contains(t, rows[0]["Motivo"], "pagamento "+w.Payments("earlier")[0].PaymentID.String())
	rig.Contains(t, rows[1]["Motivo"], "encerrada")
	rig.Equal(t, "the day it was paid", rows[2]["Pago em"], "date 2027-01-05")

	rowsAt := func(path string) int { return strings.Count(w.Get(path), "\n") - 1 }
	rig.Equal(t, "a batch's refused", rowsAt(path+"&state=refused"), 2)
	rig.Equal(t, "its unpaid, without the copy", rowsAt(path+"&unpaid=true"), 1)
	rig.Equal(t, "the day's settled", rowsAt("/console/export/payments.csv?state=settled"), 3)
	rig.Equal(t, "the API's", rowsAt("/remittances/2027-01/payments.csv?state=settled"), 2)
	w.Do(http.StatusUnprocessableEntity, http.MethodGet, path+"&state=paid", nil)
	rig.Contains(t, w.Get("/console/batches/earlier/payments.csv"), "Payee;CPF/CNPJ;Amount;", ";4200,05;05/01/2027;settled;")

	w.Do(http.StatusOK, http.MethodPost, "/pause", []byte(`{"reason": "=1+1"}`))
	rig.Contains(t, w.Get("/console/export/actions.csv?lang=pt-BR"), "Quando;Quem;Ação;Motivo;", "\n05/01/2027 10:0", ";admin;", ";'=1+1;")

	for _, export := range []string{csv, w.Get("/console/export/payments.csv?lang=en")} {
		reply := w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances?name=export.csv", []byte(export))
		rig.Contains(t, reply.Body, "no column for where the money goes")
	}
}
