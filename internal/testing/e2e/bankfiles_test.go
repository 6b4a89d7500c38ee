package e2e

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// A readLine is a line of "remessa read --json".
type readLine struct {
	Payment     splitter.Payment `json:"payment"`
	Payroll     bool             `json:"payroll"`
	Outcome     string           `json:"outcome"`
	Codes       []string         `json:"codes"`
	Meanings    []string         `json:"meanings"`
	NossoNumero string           `json:"nossoNumero"`
}

func runs(t *testing.T, status int, args ...string) string {
	t.Helper()
	output, got := rig.Run(t, rig.Binary(t), nil, args...)
	if got != status {
		t.Fatalf("%v: status %d, want %d:\n%s", args, got, status, output)
	}
	return output
}

func readLines(t *testing.T, path string) (lines []readLine) {
	t.Helper()
	for line := range strings.Lines(runs(t, 0, "read", "--json", path)) {
		lines = append(lines, rig.Decode[readLine](t, line))
	}
	return lines
}

func fileWith(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	rig.Must(t, os.WriteFile(path, content, 0o600))
	return path
}

// retornoOf answers two PIX: the first is paid, and the second has a code that no bank gives.
func retornoOf(t *testing.T) []byte {
	t.Helper()
	var retorno bytes.Buffer
	var writer *cnab.RetornoWriter
	reader := cnab.NewReader(bytes.NewReader(rig.Remessa(t, 1, rig.Pix(1, "2027-01-05"), rig.Pix(2, "2027-01-05"))))
	for order, err := range reader.Orders() {
		rig.Must(t, err)
		result := cnab.Result{Code: cnab.CodePaid, BankReference: "71"}
		if writer == nil {
			writer = cnab.NewRetornoWriter(&retorno, reader.Summary().Header, cnab.Retorno{Created: time.Now()})
		} else {
			result.Code = cnab.CodeScheduled
		}
		rig.Must(t, writer.Write(order, result))
	}
	rig.Must(t, writer.Close())
	return bytes.Replace(retorno.Bytes(), []byte("BD        \r\n"), []byte("Q9        \r\n"), 1)
}

func TestRead(t *testing.T) {
	t.Parallel()
	rig.Contains(t, runs(t, 0, "read", sample("folha.csv")), "Ana Conceição", "SAL-004", "4 payments, R$ 11.138,25")
	rig.Contains(t, runs(t, 0, "read", sample("folha-with-faults.rem")), "AP line 5")
	rig.Contains(t, runs(t, 1, "read", sample("samples.go")), "file rejected")
	rig.Equal(t, "a JSON batch's second payment", readLines(t, sample("batch.json"))[1].Payment.AmountCents, 990050)

	formula := bytes.Replace(rig.Read(t, sample("batch.json")), []byte("Ana Lima"), []byte("=1+1"), 1)
	rows, err := csv.NewReader(strings.NewReader(runs(t, 0, "read", "--csv", fileWith(t, formula)))).ReadAll()
	rig.Must(t, err)
	rig.Equal(t, "a name that looks like a formula", rows[0][7]+" "+rows[1][7], "payeeName '=1+1")
}

func TestReadRetorno(t *testing.T) {
	t.Parallel()
	retorno := retornoOf(t)
	lines := readLines(t, fileWith(t, retorno))
	rig.Equal(t, "payments", len(lines), 2)
	rig.Equal(t, "the first", lines[0].Outcome+" "+lines[0].Codes[0], "paid 00")
	rig.Contains(t, lines[0].NossoNumero, "71")
	rig.Equal(t, "its meanings", len(lines[0].Meanings), 1)
	rig.Equal(t, "the second", lines[1].Outcome+" "+lines[1].Codes[0], "unclear Q9")
	rig.Contains(t, runs(t, 1, "read", fileWith(t, retorno[:len(retorno)-242])), "paid", "the retorno is damaged")
}
