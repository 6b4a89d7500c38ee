package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func sample(name string) string { return filepath.Join(rig.Root(), "samples", name) }

func TestDemo(t *testing.T) {
	t.Parallel()
	// It must stay a sandbox whatever the environment says.
	output, status := rig.Run(t, rig.Binary(t), []string{"REMESSA_RAIL=http"}, "demo")
	rig.Equal(t, "status", status, 0)
	rig.Contains(t, output, "SANDBOX", "4 settled", "1 refused", "PC the payee's account is closed", "(DLQ): 1", "4 of 5")

	output, status = rig.Run(t, rig.Binary(t), nil, "demo", "--bank")
	rig.Equal(t, "status with a bank", status, 0)
	rig.Contains(t, output, "→ bank: SANDBOX-", "← bank: SANDBOX-", "4 settled", "1 refused", "(DLQ): 1")

	// A TED of today is paid even on a weekend or a holiday.
	output, _ = rig.Run(t, rig.Binary(t), nil, "demo", "--account", sample("account.json"),
		fileWith(t, []byte("Nome;CPF;Valor;Banco;Agência;Conta;Data\nAna;529.982.247-25;10,00;237;0123-4;45678-9;"+rig.Today()+"\nTotal;;10,00\n")))
	rig.Contains(t, output, "1 settled")

	output, status = rig.Run(t, rig.Binary(t), nil, "demo", sample("batch.json"), sample("batch.json"), sample("samples.go"))
	rig.Equal(t, "status with a rejected file", status, 1)
	rig.Contains(t, output, "3 settled", "duplicate of batch fornecedores-2026-12", ".rejected.txt")
}

func TestCheckAndSplit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		env    []string
		args   []string
		status int
		output []string
	}{
		{nil, []string{"check", sample("folha.rem")}, 0, []string{"lot 2, forma 41", "R$ 17.025,40", "no problems"}},
		{nil, []string{"check", sample("folha-with-faults.rem")}, 1, []string{
			`:5:94-101: payment 2 refused (AP): payment date: found "31022026", expected a date as DDMMYYYY`, "^^^^^^^^", "payment 3 refused (AT)",
		}},
		{[]string{"REMESSA_PAYERS=" + rig.Payer}, []string{"check", sample("folha.rem")}, 1, []string{"file rejected (AE)"}},
		{nil, []string{"check", sample("none.rem")}, 2, []string{"no such file"}},
		{nil, []string{"check"}, 2, []string{"--help"}},
		{nil, []string{"split", sample("samples.go")}, 1, []string{"file rejected"}},
	} {
		output, status := rig.Run(t, rig.Binary(t), c.env, c.args...)
		rig.Equal(t, strings.Join(c.args, " "), status, c.status)
		rig.Contains(t, output, c.output...)
	}

	output, _ := rig.Run(t, rig.Binary(t), nil, "split", sample("folha.rem"))
	site := rig.NewSite(t, "REMESSA_PAYERS=")
	daemon := site.Start(rig.Binary(t))
	payments := daemon.Payments(daemon.Submit(rig.Read(t, sample("folha.rem"))))
	lines := strings.Split(strings.TrimSpace(output), "\n")
	rig.Equal(t, "items", len(lines), 5)
	for i, line := range lines {
		item := rig.Decode[splitter.Item](t, line)
		rig.Equal(t, "the id that the daemon gives", item.PaymentID, payments[i].PaymentID)
		rig.Equal(t, "the payment", item.Payment, *payments[i].Payment)
	}
}

func TestBoot(t *testing.T) {
	t.Parallel()
	output, status := rig.Run(t, rig.Binary(t), nil, "serve")
	rig.Equal(t, "status with no rail", status, 2)
	rig.Contains(t, output, "REMESSA_RAIL: is required")

	site := rig.NewSite(t)
	site.Start(rig.Binary(t)).Stop()
	for folder, mode := range map[string]fs.FileMode{site.Data: 0o700, site.Inbox: 0o770, site.Outbox: 0o770, site.Data + "/journal.db": 0o600} {
		info, err := os.Stat(folder)
		rig.Must(t, err)
		rig.Equal(t, folder, info.Mode().Perm(), mode)
	}
	output, _ = rig.Run(t, rig.Binary(t), append(site.Env, rig.NewBank(t).Env()...), "serve")
	rig.Contains(t, output, "created for a sandbox, and this rail is for real money")
}
