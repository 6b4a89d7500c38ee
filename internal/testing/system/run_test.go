package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
)

// The tests here are about what a new version stands for after a replace.

// correctTwice sends a run of 30 for tomorrow, and replaces it with a version that mends one line, and then with one that mends another.
func (w *world) correctTwice() (versions [3]string) {
	w.t.Helper()
	versions[0], _ = w.send("scheduled=30", payroll(30, tomorrow)...)
	versions[1], _ = w.send("held=1 refused=29", mend(payroll(30, tomorrow), 0)...)
	w.replace(versions[1])
	versions[2], _ = w.send("held=1 refused=29", mend(payroll(30, tomorrow), 0, 1)...)
	w.replace(versions[2])
	w.AwaitCounts(versions[2], "scheduled=30")
	return versions
}

func TestRun_CancelStopsEveryLine(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	versions := w.correctTwice()
	w.expect(0, "cancel --reason wrong "+versions[2], "Changed: 30 payments")
	rig.Equal(t, "unpaid", w.AwaitCounts(versions[2], "cancelled=30").Breakdown.Unpaid.Count, 30)
	rig.Equal(t, "nothing needs a person", w.overview().NeedsNobody(), true)
	rig.Equal(t, "paid", w.payTomorrow(bank), "map[]")
}

func TestRun_PauseAndResumeReachEveryLine(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	last := w.correctTwice()[2]
	b := w.signIn()
	b.open("/console/batches/"+last, "30 scheduled", "Unchanged: it is number 3 of an earlier version")
	b.press("Pause batch", "30 payments will change")
	b.enter("reason", "wait", "30 payments changed")
	rig.Equal(t, "paid while paused", w.payTomorrow(bank), "map[]")
	rig.Equal(t, "resumed", w.actOnBatch(last, "resume"), "changed 30, left 0")
	w.AwaitCounts(last, "settled=30")
	bank.RequirePaidOnce(t, 30)
}

func TestRun_ShowsEveryLineAndLeavesRetornosAlone(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, showsEveryLine)
}

func showsEveryLine(t *testing.T, env ...string) {
	w, bank := withBank(t, env...)
	versions := w.correctTwice()
	last := versions[2]
	lines := w.Payments(last)
	rig.Equal(t, "what pays the first line", lines[0].StandsFor.BatchID, versions[1])
	rig.Equal(t, "what pays the last line", lines[29].StandsFor.BatchID, versions[0])
	w.Act(http.StatusOK, pathOf(lines[29])+"/cancel", fmt.Sprintf(`"version":%q`, lines[29].Version))
	bank.SetResponse(lines[28].StandsFor.PaymentID.String(), `{"status": "refused", "code": "PB"}`)
	w.payTomorrow(bank)

	w.AwaitCounts(last, "settled=28 refused=1 cancelled=1")
	unpaid := rig.Decode[api.PaymentList](t, w.Get("/remittances/"+last+"/payments?unpaid=true")).Payments
	rig.Equal(t, "unpaid", len(unpaid), 2)
	rig.Equal(t, "the refused one", fmt.Sprintf("%s %s", unpaid[0].PaymentID, unpaid[0].Code), lines[28].PaymentID.String()+" PB")
	rig.Equal(t, "retried", w.actOnBatch(last, "retry"), "changed 1, left 0")
	rig.Equal(t, "state", w.AwaitCounts(last, "settled=29 cancelled=1").State, payment.Complete)
	bank.RequirePaidOnce(t, 29)

	names, _ := rig.Unzip(t, w.Get("/remittances/"+last+"/receipts"))
	rig.Equal(t, "receipts", len(slices.Compact(slices.Sorted(slices.Values(names)))), 29)
	w.Get(pathOf(lines[5]) + "/receipt")
	rig.Equal(t, "settled in the CSV", strings.Count(w.Get("/console/batches/"+last+"/payments.csv?state=settled"), "\n"), 1+29)
	copies := 0
	for _, order := range rig.ParseRetorno(t, w.Get("/remittances/"+last+"/retorno?interim=true")) {
		copies += strings.Count(fmt.Sprint(order), "BB")
	}
	rig.Equal(t, "copies in the retorno", copies, 29)
}

func TestRun_WaitsWhileAnUnchangedLineDoes(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	run := func() []cnab.Order { return append(payroll(3, tomorrow), rig.Pix(4, "2027-01-08")) }
	w.send("scheduled=4", run()...)
	second, lines := w.send("held=1 refused=3", mend(run(), 0)...)
	w.Act(http.StatusOK, pathOf(lines[0])+"/replace")
	w.clock.Set("2027-01-06 08:00")
	rig.Equal(t, "state", w.AwaitCounts(second, "settled=3 scheduled=1").State, payment.Waiting)
	rig.Equal(t, "state in the list", w.Batches()[0].State, payment.Waiting)
}

func TestRun_OneApprovalCoversEveryLine(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, approvesEveryLine)
}

