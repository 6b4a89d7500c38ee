package system

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

func (w *world) history(p view.Payment) string {
	w.t.Helper()
	var lines []string
	for _, e := range w.payment(p).History {
		lines = append(lines, e.Actor+" "+string(e.Event))
	}
	return strings.Join(lines, ", ")
}

func (w *world) actOnBatch(id, action string, members ...string) string {
	w.t.Helper()
	result := rig.Decode[operator.Result](w.t, w.Act(http.StatusOK, "/remittances/"+id+"/"+action, members...))
	return fmt.Sprintf("changed %d, left %d", result.Changed.Count, result.Left.Count)
}

func TestACancellationIsInTheNextRetorno(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	id, payments := w.send("settled=1 scheduled=1", rig.Pix(1, today), rig.Pix(2, tomorrow))
	w.retorno(id, 1)
	w.Act(http.StatusConflict, pathOf(payments[0])+"/cancel")
	w.Act(http.StatusOK, pathOf(payments[1])+"/cancel")
	rig.Equal(t, "retorno", rig.Codes(w.retorno(id, 2)), "02")
}

func TestASentPaymentIsResolvedOnlyByAFinding(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	bank.Intercept(answering(http.StatusOK, `{"status": "pending"}`))
	id, payments := w.send("pending=2", rig.Pix(1, today), rig.Pix(2, today))
	for _, p := range payments {
		w.awaitPayment(p, "waiting to be asked about", waitsToBeAsked)
	}
	w.Act(http.StatusOK, "/pause")
	paid, unpaid := pathOf(payments[0]), pathOf(payments[1])
	for _, action := range []string{"/cancel", "/release", "/retry"} {
		w.Act(http.StatusConflict, paid+action)
	}
	rig.Contains(t, w.Act(http.StatusConflict, paid+"/resolve", `"paid":true`), "may still take effect")
	w.Act(http.StatusNotFound, "/remittances/"+id+"/resolve", `"paid":true`)

	w.clock.Advance(6 * time.Minute)
	rig.Await(t, "both to be listed as unknown", func() (int, bool) {
		n := len(rig.Decode[operator.Overview](t, w.Get("/status")).Unknown)
		return n, n == 2
	})
	rig.Equal(t, "while unknown", rig.Codes(w.retorno(id, 1)), "BD BD")
	w.Act(http.StatusUnprocessableEntity, paid+"/resolve")
	for range 2 {
		w.Act(http.StatusOK, paid+"/resolve", `"paid":true`, `"railId":"E1"`)
		w.Act(http.StatusOK, unpaid+"/resolve", `"paid":false`)
	}
	rig.Equal(t, "after the findings", rig.Codes(w.retorno(id, 2)), "00 PA")
	rig.Equal(t, "history", w.history(payments[0]), "admin accepted, remessa sent, admin found paid")

	bank.Intercept(nil)
	w.Act(http.StatusOK, "/resume")
	w.Act(http.StatusOK, unpaid+"/retry")
	w.AwaitCounts(id, "settled=2")
	w.Act(http.StatusOK, unpaid+"/retry")
	rig.Equal(t, "calls for the new attempt", bank.Calls()[payments[1].PaymentID.String()+"-2"], 1)
	rig.Equal(t, "paid", fmt.Sprint(bank.Paid()), "map[R2:[1002]]")
}

func TestPause_LastsAcrossRestarts(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	for range 2 {
		w.Act(http.StatusOK, "/pause")
	}
	w.restart()
	id, payments := w.send("pending=2", rig.Pix(1, today), rig.Pix(2, today))
	other, _ := w.send("pending=1", rig.Pix(3, today))
	w.awaitPayment(payments[1], "parked", func(p view.Payment) bool { return !p.DueAt.IsZero() })
	rig.Contains(t, w.Get("/health"), "paused by an operator")
	rig.Equal(t, "calls while paused", len(bank.Calls()), 0)

	rig.Equal(t, "pausing one batch", w.actOnBatch(id, "pause"), "changed 2, left 0")
	w.Act(http.StatusOK, "/resume")
	w.AwaitCounts(other, "settled=1")
	w.AwaitCounts(id, "held=2")
	rig.Equal(t, "resuming it", w.actOnBatch(id, "resume"), "changed 2, left 0")
	w.AwaitCounts(id, "settled=2")
	bank.RequirePaidOnce(t, 3)
}

func TestTheRateCapSpacesRequests(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, "REMESSA_RAIL_RATE=20")
	start := time.Now()
	w.AwaitCounts(w.Submit(rig.JSONBatch("b", 1, 21)), "settled=21")
	// Only a lower bound, which no slow machine can fail.
	rig.Equal(t, "21 requests took a second", time.Since(start) >= time.Second, true)
	bank.RequirePaidOnce(t, 21)
}

func TestRetention_KeepsWhatStopsAnOldFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &rig.Clock{}, "REMESSA_RETENTION_DAYS=30")
	day := rig.Today()
	old, payments := w.send("settled=1 refused=1", rig.Pix(1, day), rig.ToClosedAccount(2, day))
	open, _ := w.send("scheduled=1", rig.Pix(3, cnab.DateOf(time.Now().AddDate(0, 11, 0))))
	w.retorno(old, 1)
	w.retorno(open, 1)
	w.Drop("PESSOA EXEMPLO 1.rem", []byte("junk"))
	w.AwaitAnswer("PESSOA", ".rejected.txt", 1)
	w.AwaitEmptyInbox()
	rig.Await(t, "the dead letter", func() (bool, bool) { return false, strings.Contains(w.Get("/metrics"), "remessa_dlq_depth 1\n") })

	rig.Equal(t, "refusals that nobody has seen", w.overview().Unseen.Count, 1)
	w.clock.Advance(31 * 24 * time.Hour)
	w.restart()
	w.log.Await(t, `was removed" batches=1 deadLetters=1`)
	rig.Equal(t, "the payment's details are gone", w.payment(payments[0]).Payment == nil, true)
	rig.Equal(t, "the counts stay", rig.Counts(w.Batch(old)), "settled=1 refused=1")
	rig.Equal(t, "unseen refusals past retention", w.overview().Unseen.Count+len(w.overview().UnseenIn), 0)
	rig.Equal(t, "an open batch is left", w.Payments(open)[0].Payment.Payee.Name, "PESSOA EXEMPLO 3")
	for _, path := range []string{"/remittances/" + old + "/original", "/remittances/" + old + "/receipts", pathOf(payments[0]) + "/receipt"} {
		w.Do(http.StatusGone, http.MethodGet, path, nil)
		rig.Contains(t, w.follow(http.StatusGone, path), "No longer kept", "past the retention period")
	}
	w.stop()
	for _, name := range append(rig.List(w.Data, "journal", ""), rig.List(w.Data, "queue", "")...) {
		for _, personal := range []string{"PESSOA EXEMPLO 1", "PESSOA EXEMPLO 2", "pessoa exemplo 1", "p1@example.com", rig.CPF(1)} {
			rig.Equal(t, name+" has "+personal, strings.Contains(string(rig.Read(t, w.Data, name)), personal), false)
		}
	}
	rig.Equal(t, "rejected files", len(rig.List(w.Data+"/rejected", "", "")), 0)

	w.restart()
	rig.Contains(t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances", rig.Remessa(t, 1, rig.Pix(1, day), rig.ToClosedAccount(2, day))).Body, `"replayed":true`)
}

func TestALateAnswerOfPaidOutranksAFinding(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, "REMESSA_RAIL_TIMEOUT=5m")
	asked, answer := make(chan struct{}), make(chan struct{})
	bank.Intercept(func(http.ResponseWriter, *rig.Call) bool {
		close(asked)
		<-answer
		return false
	})
	id, payments := w.send("pending=1", rig.Pix(1, today))
	<-asked
	w.Act(http.StatusOK, "/pause")
	w.clock.Advance(6 * time.Minute)
	w.Act(http.StatusOK, pathOf(payments[0])+"/resolve", `"paid":false`)
	w.Act(http.StatusOK, pathOf(payments[0])+"/retry")
	close(answer)
	w.AwaitCounts(id, "settled=1")
	bank.RequirePaidOnce(t, 1)
}

func TestRelease_OfAPausedBatchDoesNotWaveARepeatThrough(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	w.send("settled=1", rig.Pix(1, today))
	again := rig.Pix(1, today)
	again.Reference = "another"
	id, _ := w.send("held=1", again)
	w.Act(http.StatusOK, "/remittances/"+id+"/pause")
	output, status := w.command("release", id, "--reason", "meant as a resume")
	rig.Contains(t, output, "it is paused, and also held as repeat")
	rig.Equal(t, "exit status", status, exitProblems)
	w.Act(http.StatusOK, "/remittances/"+id+"/resume")
	rig.Equal(t, "holds", fmt.Sprint(w.Payments(id)[0].Holds), "[repeat]")
	bank.RequirePaidOnce(t, 1)
}

func TestRelease_SaysThatApprovalComesFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	id, _ := w.send("held=1", rig.Pix(1, today))
	output, status := w.command("release", id, "--hold", "all", "--reason", "go")
	rig.Contains(t, output, "the batch awaits approval")
	rig.Equal(t, "exit status", status, exitProblems)
	w.Act(http.StatusOK, "/remittances/"+id+"/cancel")
	rig.Equal(t, "awaits approval once cancelled", w.Batch(id).AwaitsApproval, false)
}
