package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

func instruction(action cnab.Action, o cnab.Order) cnab.Order {
	o.Action = action
	return o
}

func TestInstructions_Cancel(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	sameReference := rig.Pix(5, tomorrow)
	sameReference.Reference = "R4"
	first, payments := w.send("settled=1 scheduled=4", rig.Pix(1, today), rig.Pix(2, tomorrow), rig.Pix(3, tomorrow), rig.Pix(4, tomorrow), sameReference)
	w.retorno(first, 1)
	quoting := func(n int, reference string) cnab.Order {
		o := instruction(cnab.Cancel, rig.Pix(n, tomorrow))
		o.BankReference, o.Reference = payments[n-1].BankReference, reference
		return o
	}

	second, _ := w.send("applied=4 refused=4",
		quoting(1, "R1"),      // too late
		quoting(2, "another"), // a nosso número with a stranger's seu número
		quoting(2, ""),        // by nosso número
		quoting(2, "R2"),      // the same again
		instruction(cnab.Cancel, rig.Pix(3, tomorrow)), // by seu número
		instruction(cnab.Cancel, rig.Pix(4, tomorrow)), // which two share, so the payee decides
		instruction(cnab.Cancel, rig.Pix(9, tomorrow)), // which names none
		instruction(cnab.ChangeAmount, sameReference))
	rig.Equal(t, "the instructions' retorno", rig.Codes(w.retorno(second, 1)), "AP BC BF BF BF BF BC AJ")
	w.AwaitCounts(first, "settled=1 scheduled=1 cancelled=3")
	history := w.payment(payments[2]).History
	rig.Contains(t, fmt.Sprint(history), "payer  cancelled 02 by the payer, on line 11 of batch "+second)

	w.clock.Set("2027-01-06 08:00")
	w.AwaitCounts(first, "settled=2 cancelled=3")
	rig.Equal(t, "paid", fmt.Sprint(bank.Paid()), "map[R1:[1001] R4:[1005]]")
}

func TestInstructions_DoNotReachAnotherPayer(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_PAYERS="+rig.Payer+","+rig.CPF(7))
	first, payments := w.send("scheduled=2", rig.Pix(1, tomorrow), rig.Pix(2, tomorrow))
	byNumber := instruction(cnab.Cancel, rig.Pix(1, tomorrow))
	byNumber.BankReference = payments[0].BankReference
	header := rig.Header("237", 1)
	header.Payer.TaxID = rig.CPF(7)
	var file strings.Builder
	rig.WriteRemessa(t, &file, header, slices.Values([]cnab.Order{byNumber, instruction(cnab.Cancel, rig.Pix(1, tomorrow)), rig.Pix(2, tomorrow)}))
	w.AwaitCounts(w.Submit([]byte(file.String())), "scheduled=1 refused=2")
	w.AwaitCounts(first, "scheduled=2")
}

func TestInstructions_DateBlockAndRelease(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	first, _ := w.send("scheduled=2 held=1", rig.Pix(1, tomorrow), rig.Pix(2, tomorrow), instruction(cnab.IncludeBlocked, rig.Pix(3, today)))
	second, _ := w.send("applied=2 refused=1",
		instruction(cnab.ChangeDate, rig.Pix(1, "2027-01-04")), instruction(cnab.ChangeDate, rig.Pix(1, today)), instruction(cnab.Block, rig.Pix(2, tomorrow)))
	rig.Equal(t, "retorno", rig.Codes(w.retorno(second, 1)), "AP BE BE")
	w.AwaitCounts(first, "settled=1 held=2")
	rig.Equal(t, "the new date", w.Payments(first)[0].Payment.Date, "2027-01-05")

	w.clock.Set("2027-01-06 09:00")
	w.send("applied=1", instruction(cnab.Release, rig.Pix(3, today)))
	w.AwaitCounts(first, "settled=2 held=1")
	rig.Equal(t, "paid", fmt.Sprint(bank.Paid()), "map[R1:[1001] R3:[1003]]")
}

func TestInstructions_CancelAndIncludeAgainPaysOnce(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	first, _ := w.send("scheduled=1", rig.Pix(1, tomorrow))
	second, _ := w.send("applied=1 scheduled=1", rig.Pix(1, tomorrow), instruction(cnab.Cancel, rig.Pix(1, tomorrow)))
	w.clock.Set("2027-01-06 08:00")
	w.AwaitCounts(second, "settled=1 applied=1")
	w.AwaitCounts(first, "cancelled=1")
	bank.RequirePaidOnce(t, 1)
}

