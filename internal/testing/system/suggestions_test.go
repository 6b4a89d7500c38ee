package system

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/cli"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

// runSuggested runs the command that an output suggests and that starts with some words. A real shell
// splits it, and nothing but the command itself says where the daemon is.
func (w *world) runSuggested(token, output, start string, wantStatus int) string {
	w.t.Helper()
	suggested := regexp.MustCompile("`remessa (" + start + "[^`]*)`").FindStringSubmatch(output)
	rig.Equal(w.t, "remessa "+start+" is suggested in:\n"+output, suggested != nil, true)
	words, _ := rig.Run(w.t, "/bin/sh", nil, "-c", `printf '%s\n' `+suggested[1])
	var out bytes.Buffer
	env := append(slices.Clone(w.Env), "REMESSA_TOKEN="+token, "REMESSA_URL=nowhere")
	status := cli.Run(w.t.Context(), strings.Split(strings.TrimSpace(words), "\n"), env, &out, &out)
	rig.Equal(w.t, "the status of "+suggested[0]+"\n"+out.String(), status, wantStatus)
	return out.String()
}

func TestSuggestions_WorkForACustomersBatch(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens)
	payer, admin, at := rig.CNPJ(1), w.Token, " --url "+w.URL
	acme := w.AddCustomer("acme", payer, `"approvalAboveCents": 4000`)

	refused := acme.Submit(rig.RemessaOf(t, payer, 1, rig.ToClosedAccount(20, today)))
	acme.AwaitCounts(refused, "refused=1")
	overview := w.expect(0, "status"+at)
	rig.Contains(t, w.runSuggested(admin, overview, "payments "+refused, 0), "refused")
	w.runSuggested(acme.Token, overview, "payments "+refused, 0)
	w.runSuggested(admin, w.expect(0, "status --customer acme "+refused+at), "payments", 0)
	w.runSuggested(admin, overview, "seen", 0)

	file := rig.RemessaOf(t, payer, 2, payroll(5, tomorrow)...)
	first := acme.Submit(file)
	acme.AwaitCounts(first, "held=5")
	rig.Contains(t, w.runSuggested(admin, w.expect(0, "status"+at), "payments --state held", 0), "held", "CUSTOMER", "acme", first)
	w.runSuggested(w.as("bia").Token, w.expect(0, "status --customer acme "+first+at), "approve", 0)
	acme.AwaitCounts(first, "scheduled=5")

	corrected := rig.RemessaOf(t, payer, 3, reExport()...)
	preview := w.expect(1, "submit --dry-run --customer acme "+w.file(corrected)+at)
	second := acme.Submit(corrected)
	acme.AwaitCounts(second, "held=2 refused=3")
	batch := w.expect(0, "status --customer acme "+second+at)
	rig.Contains(t, batch, "`remessa replace "+second+" --reason … --customer acme"+at+"`")
	rig.Contains(t, w.runSuggested(admin, preview, "replace", 0), "Changed: 2 payments")

	// The daemon words this suggestion, and does not know the address that was used.
	replay := w.expect(0, "submit --customer acme "+w.file(file))
	resubmitted := w.runSuggested(admin, strings.Replace(replay, "remessa resubmit", "remessa resubmit"+at, 1), "resubmit", 0)
	var waiting string
	rig.Await(t, "the resubmitted batch to be split", func() (string, bool) {
		waiting = w.runSuggested(admin, resubmitted, "status", 0)
		return waiting, strings.Contains(waiting, "It is waiting")
	})
	w.runSuggested(admin, waiting, "cancel", 0)
}

func TestSuggestions_WorkForBankFiles(t *testing.T) {
	t.Parallel()
	w, _ := withFileAccount(t, "download", namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	status, approver := "status --url "+w.URL, w.as("bia")
	id, _ := w.send("held=1", rig.TED(1, today))
	approver.Act(http.StatusOK, "/remittances/"+id+"/approve")
	path := "/bank-files/" + regexp.MustCompile(`(\S+) +bradesco`).FindStringSubmatch(w.runSuggested(w.Token, w.expect(0, status), "bank-files close", 0))[1]
	for _, request := range []string{"again", "not-received"} {
		saveElsewhere := strings.NewReplacer(" --reason", " "+filepath.Join(w.Dir, request)+" --reason")
		w.runSuggested(w.Token, saveElsewhere.Replace(w.expect(0, status)), "bank-files download", 0)
		w.Act(http.StatusOK, path+"/"+request)
		overview := w.expect(0, status)
		stale := strings.Replace(overview, "--shown ", "--shown 0", 1)
		rig.Contains(t, w.runSuggested(approver.Token, stale, "bank-files approve", 1), payment.ErrChanged.Error())
		w.runSuggested(approver.Token, overview, "bank-files approve", 0)
	}
	w.AwaitCounts(id, "refused=1")
}

func TestSuggestions_CheckReadsTheFileAsItWasSent(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	file := filepath.Join(w.Dir, "Ana's $folha.csv")
	rig.Must(t, os.WriteFile(file, []byte("Chave PIX;Valor;Pago em\na@example.com;zero;x\nb@example.com;1.234;x\n"), 0o600))
	output, _ := w.command("submit", file, "--date", string(today), "--ignore-column", "Pago em")
	rig.Contains(t, output, "shows this and 1 more")
	checked := w.runSuggested("", output, "check", 1)
	rig.Contains(t, checked, "zero", "1.234")
	rig.Equal(t, "it asks about the column:\n"+checked, strings.Contains(checked, "--ignore-column"), false)
}
