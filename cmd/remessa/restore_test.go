package main

import (
	"net/http"
	"testing"

	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/rig"
)

// backUp returns the setting that starts a daemon on the copy.
func (w *world) backUp() string {
	w.t.Helper()
	folder := w.t.TempDir()
	output, status := w.command("backup", folder+"/journal.db")
	rig.Equal(w.t, output, status, 0)
	return "REMESSA_DATA=" + folder
}

func TestRestore_APaymentMadeOnAnEarlierDayIsNotRefused(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	restored := w.backUp()
	file := rig.Remessa(t, 1, rig.Pix(1, today), rig.Pix(2, today))
	id := w.Submit(file)
	w.AwaitCounts(id, "settled=2")

	w.clock.Set("2027-01-07 10:00")
	w.restart(restored)
	w.AwaitCounts(w.Submit(file), "held=2")
	rig.Contains(t, w.Payments(id)[0].Reason, "may have been paid since the backup")
	output, status := w.command("release", id, "--hold", "overdue", "--reason", "accepted on the 5th")
	rig.Equal(t, output, status, 0)
	w.Act(http.StatusOK, "/resume")
	w.AwaitCounts(id, "settled=2")
	bank.RequirePaidOnce(t, 2)

	_, late := w.send("refused=1", rig.Pix(3, today))
	rig.Equal(t, "a past date, once resumed", late[0].Code, lifecycle.CodeDate)
}

func TestRestore_ASearchGoesOnToOlderPayments(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	_, old := w.send("settled=1", rig.Pix(1, today))
	w.restart(w.backUp()) // A restore skips ten million numbers.
	w.send("pending=1", rig.Pix(2, today))

	output, _ := w.command("payments", "--search", old[0].Reference)
	rig.Contains(t, output, old[0].PaymentID.String())
	b := w.browse()
	b.open("/", "Your token")
	b.enter("token", rig.Token, "Sign out")
	b.enter("q", old[0].Reference, "Nothing in this part of the journal")
	b.press("Search older payments", old[0].BatchID, "First page")
}