func TestACancellationAndASettlementHaveOneWinner(t *testing.T) {
	t.Parallel()
	const count = 300
	w, bank := withBank(t, "REMESSA_WORKERS=4", "REMESSA_CONFIRM_WINDOW=64")
	start := make(chan struct{})
	bank.Intercept(func(http.ResponseWriter, *rig.Call) bool {
		<-start
		return false
	})
	orders := slices.Collect(rig.Many(1, count, today, rig.Pix))
	first, payments := w.send("pending=300", orders...)
	w.awaitPayment(payments[0], "sent", func(p view.Payment) bool { return p.Sent })

	// The workers go from the first and the cancellations from the last, so they meet.
	var cancellations []cnab.Order
	for _, o := range slices.Backward(orders) {
		cancellations = append(cancellations, instruction(cnab.Cancel, o))
	}
	file := rig.Remessa(t, 2, cancellations...)
	close(start)
	second := w.Submit(file)
	for _, id := range []string{first, second} {
		w.AwaitAnswer(id, ".ret", 1)
	}

	instructions, paid := w.Payments(second), bank.Paid()
	for i, p := range w.Payments(first) {
		outcome := fmt.Sprint(p.State, " ", instructions[count-1-i].State, " ", len(paid[p.Reference]))
		if outcome != "settled refused 1" && outcome != "cancelled applied 0" {
			t.Errorf("payment %d, its cancellation and the times paid: %s", i+1, outcome)
		}
	}
	t.Log(rig.Counts(w.Batch(first)))
}

func TestInstructions_ActOnlyOnAPaymentThatAgrees(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	first, payments := w.send("scheduled=4", renumbered("SALARIO", payroll(4, tomorrow))...)
	about := func(action cnab.Action, n int, date cnab.Date) cnab.Order {
		return instruction(action, withReference("SALARIO", rig.Pix(n, date)))
	}
	forgottenNumber, anothersNumber := about(cnab.Cancel, 3, tomorrow), about(cnab.Cancel, 8, tomorrow)
	forgottenNumber.BankReference, anothersNumber.BankReference = "000777777", payments[0].BankReference

	second, _ := w.send("applied=3 refused=5",
		about(cnab.Cancel, 9, tomorrow), about(cnab.ChangeDate, 9, today), anothersNumber,
		withAmount(5_000, about(cnab.Cancel, 1, tomorrow)), withKey("other@example.com", about(cnab.Cancel, 1, tomorrow)),
		withAmount(0, about(cnab.Cancel, 2, tomorrow)), forgottenNumber, about(cnab.ChangeDate, 4, "2027-01-08"))
	rig.Equal(t, "retorno", rig.Codes(w.retorno(second, 1)), "BC BC BC BC BC BF BF BE")
	var now []string
	for _, p := range w.Payments(first) {
		now = append(now, fmt.Sprint(p.State, " ", p.Payment.Date))
	}
	rig.Equal(t, "the payments", strings.Join(now, ", "), "scheduled 2027-01-06, cancelled 2027-01-06, cancelled 2027-01-06, scheduled 2027-01-08")
}

func TestInstructions_ACancellationThatFailsHoldsWhatIsIncludedForItsPayee(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	w.send("settled=1", rig.Pix(1, today))
	anew := func(cents int64, date cnab.Date) cnab.Order {
		return withReference(fmt.Sprint("N", cents), withAmount(cents, rig.Pix(1, date)))
	}
	sameBatch, sameFile := w.send("settled=1 held=1 refused=1", instruction(cnab.Cancel, rig.Pix(1, today)), anew(2_000, today), rig.Pix(2, today))
	rig.Contains(t, sameFile[1].Reason.String(), "a cancellation for this payee failed")
	rig.Contains(t, w.Act(http.StatusConflict, pathOf(sameFile[1])+"/replace"), "has been paid")

	w.clock.Set("2027-01-11 10:00")
	sixthDay, _ := w.send("held=1", anew(3_000, "2027-01-11"))
	// While these two are unsent, they would hold the payee's next payment as a correction of theirs.
	w.actOnBatch(sameBatch, "cancel")
	w.actOnBatch(sixthDay, "cancel")
	w.clock.Set("2027-01-12 10:00")
	w.send("settled=1", anew(4_000, "2027-01-12"))
	bank.RequirePaidOnce(t, 3)
}

func TestInstructions_CancellingAHeldCorrectionHoldsWhatItCorrects(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	first, _ := w.send("scheduled=1", rig.Pix(1, tomorrow))
	correction := withAmount(5_000, rig.Pix(1, tomorrow))
	second, _ := w.send("held=1", correction)
	w.send("applied=1", instruction(cnab.Cancel, correction))
	w.AwaitCounts(second, "cancelled=1")
	rig.Equal(t, "holds", fmt.Sprint(w.Payments(first)[0].Holds), "[instruction]")
}

func TestInstructions_BringingForwardNeedsApprovalAgain(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=2002")
	id, payments := w.send("held=2", payroll(2, "2027-01-20")...)
	w.as("bia").Act(http.StatusOK, "/remittances/"+id+"/release")
	w.send("applied=1", instruction(cnab.ChangeDate, rig.Pix(2, "2027-01-21")))
	w.send("applied=1", instruction(cnab.ChangeDate, rig.Pix(1, today)))
	rig.Equal(t, "awaits approval", w.AwaitCounts(id, "scheduled=1 held=1").AwaitsApproval, true)
	rig.Equal(t, "holds", fmt.Sprint(w.payment(payments[0]).Holds), "[approval]")
	w.Act(http.StatusForbidden, "/remittances/"+id+"/release")
	w.as("bia").Act(http.StatusOK, "/remittances/"+id+"/release")
	w.AwaitCounts(id, "settled=1 scheduled=1")
	bank.RequirePaidOnce(t, 1)
}
