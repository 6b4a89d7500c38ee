package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// backUp returns the setting that starts a daemon on the copy.
func (w *world) backUp() string {
	w.t.Helper()
	if url := daemon.ReadConfig(w.Env).DatabaseURL; url != "" {
		backup := rig.NewSchema(w.t)
		w.t.Cleanup(func() {
			w.stop()
			rig.Must(w.t, backup.Drop())
		})
		rig.Must(w.t, rig.Schema{URL: url}.CopyTo(backup))
		rig.Must(w.t, journal.MarkRestored(w.t.Context(), journal.Location{URL: backup.URL}, w.clock.Now()))
		return "REMESSA_DATABASE_URL=" + backup.URL
	}
	folder := w.t.TempDir()
	output, status := w.command("backup", folder+"/journal.db")
	rig.Equal(w.t, output, status, 0)
	return "REMESSA_DATA=" + folder
}

// withLookUp returns a world on the http rail, which can ask without paying.
func withLookUp(t *testing.T) (*world, *rig.Bank) {
	t.Helper()
	bank := rig.NewBank(t)
	return newWorld(t, newClock(), append(bank.Env(), bank.LookUpEnv())...), bank
}

// restore starts the daemon on a backup, and waits until the rail has been asked.
func (w *world) restore(backup string) {
	w.t.Helper()
	w.restart(backup)
	w.awaitRecovery()
}

func (w *world) awaitRecovery() {
	w.t.Helper()
	rig.Await(w.t, "no payment to be in doubt", func() (int, bool) {
		n := w.overview().InDoubt
		return n, n == 0
	})
}

// submitAndSplit returns a batch's id once its instructions are applied and its repeats found.
func (w *world) submitAndSplit(file []byte) string {
	w.t.Helper()
	id := w.Submit(file)
	rig.Await(w.t, "batch "+id+" to be split", func() (view.Batch, bool) {
		b := w.Batch(id)
		return b, b.Published == b.Total
	})
	return id
}

// standing spells each payment's state and holds, as "settled, held restore".
func (w *world) standing(ids ...string) string {
	w.t.Helper()
	var all []string
	for _, id := range ids {
		for _, p := range w.Payments(id) {
			all = append(all, strings.Join(append([]string{string(p.State)}, p.Holds...), " "))
		}
	}
	return strings.Join(all, ", ")
}

// resumeAndDrain resumes sending, and waits until nothing is left to send today.
func (w *world) resumeAndDrain() {
	w.t.Helper()
	w.Act(http.StatusOK, "/resume")
	rig.Await(w.t, "nothing to be pending", func() ([]view.Batch, bool) {
		batches := w.Batches()
		return batches, !slices.ContainsFunc(batches, func(b view.Batch) bool { return b.Counts[payment.Pending] > 0 })
	})
}

func TestRestore_PaysNobodyTwiceAndCancelsNothingThatWasPaid(t *testing.T) {
	t.Parallel()
	refusing := answering(http.StatusOK, `{"status": "refused", "code": "PB"}`)
	for _, story := range []struct {
		name string
		// tell returns the backup, and the orders of the one file that came after it.
		tell              func(*world, *rig.Bank) (backup string, since []cnab.Order)
		asked, cannotTell string
	}{
		{
			name: "paid, and then cancelled and included too late",
			tell: func(w *world, _ *rig.Bank) (string, []cnab.Order) {
				id, _ := w.send("scheduled=1", rig.Pix(1, tomorrow))
				backup := w.backUp()
				w.clock.Set("2027-01-06 09:00")
				w.AwaitCounts(id, "settled=1")
				since := []cnab.Order{instruction(cnab.Cancel, rig.Pix(1, tomorrow)), withAmount(5_000, rig.Pix(1, tomorrow))}
				w.send("held=1 refused=1", since...)
				return backup, since
			},
			asked:      "settled, refused, held repeat restore",
			cannotTell: "held repeat restore unverified instruction, refused, held repeat restore unverified",
		},
		{
			name: "refused, and then sent anew",
			tell: func(w *world, bank *rig.Bank) (string, []cnab.Order) {
				id, payments := w.send("scheduled=1", rig.Pix(1, tomorrow))
				backup := w.backUp()
				bank.SetResponse(payments[0].PaymentID.String(), `{"status": "refused", "code": "PB"}`)
				w.clock.Set("2027-01-06 09:00")
				w.AwaitCounts(id, "refused=1")
				w.send("settled=1", rig.Pix(1, tomorrow))
				return backup, []cnab.Order{rig.Pix(1, tomorrow)}
			},
			asked:      "refused, settled",
			cannotTell: "held repeat restore unverified, held repeat restore unverified",
		},
		{
			name: "retried, and then exported again",
			tell: func(w *world, bank *rig.Bank) (string, []cnab.Order) {
				bank.Intercept(refusing) // The bank keeps no record of the first attempt.
				id, payments := w.send("refused=1", rig.Pix(1, today))
				backup := w.backUp()
				bank.Intercept(nil)
				w.Act(http.StatusOK, pathOf(payments[0])+"/retry")
				w.AwaitCounts(id, "settled=1")
				w.send("refused=1", rig.Pix(1, today))
				return backup, []cnab.Order{rig.Pix(1, today)}
			},
			asked:      "settled, refused",
			cannotTell: "held repeat restore unverified, held repeat restore unverified",
		},
	} {
		for _, lookUp := range []string{"working", "failing", "missing"} {
			t.Run(story.name+"/look-up "+lookUp, func(t *testing.T) {
				t.Parallel()
				w, bank := withLookUp(t)
				backup, since := story.tell(w, bank)
				want, calls := story.cannotTell, fmt.Sprint(bank.Calls())
				switch lookUp {
				case "working":
					want = story.asked
				case "failing":
					bank.FailLookUps(true)
				case "missing":
					w.Env = append(w.Env, "REMESSA_RAIL_LOOKUP_URL=")
				}

				w.restore(backup)
				first := w.Batches()[0].BatchID
				second := w.submitAndSplit(rig.Remessa(t, 2, since...))
				rig.Equal(t, "after the recovery", w.standing(first, second), want)

				// Even an operator who releases every batch unread pays nothing.
				for _, id := range []string{first, second} {
					rig.Contains(t, w.actOnBatch(id, "release", `"statementChecked":true`), "changed 0,")
				}
				w.resumeAndDrain()
				rig.Equal(t, "calls", fmt.Sprint(bank.Calls()), calls)
				bank.RequirePaidOnce(t, 1)
			})
		}
	}
}

