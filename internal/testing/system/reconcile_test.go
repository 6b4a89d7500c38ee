package system

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/internal/web/view"
)

const exitNothingCompared = 3

// reconciled returns how many payments were compared, and each difference after its amount.
func (w *world) reconciled() string {
	w.t.Helper()
	r := rig.Decode[operator.Reconciliation](w.t, w.Get("/reconciliation"))
	var found []string
	for _, d := range r.Differences {
		found = append(found, fmt.Sprint(d.AmountCents, " ", d.Detail))
	}
	slices.Sort(found)
	return fmt.Sprint(r.Checked, ": ", strings.Join(found, "; "))
}

func TestReconcile_UnsentPaymentsAreNoAgreement(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	w.Act(http.StatusOK, "/pause")
	_, payments := w.send("pending=2", payroll(2, today)...)
	w.expect(exitNothingCompared, "reconcile", "Compared 0 payments")
	bank.SetResponse(payments[0].PaymentID.String(), `{"status": "pending"}`)
	rig.Equal(t, "result", w.reconciled(), "1: 1001 pending there, under an attempt that is not awaited here")
}

func TestReconcile_SeesWhatIsPendingThereAndOtherAmountsAndDestinations(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	_, payments := w.send("settled=4 refused=1", rig.ToClosedAccount(1, today), rig.Pix(2, today), rig.Pix(3, today), rig.TED(4, today), rig.TED(5, today))
	for i, response := range []string{
		`{"status": "pending"}`,
		`{"status": "settled", "amountCents": 9002}`,
		`{"status": "settled", "amountCents": 1003, "payee": {"pixKey": "p9@example.com"}}`,
		`{"status": "settled", "payee": {"account": "777-7"}}`,
		fmt.Sprintf(`{"status": "settled", "amountCents": 1005, "payee": {"taxId": "***.%s.%s-**"}}`, rig.CPF(5)[3:6], rig.CPF(5)[6:9]),
	} {
		bank.SetResponse(payments[i].PaymentID.String(), response)
	}
	rig.Equal(t, "result", w.reconciled(), "5: 1001 pending there, and refused here; 1002 the amount is R$ 90,02 there, and R$ 10,02 here; "+
		"1003 the destination there is not the one here; 1004 the destination there is not the one here")
}

func TestReconcile_GivesUpOnALookUpThatHangs(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{}, 1_000)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	t.Cleanup(silent.Close)
	w, _ := withBank(t)
	w.send("settled=3", payroll(3, today)...)
	w.restart("REMESSA_RAIL_LOOKUP_URL="+silent.URL, "REMESSA_RAIL_TIMEOUT=200ms")
	rig.Contains(t, w.Get("/console/reconcile"), "Payments as CSV")
	rig.Equal(t, "look-ups for opening the page", len(asked), 0)
	w.expect(2, "reconcile", "its look-up does not answer")
}

func TestReconcile_StarksLedger(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	_, paid := w.send("settled=2", rig.PixByAccount(1, today), rig.Boleto(2, today))
	double.Alter(paid[0].RailID, "accountNumber", "777-7")
	double.Set(starkdouble.Switches{SettleAfter: time.Hour})
	_, slow := w.send("pending=1", rig.Pix(3, today))
	w.awaitPayment(slow[0], "accepted", func(p view.Payment) bool { return p.RailID != "" })
	rig.Equal(t, "result", w.reconciled(), "3: 1001 the destination there is not the one here; 1003 sent, and the rail has given no outcome")
}

func TestRefund_APartLeavesAPixSettled(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	id, payments := w.send("settled=3", rig.Pix(1, today), rig.PixQR(2, today), rig.Pix(3, today))
	refund := func(p view.Payment, cents int64, reason string) {
		t.Helper()
		double.Refund(p.RailID, cents)
		w.awaitPayment(p, reason, func(p view.Payment) bool {
			return p.Attention == "partly-refunded" && strings.Contains(p.Reason.String(), reason)
		})
	}
	refund(payments[0], 300, "R$ 3,00 of it was refunded")
	w.Act(http.StatusOK, pathOf(payments[0])+"/acknowledge")
	refund(payments[1], 1, "R$ 0,01 of it was refunded")
	rig.Equal(t, "attention after the update was read again", w.payment(payments[0]).Attention, "")
	rig.Equal(t, "unpaid", w.Batch(id).Breakdown.Unpaid.Count, 0)
	rig.Equal(t, "reconciled", w.reconciled(), "3: ")

	double.Refund(payments[0].RailID, payments[0].AmountCents-300)
	w.AwaitCounts(id, "settled=2 returned=1")
	double.Set(starkdouble.Switches{HideStatement: true})
	refund(payments[2], 5, "does not say how much")
	rig.Equal(t, "states", w.standing(id), "returned, settled, settled")
}

func TestReconcile_LeavesOutWhatABankAccountPays(t *testing.T) {
	t.Parallel()
	w, _ := withLookUp(t)
	w.send("settled=1", rig.Pix(1, today))
	w.saveAccount(http.StatusCreated, "itau", rig.CNPJ(7), "341", `channel="folder"`)
	byFile := w.Payments(w.postBatch("account=itau", pixBatch("a", "", "")).BatchID)[0]
	w.awaitPayment(byFile, "in a file", func(p view.Payment) bool { return p.Sent })
	found := rig.Decode[operator.Reconciliation](t, w.Get("/reconciliation"))
	rig.Equal(t, "checked, and differences", [2]int{found.Checked, len(found.Differences)}, [2]int{1, 0})
}
