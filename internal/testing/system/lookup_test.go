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

// sendUnanswered returns payments that were sent and have no outcome, with sending paused.
func (w *world) sendUnanswered(bank *rig.Bank, orders ...cnab.Order) []view.Payment {
	w.t.Helper()
	bank.Intercept(answering(http.StatusOK, `{"status": "pending"}`))
	_, payments := w.send(fmt.Sprint("pending=", len(orders)), orders...)
	w.pauseOnceAsked(payments...)
	return payments
}

// pauseOnceAsked pauses sending when the payments have been sent, and lets their calls' deadlines pass.
func (w *world) pauseOnceAsked(payments ...view.Payment) {
	w.t.Helper()
	for _, p := range payments {
		w.awaitPayment(p, "sent", isSent)
	}
	w.Act(http.StatusOK, "/pause")
	for _, p := range payments {
		w.awaitPayment(p, "waiting to be asked about", waitsToBeAsked)
	}
	w.clock.Advance(6 * time.Minute)
}

func TestLookUp_RechecksWhilePaused(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	payments := w.sendUnanswered(bank, payroll(4, today)...)
	id, calls := payments[0].BatchID, fmt.Sprint(bank.Calls())
	for i, status := range []string{"settled", "refused", "returned"} {
		bank.SetResponse(payments[i].PaymentID.String(), `{"status": "`+status+`"}`)
	}
	w.expect(0, "recheck --reason asking "+payments[0].PaymentID.String(), "settled")
	w.actOnBatch(id, "recheck")
	rig.Equal(t, "states", w.standing(id), "settled, refused, returned, pending")
	rig.Equal(t, "calls that could pay", fmt.Sprint(bank.Calls()), calls)
}

func TestLookUp_LetsAPaymentThatNeverArrivedBeCancelled(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	payments := w.sendUnanswered(bank, payroll(2, today)...)
	absent, arrived := pathOf(payments[0])+"/cancel", pathOf(payments[1])+"/cancel"
	bank.SetResponse(payments[1].PaymentID.String(), `{"status": "pending"}`)

	w.clock.Advance(-6 * time.Minute)
	w.Act(http.StatusConflict, absent) // Its call may still arrive.
	w.clock.Advance(6 * time.Minute)
	bank.FailLookUps(true)
	w.Act(http.StatusConflict, absent)
	bank.FailLookUps(false)
	w.Act(http.StatusConflict, arrived)
	w.Act(http.StatusOK, absent)
	rig.Equal(t, "states", w.standing(payments[0].BatchID), "cancelled, pending")
	rig.Equal(t, "history", w.history(payments[0]), "admin accepted, remessa sent, admin cancelled")
}

func TestLookUp_Reconciles(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	_, payments := w.send("settled=3", payroll(3, today)...)
	w.expect(0, "reconcile", "Differences: 0")

	bank.SetResponse(payments[1].PaymentID.String(), `{"status": "absent"}`)
	bank.SetResponse(payments[2].PaymentID.String()+"-2", `{"status": "settled", "railId": "again"}`)
	var found []string
	for _, d := range rig.Decode[operator.Reconciliation](t, w.Get("/reconciliation")).Differences {
		found = append(found, fmt.Sprint(d.AmountCents, " ", d.Detail))
	}
	rig.Equal(t, "differences", strings.Join(found, "; "), "1002 settled here, and not paid there; 1003 paid twice there")
	bank.FailLookUps(true)
	w.expect(exitProblems, "reconcile", "the rail cannot tell")

	w.restart("REMESSA_RAIL_LOOKUP_URL=")
	output, _ := w.command("reconcile")
	rig.Contains(t, output, "REMESSA_RAIL_LOOKUP_URL")
	rig.Equal(t, "it claims agreement with no provider to compare with", strings.Contains(output, "Differences: 0"), false)
}
