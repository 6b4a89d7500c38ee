package system

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

func (w *world) preview(file []byte) view.Preview {
	w.t.Helper()
	return rig.Decode[view.Preview](w.t, w.Do(http.StatusOK, http.MethodPost, "/remittances/preview", file).Body)
}

func forecast(p view.Preview) string {
	return fmt.Sprintf("paid=%d scheduled=%d held=%d refused=%d copies=%d cancelled=%d",
		p.Paid.Count, p.Scheduled.Count, p.Held.Count, p.Refused.Count, p.Copies.Count, p.Cancelled.Count)
}

// reExport mends the first of five lines, drops the last, and adds one.
func reExport() []cnab.Order {
	return append(mend(payroll(4, tomorrow), 0), rig.Pix(9, tomorrow))
}

func TestPreview_SaysWhatAcceptanceWillDoAndStoresNothing(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	p := w.preview(rig.Remessa(t, 1, rig.Pix(1, today), rig.Pix(2, tomorrow), rig.Pix(3, "2027-01-04"), instruction(cnab.IncludeBlocked, rig.Pix(4, today))))
	rig.Equal(t, "the forecast", forecast(p), "paid=1 scheduled=1 held=1 refused=1 copies=0 cancelled=0")
	rig.Equal(t, "payer and dates", fmt.Sprint(p.Payer, " ", p.FirstDate, " ", p.LastDate, p.Days),
		rig.Payer+" 2027-01-04 2027-01-06[{2027-01-05 {1 1001}} {2027-01-06 {1 1002}}]")
	rig.Equal(t, "the first exception", p.Exceptions[0].Code, payment.CodeDate)

	past := rig.Remessa(t, 1, payroll(3, "2027-01-04")...)
	rig.Equal(t, "a file whose every date is past does nothing", new(w.preview(past)).DoesNothing(), true)
	w.Do(http.StatusOK, http.MethodPost, "/remittances?dryRun=true", past)
	for _, mistyped := range []string{"dry_run=true", "dryrun=true", "dryRun", "dryRun=sim", "data=2027-01-06", "date=06/01/2027"} {
		w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances?"+mistyped, past)
	}
	w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances/preview", past[:len(past)/2])
	rig.Equal(t, "batches", len(w.Batches()), 0)

	first, _ := w.send("scheduled=5", payroll(5, tomorrow)...)
	rig.Equal(t, "a replay", w.preview(rig.Remessa(t, 1, payroll(5, tomorrow)...)).Replayed, true)
	cancellations := rig.Remessa(t, 2, instruction(cnab.Cancel, rig.Pix(1, tomorrow)), instruction(cnab.Cancel, rig.Pix(7, tomorrow)),
		withAmount(5_000, rig.Pix(1, tomorrow)))
	p = w.preview(cancellations)
	rig.Equal(t, "cancelling, and including again", forecast(p), "paid=0 scheduled=1 held=0 refused=0 copies=0 cancelled=1")
	rig.Equal(t, "the cancellation that names nothing", p.RefusedInstructions, 1)

	p = w.preview(rig.Remessa(t, 2, reExport()...))
	rig.Equal(t, "a re-export", forecast(p), "paid=0 scheduled=0 held=2 refused=0 copies=3 cancelled=0")
	d := p.Difference
	rig.Equal(t, "the difference", fmt.Sprint(d.BatchID, d.Unchanged, d.Changed, d.New, d.Missing, d.CanReplace),
		first+"{3 3009} {1 1501} {1 1009} {1 1005} true")
	rig.Equal(t, "what changed", fmt.Sprint(d.ChangedPayments[0].Repeats.Differs, d.MissingPayments[0].Reference), "[amount]R5")
	rig.Equal(t, "what is paid after all these previews", w.payTomorrow(bank), "map[R1:[1001] R2:[1002] R3:[1003] R4:[1004] R5:[1005]]")
	rig.Equal(t, "a replace once they are paid", w.preview(rig.Remessa(t, 2, reExport()...)).Difference.CanReplace, false)
}