func TestRestore_ABatchIsReleasedAtOnceExceptWhatIsTouched(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	id, payments := w.send("scheduled=4", payroll(4, tomorrow)...)
	w.restore(w.backUp())
	rig.Contains(t, w.Get("/health"), "paused after a restore")
	w.send("applied=1", instruction(cnab.ChangeDate, rig.Pix(3, "2027-01-07")))
	correction, _ := w.send("held=1", withAmount(5_000, rig.Pix(4, tomorrow)))
	w.clock.Set("2027-01-07 10:00")
	w.resumeAndDrain()
	rig.Equal(t, "once resumed", w.standing(id), "held restore, held restore, held restore instruction, held repeat restore")

	w.expect(0, "release --reason checked "+id, "Changed: 2 payments", "decide on it alone")
	w.AwaitCounts(id, "settled=2 held=2")
	w.Act(http.StatusOK, pathOf(payments[2])+"/release")
	w.AwaitCounts(id, "settled=3 held=1")
	w.AwaitCounts(correction, "held=1")
	bank.RequirePaidOnce(t, 3)
}

func TestRestore_AFileThatWasExportedAnewNeedsTheStatement(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	backup := w.backUp()
	w.send("settled=2", payroll(2, today)...)

	w.restore(backup)
	paid, _ := w.send("held=2", payroll(2, today)...) // It has another NSA, and so other ids.
	unpaid, _ := w.send("held=1", rig.Pix(3, today))
	w.resumeAndDrain()
	rig.Contains(t, w.Act(http.StatusConflict, "/remittances/"+paid+"/release"), "exported anew", "statement")
	w.expect(exitProblems, "release --reason go "+paid, "--statement-checked")
	for _, p := range w.Payments(paid) {
		w.Act(http.StatusOK, pathOf(p)+"/resolve", `"paid":true`)
	}
	w.AwaitCounts(paid, "settled=2")

	b := w.signIn()
	b.open("/console/batches/"+unpaid+"/release", "exported anew", "I have checked the statement")
	b.choose("[name=statementChecked]")
	b.enter("reason", "not on the statement", "1 payment changed")
	w.AwaitCounts(unpaid, "settled=1")
	bank.RequirePaidOnce(t, 3)
}

func TestRestore_APaymentMadeOnAnEarlierDayIsNotRefused(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	backup := w.backUp()
	file := rig.Remessa(t, 1, rig.Pix(1, today), rig.Pix(2, today))
	id := w.Submit(file)
	w.AwaitCounts(id, "settled=2")

	w.clock.Set("2027-01-07 10:00")
	w.restore(backup)
	w.AwaitCounts(w.Submit(file), "held=2")
	rig.Contains(t, w.Payments(id)[0].Reason.String(), "paid since the backup")
	w.expect(0, "release --statement-checked --reason accepted-on-the-5th "+id, "Changed: 2 payments")
	w.Act(http.StatusOK, "/resume")
	w.AwaitCounts(id, "settled=2")
	bank.RequirePaidOnce(t, 2)

	_, late := w.send("refused=1", rig.Pix(3, today))
	rig.Equal(t, "a past date, once resumed", late[0].Code, payment.CodeDate)
}

func TestRestore_ARecheckAsksAgainOnceTheLookUpWorks(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	id, _ := w.send("scheduled=2", rig.Pix(1, tomorrow), rig.Pix(2, "2027-01-07"))
	backup := w.backUp()
	w.clock.Set("2027-01-06 09:00")
	w.AwaitCounts(id, "settled=1 scheduled=1")

	bank.FailLookUps(true)
	w.restore(backup)
	rig.Equal(t, "unasked", w.standing(id), "held restore unverified, held restore unverified")
	bank.FailLookUps(false)
	w.actOnBatch(id, "recheck")
	w.awaitRecovery()
	rig.Equal(t, "asked", w.standing(id), "settled, held restore")
	bank.RequirePaidOnce(t, 1)
}

func TestRestore_ASearchGoesOnToOlderPayments(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	_, old := w.send("settled=1", rig.Pix(1, today))
	w.restart(w.backUp()) // A restore skips ten million numbers.
	w.send("held=1", rig.Pix(2, today))

	output, _ := w.command("payments", "--search", old[0].Reference)
	rig.Contains(t, output, old[0].PaymentID.String())
	b := w.signIn()
	b.enter("q", old[0].Reference, old[0].BatchID)
}
