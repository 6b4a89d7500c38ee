package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func accountWith(t *testing.T, old, replacement string) string {
	t.Helper()
	return fileWith(t, bytes.Replace(rig.Read(t, sample("account.json")), []byte(old), []byte(replacement), 1))
}

func TestWrite(t *testing.T) {
	t.Parallel()
	for input, flags := range map[string][]string{sample("folha.csv"): {"--date", "2027-01-05"}, sample("batch.json"): nil} {
		out := filepath.Join(t.TempDir(), "out")
		args := append([]string{"write", input, "--account", sample("account.json"), "--out", out}, flags...)
		rig.Contains(t, runs(t, 0, args...), "PAG033_13000123_000011.REM", "set nextNsa to 1")
		written := map[string]splitter.Payment{}
		entries, err := os.ReadDir(out)
		rig.Must(t, err)
		for _, entry := range entries {
			for _, line := range readLines(t, filepath.Join(out, entry.Name())) {
				written[line.Payment.Reference] = line.Payment
			}
		}
		given := readLines(t, input)
		rig.Equal(t, "payments", len(written), len(given))
		for _, line := range given {
			want, got := line.Payment, written[line.Payment.Reference]
			rig.Equal(t, "amount", got.AmountCents, want.AmountCents)
			want.Payee.Account = strings.Replace(want.Payee.Account, "-X", "-0", 1) // Santander takes no letter as a check digit.
			rig.Equal(t, "destination", got.Payee.PixKey+got.Payee.Account+got.Barcode, want.Payee.PixKey+want.Payee.Account+want.Barcode)
		}

		first := rig.Read(t, out, "PAG033_13000123_000011.REM")
		rig.Contains(t, runs(t, 2, args...), "nothing was written", "already exists")
		rig.Equal(t, "the first file", string(rig.Read(t, out, "PAG033_13000123_000011.REM")), string(first))
	}
}

func TestWriteKeepsAPayrollUnderItsAgreement(t *testing.T) {
	t.Parallel()
	salary := fileWith(t, []byte("Nome;CPF;Valor;Referência;Banco;Agência;Conta;Data\nAna;529.982.247-25;10,00;SAL-1;237;0123-4;45678-9;05/01/2027\n"))
	account, out := fileWith(t, []byte(`{"payer": "11222333000181", "payerName": "AURORA", "bank": "237", "branch": "1234-5", "account": "56789-0",
		"agreement": "123456", "nextNsa": 11, "payrollAgreement": "654321", "nextPayrollNsa": 40}`)), t.TempDir()
	rig.Contains(t, runs(t, 0, "write", salary, "--payroll", "--account", account, "--out", out), "nextNsa to 11 and nextPayrollNsa to 41")
	// Written again, it is a payroll by its own lot.
	again := t.TempDir()
	runs(t, 0, "write", filepath.Join(out, "FOL237_56789_000040.REM"), "--account", account, "--out", again)
	rig.Contains(t, string(rig.Read(t, again, "FOL237_56789_000040.REM")), "654321")
}

func TestWriteWritesNothing(t *testing.T) {
	t.Parallel()
	const pixRows = "Nome;Valor;Data;Chave PIX\nAna;1,00;05/01/2027;ana@example.com\n\nBia;2,00;05/01/2027;bia@example.com\n"
	santander := sample("account.json")
	bb := fileWith(t, []byte(`{"payer": "11222333000181", "payerName": "AURORA", "bank": "001", "branch": "1234-5", "account": "56789-0", "agreement": "123456789", "nextNsa": 1}`))
	for _, c := range []struct {
		input, account string
		status         int
		output         []string
	}{
		{sample("folha.csv"), santander, 1, []string{"--date"}},
		{fileWith(t, []byte(pixRows)), bb, 1, []string{"row 2: ", "row 4: ", "PIX", "nothing was written"}},
		{sample("batch.json"), bb, 1, []string{"/payments/0", "/payments/3"}},
		{sample("folha.rem"), santander, 1, []string{"file rejected (AE)"}},
		{fileWith(t, retornoOf(t)), santander, 1, []string{"retorno"}},
		{sample("folha.csv"), accountWith(t, "nextNsa", "nextNSA"), 2, []string{"nextNSA"}},
	} {
		out := filepath.Join(t.TempDir(), "out")
		rig.Contains(t, runs(t, c.status, "write", c.input, "--account", c.account, "--out", out), c.output...)
		rig.Equal(t, "the folder is missing", os.IsNotExist(os.Remove(out)), true)
	}
}
