package system

import (
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

func TestFinding_ItsPageStopsTheCalls(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	p := w.sendUnanswered(bank, rig.Pix(1, today))[0]
	rig.Contains(t, w.Get("/console"+pathOf(p)+"/resolve"), "Nothing more is sent about this payment")
	version := w.payment(p).Version

	bank.Intercept(nil)
	w.Act(http.StatusOK, "/resume")
	w.awaitPayment(p, "put off", func(p view.Payment) bool { return p.DueAt.After(w.clock.Now().Add(time.Minute)) })
	rig.Equal(t, "it waits for", w.payment(p).WaitsFor, payment.WaitFinding)
	w.Act(http.StatusOK, pathOf(p)+"/resolve", `"paid":false`, fmt.Sprintf(`"version":%q`, version))
	w.Act(http.StatusOK, pathOf(p)+"/retry")
	w.AwaitCounts(p.BatchID, "settled=1")
	bank.RequirePaidOnce(t, 1)
}

func TestFinding_AsksTheLookUp(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	payments := w.sendUnanswered(bank, payroll(3, today)...)
	bank.SetResponse(payments[0].PaymentID.String(), `{"status": "settled"}`)
	bank.SetResponse(payments[1].PaymentID.String(), `{"status": "pending"}`)
	rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[0])+"/resolve", `"paid":false`), "the rail has paid it")
	rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[1])+"/resolve", `"paid":false`), "has not finished")
	rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[2])+"/resolve", `"paid":true`), "no record of it")
	w.Act(http.StatusOK, pathOf(payments[2])+"/resolve", `"paid":false`)

	bank.SetResponse(payments[2].PaymentID.String(), `{"status": "settled"}`)
	rig.Contains(t, w.Act(http.StatusOK, "/remittances/"+payments[2].BatchID+"/retry"), "it was not sent again, since the rail has paid it")
	rig.Equal(t, "attention", w.payment(payments[2]).Attention, payment.PaidAfterAll)
}

func TestRecheck_SaysWhatTheRailAnswered(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	p := w.sendUnanswered(bank, rig.Pix(1, today))[0]
	recheck := "recheck --reason asking " + p.PaymentID.String()
	w.expect(0, recheck, "the rail has no record of it")
	bank.FailLookUps(true)
	w.expect(0, recheck, "the rail cannot tell: the rail answered 404")
	w.restart("REMESSA_RAIL_LOOKUP_URL=")
	w.expect(0, recheck, "the rail was not asked: sending is paused")
	w.expect(0, "recheck --reason asking "+p.BatchID, "no answer about 1 payment, or was not asked")
}

func TestASentPaymentIsAskedAboutOnlyWhereItWasSent(t *testing.T) {
	t.Parallel()
	w, first := withLookUp(t)
	p := w.sendUnanswered(first, rig.Pix(1, today))[0]
	second := rig.NewBank(t)
	w.restart(append(second.Env(), second.LookUpEnv())...)
	w.Act(http.StatusConflict, pathOf(p)+"/cancel") // That it is absent there says nothing.
	w.Act(http.StatusOK, "/resume")
	w.send("settled=1", rig.Pix(2, today))
	w.awaitPayment(p, "left for its own rail", func(p view.Payment) bool { return p.WaitsFor == payment.WaitOtherRail && p.Reason.String() != "" })
	rig.Equal(t, "calls at the second gateway", second.Calls()[p.PaymentID.String()], 0)
	rig.Equal(t, "failing", rig.Decode[operator.Overview](t, w.Get("/status")).Failing, 1)

	name := regexp.MustCompile(`sent to (\S+),`).FindStringSubmatch(w.payment(p).Reason.String())[1]
	w.restart("REMESSA_RAIL_FORMERLY=" + name)
	w.clock.Advance(time.Minute)
	w.AwaitCounts(p.BatchID, "settled=1")
}

func TestRestore_StartsWithTheSameRailAtANewAddress(t *testing.T) {
	t.Parallel()
	w, _ := withLookUp(t)
	w.send("settled=1", rig.Pix(1, today))
	backup := w.backUp()
	w.stop()
	second := rig.NewBank(t)
	w.Env = append(w.Env, append(second.Env(), second.LookUpEnv(), backup)...)
	c := daemon.ReadConfig(w.Env)
	rig.Must(t, c.Validate())
	_, err := daemon.New(t.Context(), c, w.timing, w.clock.Now, slog.New(slog.DiscardHandler))
	rig.Contains(t, fmt.Sprint(err), "knows what was paid since the backup")
	w.restart("REMESSA_RAIL_FORMERLY=" + regexp.MustCompile(`only (\S+) knows`).FindStringSubmatch(fmt.Sprint(err))[1])
}

func TestWhatFormat2SentIsAskedAboutOnlyAtTheRailThatMigratedIt(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		w, second := migratedFormat2(t, old), rig.NewBank(t)
		p := storedPayments(t, old)("unanswered.rem", "R51")
		w.clock.Advance(time.Hour)
		w.restart(append(second.Env(), second.LookUpEnv())...)
		rig.Contains(t, w.Act(http.StatusOK, pathOf(p)+"/recheck"), "only that rail knows its key")
	})
}

func TestAnActionDoesNoMoreThanItShowed(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	payments := w.sendUnanswered(bank, payroll(2, today)...)
	cancel := "/remittances/" + payments[0].BatchID + "/cancel"
	bank.SetResponse(payments[1].PaymentID.String(), `{"status": "pending"}`)
	plan := rig.Decode[operator.Result](t, w.Act(http.StatusOK, cancel, `"dryRun":true`))
	rig.Equal(t, "shown", plan.Changed, payment.Tally{Count: 1, Cents: 1001})

	seen := fmt.Sprintf(`"version":%q`, plan.Version)
	bank.SetResponse(payments[1].PaymentID.String(), `{"status": "absent"}`)
	w.Act(http.StatusConflict, cancel, seen)
	bank.SetResponse(payments[1].PaymentID.String(), `{"status": "pending"}`)
	rig.Equal(t, "done", rig.Decode[operator.Result](t, w.Act(http.StatusOK, cancel, seen)).Changed, plan.Changed)
}

func TestAnActionChangesNoOtherPaymentOfTheSameSize(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	payments := w.sendUnanswered(bank, payroll(2, today)...)
	smaller, larger := payments[0].PaymentID.String(), payments[1].PaymentID.String()
	cancel := "/remittances/" + payments[0].BatchID + "/cancel"
	bank.SetResponse(smaller, `{"status": "pending"}`)
	plan := rig.Decode[operator.Result](t, w.Act(http.StatusOK, cancel, `"dryRun":true`))
	rig.Equal(t, "shown", plan.Changed, payment.Tally{Count: 1, Cents: 1002})

	bank.SetResponse(smaller, `{"status": "absent"}`)
	bank.SetResponse(larger, `{"status": "pending"}`)
	done := rig.Decode[operator.Result](t, w.Act(http.StatusOK, cancel, fmt.Sprintf(`"version":%q`, plan.Version)))
	rig.Equal(t, "cancelled", done.Changed.Count, 0)
	rig.Equal(t, "left", done.Left.Count, 2)
}
