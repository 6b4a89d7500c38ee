package system

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/testing/rig"
)

// sendTwoVersions sends a payroll for five, and then one that mends the first line, drops the fifth and adds a sixth.
func (w *world) sendTwoVersions() (first, second string) {
	w.t.Helper()
	first, _ = w.send("scheduled=5", payroll(5, tomorrow)...)
	mended := append(payroll(4, tomorrow), rig.Pix(6, tomorrow))
	mended[0].AmountCents = 5_000
	second, _ = w.send("held=2 refused=3", mended...)
	return first, second
}

func TestReplace_ABatchCancelsWhatItsNewVersionDrops(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	first, second := w.sendTwoVersions()
	path, dropped := "/remittances/"+second+"/replace", w.Payments(first)[4]

	plan := rig.Decode[operator.Result](t, w.Act(http.StatusOK, path, `"dryRun":true`))
	rig.Equal(t, "changed, left and dropped", fmt.Sprint(plan.Changed, plan.Left, plan.Dropped), "{2 6006} {0 0} {1 1005}")
	rig.Equal(t, "dropped", plan.DroppedPayments[0].PaymentID, dropped.PaymentID)
	w.expect(0, "replace --dry-run --reason look "+second, "dry run", "PESSOA EXEMPLO 5")
	rig.Contains(t, w.Act(http.StatusConflict, path, `"version":"another"`), "has changed")
	w.AwaitCounts(first, "scheduled=5")

	w.Act(http.StatusOK, path, fmt.Sprintf(`"version":%q`, plan.Version))
	w.expect(0, "replace --reason again "+second, "Changed: 0 payments")
	rig.Contains(t, fmt.Sprint(w.payment(dropped).History), "left out of batch "+second)
	rig.Equal(t, "nothing needs a person", w.overview().NeedsNobody(), true)
	w.clock.Set("2027-01-06 08:00")
	w.AwaitCounts(first, "settled=3 cancelled=2")
	w.AwaitCounts(second, "settled=5")
	rig.Equal(t, "paid", fmt.Sprint(bank.Paid()), "map[R1:[5000] R2:[1002] R3:[1003] R4:[1004] R6:[1006]]")
}

func TestReplace_InTheConsole(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	first, second := w.sendTwoVersions()
	b := w.signIn()
	b.open("/console/batches/"+second, "2 held")
	b.press("Replace the earlier version", "2 payments will change", "1 payment of the earlier version will be cancelled", "PESSOA EXEMPLO 5")
	b.look("replace")
	b.enter("reason", "mended", "2 payments changed", "now cancelled")
	w.AwaitCounts(first, "scheduled=3 cancelled=2")

	_, again := w.send("held=1", withAmount(6_000, rig.Pix(2, tomorrow)))
	b.open("/console"+pathOf(again[0]), "differs in amount", "See the other one, which is scheduled")
	b.press("Replace the earlier one", "Replace the earlier one?")
	b.enter("reason", "mended again", "Replaced", "mended again")
	w.AwaitCounts(again[0].BatchID, "scheduled=1")
	w.AwaitCounts(first, "scheduled=2 cancelled=3")
}
