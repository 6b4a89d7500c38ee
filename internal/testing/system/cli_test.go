package system

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/cli"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

// expect runs a command line, and requires its status and parts of its output.
func (w *world) expect(status int, line string, parts ...string) string {
	w.t.Helper()
	output, got := w.command(strings.Fields(line)...)
	rig.Equal(w.t, "the status of "+line+"\n"+output, got, status)
	rig.Contains(w.t, output, parts...)
	return output
}

func (w *world) file(content []byte) string {
	path := filepath.Join(w.Dir, rig.Name())
	rig.Must(w.t, os.WriteFile(path, content, 0o600))
	return path
}

func TestSubmit_ExitStatus(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	good := w.file(rig.JSONBatch("good", 1, 3))
	w.expect(0, "submit --wait "+good, "Batch good: 3 payments accepted.", "It is complete: 3 settled (R$ 30,06)", "SANDBOX")
	w.expect(0, "submit "+good, "is not new", "Its payments are: 3 settled")
	rig.Equal(t, "as JSON", rig.Decode[view.Batch](t, w.expect(0, "submit --wait --json "+good)).Total, 3)
	w.expect(1, "submit --wait "+w.file(rig.Remessa(t, 1, rig.ToClosedAccount(9, today))), "1 refused")
	w.expect(1, "submit "+w.file(rig.JSONBatch("good", 2, 3)), "other content")
	w.expect(1, "submit "+w.file([]byte(`{"payments": []}`)), "/payments: the batch has no payments", "1 more")
	w.expect(3, "submit --wait "+w.file(rig.Remessa(t, 2, rig.Pix(10, tomorrow))), "It is waiting")
	w.expect(0, "pause --reason x")
	w.expect(3, "submit --wait --timeout 1ms "+w.file(rig.JSONBatch("paused", 20, 1)), "1 pending")

	w.Env = append(w.Env, "REMESSA_TOKEN=wrong")
	w.expect(2, "submit "+good, "set REMESSA_TOKEN")
	w.stop()
	w.expect(2, "status", "no response from the daemon at "+w.URL)
}

func TestCommands(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	w.expect(0, "status", "Nothing needs a person", "No batches yet")
	id, payments := w.send("settled=1 scheduled=1 held=1 refused=1",
		rig.Pix(1, today), rig.ToClosedAccount(2, today), rig.Pix(3, tomorrow), instruction(cnab.IncludeBlocked, rig.Pix(4, today)))
	paid, refused := payments[0].PaymentID.String(), payments[1].PaymentID.String()

	w.expect(0, "status", "! Held: 1 payment, R$ 10,04", id, "1 settled, 1 scheduled, 1 held, 1 refused")
	w.expect(0, "status "+id, "It is waiting")
	w.expect(2, "status none", "no such batch")
	w.expect(0, "payments "+id+" --limit 2", paid, "These are the first 2")
	w.expect(0, "payments --state held", "the payer blocked it")
	for _, text := range []string{"R1", payments[0].RailID, payments[0].BankReference, paid, "100.000.001-08"} {
		found := rig.Decode[api.PaymentList](t, w.expect(0, "payments --json --search "+text)).Payments
		rig.Equal(t, text, fmt.Sprint(len(found), found[0].PaymentID), "1 "+paid)
	}
	w.expect(0, "payments "+paid, "line 3", "sent", "settled")
	w.expect(0, "dlq", refused, "PC the payee's account is closed")
	w.expect(0, "retorno "+id, "SANDBOX")
	w.expect(exitNothingCompared, "reconcile", "Nothing was compared", "Sent, with no outcome: 0")

	w.expect(2, "cancel "+paid, "--reason")
	w.expect(1, "cancel "+paid+" --reason x", "too late")
	w.expect(1, "resolve "+paid+" --not-paid --reason x", "already settled")
	w.expect(2, "resolve "+paid+" --reason x", "--paid")
	w.expect(0, "pause --reason lunch", "paused by admin", "lunch")
	w.expect(0, "retry "+refused+" --reason again", "retried")
	w.expect(0, "release "+id+" --reason fine", "Changed: 1 payment, R$ 10,04")
	w.expect(0, "cancel "+id+" --reason wrong", "Changed: 3 payments", "Could not be changed: 1 payment", "too late")
	w.expect(0, "resume --reason back", "Nothing needs a person")
	w.expect(0, "export actions", ",admin,accepted,", ",admin,paused,,,lunch", ",admin,retried,"+id+","+refused+",again")
	w.expect(2, "export --from 05/01/2027", "YYYY-MM-DD")
	w.expect(0, "version", "remessa ")
	for _, name := range strings.Fields("demo check split submit status payments dlq cancel release retry recheck resolve pause resume retorno reconcile export serve backup restored") {
		w.expect(0, name+" --help", "Example", "remessa "+name)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	batch := strings.NewReplacer("PESSOA EXEMPLO 1", `=cmd|x;@y\u001b[2J\n<script>`, "R1", `+1\u0000';--`).Replace(string(rig.JSONBatch("b", 1, 1)))
	w.AwaitCounts(w.Submit([]byte(batch)), "settled=1")
	rig.Equal(t, "an escape reaches the terminal", strings.Contains(w.expect(0, "payments b", "=cmd"), "\x1b"), false)
	rig.Contains(t, w.Get("/console/batches/b"), "&lt;script&gt;")

	rows, err := csv.NewReader(strings.NewReader(w.expect(0, "export"))).ReadAll()
	rig.Must(t, err)
	rig.Equal(t, "reference and name", rows[1][9]+" "+rows[1][11], "'+1\ufffd';'-- '=cmd|x;'@y\ufffd[2J\ufffd<script>")
}

func TestSubmit_SaysWhatIsHeldOrRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	// Nothing is due, so the batch stays as it was staged.
	submit := func(nsa int, order cnab.Order) (id, stderr string) {
		var out, errs bytes.Buffer
		args := []string{"submit", "--json", "--url", w.URL, w.file(rig.Remessa(t, nsa, order))}
		rig.Equal(t, "the exit status", cli.Run(t.Context(), args, w.Env, &out, &errs), 0)
		id = rig.Decode[upload.Receipt](t, out.String()).BatchID
		if strings.Contains(errs.String(), "may yet be held") { // On a slow machine, the daemon answers before it has staged.
			w.submitAndSplit(rig.Remessa(t, nsa, order))
			errs.Reset()
			cli.Run(t.Context(), args, w.Env, &out, &errs)
		}
		return id, errs.String()
	}
	_, stderr := submit(1, rig.Pix(1, tomorrow))
	rig.Equal(t, "the warning for a sound batch", stderr, "")
	_, stderr = submit(2, rig.Pix(1, tomorrow))
	rig.Contains(t, stderr, "the batch has 1 ")
	id, stderr := submit(3, withAmount(77_700, rig.Pix(1, tomorrow)))
	rig.Contains(t, stderr, "1 held", "R$ 777,00", "remessa payments "+id)
}

func TestSubmit_WithAWrongTokenSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	w.Env = append(w.Env, "REMESSA_TOKEN=not-the-token-at-all")
	// More than the sockets hold, so that the daemon hangs up in mid-upload.
	file := w.file(make([]byte, 16<<20))
	for range 10 {
		output, _ := w.command("submit", file)
		rig.Contains(t, output, "wants a valid token")
	}
}