func TestPreview_KnowsApprovalHoursAndPauses(t *testing.T) {
	t.Parallel()
	w, _ := withStark(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=100000")
	w.clock.Set(string(today) + " 21:00")
	w.Act(http.StatusOK, "/pause")
	p := w.preview(rig.Remessa(t, 1, rig.Pix(1, today), rig.TED(2, today), rig.TED(3, "2027-01-09")))
	rig.Equal(t, "after the cut-off, and on a Saturday", fmt.Sprint(p.Days, p.Paused), "[{2027-01-05 {1 1001}} {2027-01-06 {1 1002}} {2027-01-11 {1 1003}}] true")
	p = w.preview(rig.Remessa(t, 1, withAmount(200_000, rig.Pix(1, today))))
	rig.Equal(t, "above the threshold", fmt.Sprint(p.Paid, p.AwaitApproval), "{0 0} {1 200000}")
}

func TestPreview_ShowsASubmitterNothingOfAnothersBatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), namedTokens)
	preview := func(name string, file []byte) string {
		return w.as(name).Do(http.StatusOK, http.MethodPost, "/remittances/preview", file).Body
	}
	first, second := rig.Remessa(t, 1, payroll(5, tomorrow)...), rig.Remessa(t, 2, reExport()...)
	before := preview("crm", second)
	w.AwaitCounts(w.as("erp").Submit(first), "scheduled=5")
	rig.Equal(t, "a new version of the other's batch", preview("crm", second), before)
	guessed := rig.Decode[view.Preview](t, preview("crm", first))
	rig.Equal(t, "the other's very file is a replay", guessed.Replayed, false)
	rig.Equal(t, "the other's very file", forecast(guessed), "paid=0 scheduled=5 held=0 refused=0 copies=0 cancelled=0")
	_, form, _ := strings.Cut(keepUpload(w.as("crm"), first), "?")
	rig.Contains(t, w.as("crm").Do(http.StatusConflict, http.MethodPost, "/console/upload/confirm", []byte(form)).Body, "Another submitter sent it first")
	rig.Contains(t, before, "only with your own batches")
	rig.Equal(t, "of one's own", forecast(rig.Decode[view.Preview](t, preview("erp", second))), "paid=0 scheduled=0 held=2 refused=0 copies=3 cancelled=0")
}

func TestSubmitDryRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	output, status := w.command("submit", "--dry-run", w.file(rig.Remessa(t, 1, payroll(5, tomorrow)...)))
	rig.Equal(t, "the status of a clean file", status, 0)
	rig.Contains(t, output, "Nothing was stored", "scheduled", "going out on 2027-01-06", "R$ 50,15")
	rig.Equal(t, "batches", len(w.Batches()), 0)
	w.send("scheduled=5", payroll(5, tomorrow)...)
	output, status = w.command("submit", "--dry-run", w.file(rig.Remessa(t, 2, reExport()...)))
	rig.Equal(t, "the status of a re-export", status, exitProblems)
	rig.Contains(t, output, "new version", "Missing:", "remessa replace")
}

func (b *browser) upload(l locale.Locale, path string, then ...string) {
	b.t.Helper()
	b.open("/console/upload", l.Text("Upload a batch"))
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path}))
	b.press(l.Text("Preview"), then...)
}

func TestConsole_PreviewAndReplace(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, bank := withBank(t)
		b := w.signInAs(l, rig.Token)
		b.open("/console/upload")
		b.look("upload")
		b.upload(l, w.file(rig.Remessa(t, 1, payroll(3, "2027-01-04")...)), l.Text("Submitting this file would pay nobody, and change nothing."))
		b.look("preview-past")
		b.upload(l, w.file(rig.Remessa(t, 1, payroll(3, today)...)[:1000]), l.Text("Stops the whole file"))
		b.look("preview-rejected")

		first, _ := w.send("scheduled=5", payroll(5, tomorrow)...)
		b.upload(l, w.file(rig.Remessa(t, 2, instruction(cnab.Cancel, rig.Pix(1, tomorrow)), instruction(cnab.Cancel, rig.Pix(2, tomorrow)))),
			l.Text("Submit, and cancel %d payment|Submit, and cancel %d payments", 2), "R$ 20,03")
		b.look("preview-cancellations")

		b.upload(l, w.file(rig.Remessa(t, 2, reExport()...)), l.Text("Unchanged"), l.Text("Missing"), l.Date("2027-01-06"))
		b.look("preview-version")
		b.press(l.Text("Submit, and replace the earlier version"), l.Text("Reason, for the history"))
		b.enter("reason", "ok")
		w.AwaitCounts(first, "scheduled=3 cancelled=2")
		rig.Equal(t, "paid", w.payTomorrow(bank), "map[R1:[1501] R2:[1002] R3:[1003] R4:[1004] R9:[1009]]")
	})
}
