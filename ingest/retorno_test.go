package ingest_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestInspect_SumsUpARetornoAndNeverAcceptsIt(t *testing.T) {
	file, err := os.ReadFile("../cnab/testdata/santander.ret")
	rig.Must(t, err)
	report, err := ingest.Inspect(bytes.NewReader(file), &ingest.Policy{}, "2027-01-05")
	rig.Must(t, err)
	rig.Equal(t, "kind", report.Kind, cnab.PaymentRetorno)
	rig.Equal(t, "accepted or clean", report.Accepted || report.Clean(), false)
	text := strings.Join(strings.Fields(report.Text("a.ret")), " ")
	rig.Contains(t, text, "paid 1 R$", "returned 1 R$", "unclear 1 R$", "total 3 R$",
		"1 payment has the code ZA (returned by the payee's bank)", "a.ret: a retorno from bank 033")
	rig.Equal(t, "it is called rejected", strings.Contains(text, "rejected"), false)
	rig.Contains(t, report.Lines("a.ret").In(locale.Portuguese), "ZA (devolvido pelo banco do favorecido)", "incerto")

	report, err = ingest.Inspect(bytes.NewReader(file[:len(file)-242]), &ingest.Policy{}, "2027-01-05")
	rig.Must(t, err)
	rig.Contains(t, report.Text("a.ret"), "no file trailer", "do not rely on these totals")
}