func approvesEveryLine(t *testing.T, env ...string) {
	w, bank := withBank(t, append(env, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")...)
	first, _ := w.send("held=30", payroll(30, today)...)
	second, _ := w.send("held=1 refused=29", mend(payroll(30, today), 0)...)
	w.replace(second)
	rig.Equal(t, "to approve", w.Batch(second).ToApprove.GoesOut.Count, 30)
	awaiting := w.overview().AwaitingApproval
	rig.Equal(t, "the overview", fmt.Sprint(len(awaiting), awaiting[0].ToApprove.GoesOut.Count), "1 30")
	rig.Contains(t, w.as("bia").Act(http.StatusOK, "/remittances/"+second+"/approve"), `"goesOut":{"count":30`)
	w.AwaitCounts(second, "settled=30")
	rig.Equal(t, "who approved the first", w.Batch(first).ApprovedBy, "bia")
	bank.RequirePaidOnce(t, 30)
}

func TestRun_FallingUnderTheThresholdLetsNothingOut(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=50000")
	w.send("held=5", append(payroll(4, today), withAmount(90_000, rig.Pix(5, today)))...)
	second, _ := w.send("held=1 refused=4", payroll(5, today)...)
	w.replace(second)
	third, _ := w.send("held=2 refused=3", disguise(mend(payroll(5, today), 4), 0)...)
	w.replace(third)
	rig.Equal(t, "the run", w.standing(third), strings.Repeat("held approval, ", 4)+"held approval")
	w.Act(http.StatusForbidden, "/remittances/"+third+"/release")

	bia := w.as("bia")
	rig.Contains(t, bia.Get("/console/batches/"+third), "/approve")
	bia.Act(http.StatusOK, "/remittances/"+third+"/approve")
	w.AwaitCounts(third, "settled=5")
	rig.Equal(t, "paid", fmt.Sprint(bank.Paid()), "map[R2:[1002] R3:[1003] R4:[1004] R5:[1505] new:[9000]]")
}

func TestRun_RetryingCopiesIsNoWayRoundTheApprover(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=50000")
	first, _ := w.send("held=3", append(payroll(2, today), withAmount(90_000, rig.Pix(3, today)))...)
	second, _ := w.send("refused=2", payroll(2, today)...)
	w.actOnBatch(first, "cancel")
	w.actOnBatch(second, "retry")
	rig.Equal(t, "retried", w.standing(second), "held approval, held approval")
}

func TestRun_ABlockOrAPauseCarriesOver(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	run := payroll(3, tomorrow)
	run[0] = instruction(cnab.IncludeBlocked, run[0])
	first, _ := w.send("scheduled=2 held=1", run...)
	w.actOnBatch(first, "pause")
	second, _ := w.send("scheduled=1 held=2 refused=1", mend(payroll(4, tomorrow), 0, 1)...)
	w.replace(second)
	rig.Equal(t, "replaced", w.standing(second), "held paused blocked, held paused, held paused, held paused")
	w.actOnBatch(second, "resume")
	w.replace(second)
	rig.Equal(t, "resumed", w.standing(second), "held blocked, scheduled, scheduled, scheduled")
}

func TestRun_ExportedAgainAsTwoFilesLeavesNobodyUnpaid(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"small large", "large small"} {
		t.Run(order, func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t)
			first, _ := w.send("scheduled=31", payroll(31, tomorrow)...)
			run, ids := mend(payroll(30, tomorrow), 0, 29), map[string]string{}
			files := map[string][]cnab.Order{"small": run[:12], "large": run[12:]}
			for name := range strings.FieldsSeq(order) {
				ids[name], _ = w.send(fmt.Sprint("held=1 refused=", len(files[name])-1), files[name]...)
			}
			rig.Contains(t, w.replace(ids["large"]), `"dropped":{"count":1,`, "another batch still orders")
			w.replace(ids["small"])
			w.AwaitCounts(first, "scheduled=28 cancelled=3")
			w.payTomorrow(bank)
			bank.RequirePaidOnce(t, 30)
		})
	}
}

func TestRun_AFileOfUnchangedLinesCanStandForThem(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	first, _ := w.send("scheduled=5", payroll(5, tomorrow)...)
	part, _ := w.send("refused=2", payroll(2, tomorrow)...)
	rig.Equal(t, "offered", offered(w.Client, batchPage(part)), "replace")
	w.replace(part)
	rig.Equal(t, "cancelled", w.actOnBatch(part, "cancel"), "changed 2, left 0")
	w.AwaitCounts(first, "scheduled=3 cancelled=2")
}

func TestRun_WhoIsLeftOutIsShownAsLeftOut(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	first, second := w.sendTwoVersions()
	w.replace(second)
	lines := w.Payments(first)
	rig.Equal(t, "kinds", fmt.Sprintf("%s %s", lines[0].Kind, lines[4].Kind), "replaced left-out")
	w.expect(0, "status "+first, "1 replaced", "1 left out")
	rig.Contains(t, w.Get("/console/batches/"+first+"?kind=left-out"), ">left out<", "PESSOA EXEMPLO 5")
}

func TestRun_ALineThatAnEarlierCorrectionKeptCanStillBeLeftOut(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	w.correctTwice()
	last, _ := w.send("refused=28", mend(payroll(29, tomorrow), 0, 1)[1:]...)
	rig.Contains(t, w.replace(last), `"dropped":{"count":2,`)
	w.payTomorrow(bank)
	bank.RequirePaidOnce(t, 28)
}
