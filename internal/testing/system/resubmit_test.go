package system

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
)

func (w *world) resubmit(id string) upload.Receipt {
	w.t.Helper()
	return rig.Decode[upload.Receipt](w.t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances/"+id+"/resubmit", []byte("{}")).Body)
}

func TestResubmit_GoesBackToAnEarlierVersion(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, bank := withBank(t, env...)
		file := rig.Remessa(t, 1, payroll(5, tomorrow)...)
		first := w.submitAndSplit(file)
		w.actOnBatch(w.submitAndSplit(rig.Remessa(t, 2, reExport()...)), "replace")
		w.expect(0, "submit "+w.file(file), "is not new", "remessa resubmit "+first)
		w.expect(0, "resubmit --dry-run "+first, "R$ 15,01", "R$ 10,01")
		rig.Equal(t, "batches after a resend and a dry run", len(w.Batches()), 2)

		back := w.resubmit(first)
		w.expect(0, "resubmit "+first, "Batch "+back.BatchID+" is not new")
		w.actOnBatch(back.BatchID, "replace")
		rig.Equal(t, "paid", w.payTomorrow(bank), "map[R1:[1001] R2:[1002] R3:[1003] R4:[1004] R5:[1005]]")
	})
}

func TestResubmit_PaysNothingAgainThatTheRuleHasForgotten(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, namedTokens)
	id := w.as("erp").Submit(rig.JSONBatch("undated", 1, 3))
	w.AwaitCounts(id, "settled=3")
	w.as("crm").Do(http.StatusNotFound, http.MethodPost, "/remittances/"+id+"/resubmit", []byte("{}"))
	w.as("bia").Do(http.StatusForbidden, http.MethodPost, "/remittances/"+id+"/resubmit", []byte("{}"))
	w.clock.Advance(70 * 24 * time.Hour)
	w.expect(exitProblems, "resubmit "+id, "could pay that again")
	rig.Equal(t, "batches", len(w.Batches()), 1)
	bank.RequirePaidOnce(t, 3)
}

func TestPreview_ThatIsStaleSubmitsNothing(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	first, _ := w.send("scheduled=5", payroll(5, tomorrow)...)
	file := rig.Remessa(t, 2, payroll(5, tomorrow)...)
	shown := w.preview(file)
	rig.Equal(t, "it pays nobody", shown.DoesNothing(), true)
	w.actOnBatch(first, "cancel")
	w.Do(http.StatusConflict, http.MethodPost, "/remittances?version="+string(shown.Version), file)
	w.expect(exitProblems, fmt.Sprint("submit --as-previewed ", shown.Version, " ", w.file(file)), "no longer do what its preview showed")
	rig.Equal(t, "batches", len(w.Batches()), 1)

	fresh := fmt.Sprint("submit --as-previewed ", w.preview(file).Version, " ", w.file(file))
	w.clock.Advance(time.Minute)
	w.expect(0, fresh, "5 payments accepted")
	w.expect(0, fresh, "is not new")
}

func TestPreview_ListsChangesAndSaysWhereItStops(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	run := payroll(300, tomorrow)
	w.send("scheduled=300", run...)
	for i := range 120 {
		run[i].AmountCents += 100
	}
	file := rig.Remessa(t, 2, run[:299]...)
	d := w.preview(file).Difference
	rig.Equal(t, "the totals", fmt.Sprint(d.OldTotal, d.NewTotal), "{300 345150} {299 355850}")
	rig.Equal(t, "the last change listed", fmt.Sprint(d.ChangedPayments[99].Changes), "[{amount R$ 11,00 R$ 12,00}]")
	w.expect(exitProblems, "submit --dry-run "+w.file(file), "R$ 3.451,50", "R$ 3.558,50", "… and 20 more")
}

func TestConsole_AStalePreviewAndACancelledSheet(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, bank := withBank(t)
		b := w.signInAs(l, rig.Token)
		rows := "Nome;Chave PIX;Valor;Data;Seu número\nAna;ana@example.com;9000,00;06/01/2027;R1\n"
		first := w.upload("", rows).BatchID
		w.AwaitCounts(first, "scheduled=1")
		b.upload(l, w.file([]byte(rows+"Bia;;1,00;06/01/2027;R2\n")), l.Text("Submit, though it pays nobody"))
		w.actOnBatch(first, "cancel")
		b.press(l.Text("Submit, though it pays nobody"), l.Text("Submit, and pay %s", "R$ 9.000,00"))
		b.look("preview-stale")
		rig.Equal(t, "batches", len(w.Batches()), 1)

		b.upload(l, w.file([]byte(rows)), l.Text("This file was accepted before."))
		b.look("preview-replay")
		b.press(l.Text("Resubmit it as a new batch"), l.Text("Submit, and pay %s", "R$ 9.000,00"))
		b.press(l.Text("Submit, and pay %s", "R$ 9.000,00"), l.Text("Original"))
		w.AwaitCounts(w.Batches()[0].BatchID, "scheduled=1")
		rig.Equal(t, "paid", w.payTomorrow(bank), "map[R1:[900000]]")
	})
}
