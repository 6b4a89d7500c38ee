package system

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// requireOwed checks the count of unpaid payments across batches, and that the list agrees with it.
func (w *world) requireOwed(what string, want int) {
	w.t.Helper()
	rig.Equal(w.t, what+": counted", rig.Decode[view.Breakdown](w.t, w.Get("/breakdown")).Unpaid.Count, want)
	_, page := w.listed("/payments?unpaid=true")
	rig.Equal(w.t, what+": listed", len(page.Payments), want)
}

func (w *world) requireUnpaidRows(id, want string) (text string) {
	w.t.Helper()
	content, rows := w.unpaid(id)
	rig.Equal(w.t, "the download's rows", rows, want)
	file, err := excelize.OpenReader(strings.NewReader(content))
	rig.Must(w.t, err)
	cells, err := file.GetRows(file.GetSheetName(0))
	rig.Must(w.t, err)
	return fmt.Sprint(cells)
}

func TestOwed_ALaterBatchMakesGoodUntilItComesBack(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, _ := withBank(t, env...)
		first, refused := w.send("refused=1", rig.ToClosedAccount(1, today))
		second, later := w.send("scheduled=1", rig.PixByAccount(1, tomorrow))
		rig.Equal(t, "paidBy, before it is paid", w.payment(refused[0]).PaidBy, splitter.PaymentID{})
		w.requireUnpaidRows(first, "Left out: number 1")

		w.clock.Set(string(tomorrow) + " 10:00")
		w.AwaitCounts(second, "settled=1")
		rig.Equal(t, "paidBy", w.payment(refused[0]).PaidBy, later[0].PaymentID)
		rig.Equal(t, "its batch", partsOf(w.Batch(first).Breakdown), "1 made good; unpaid 0, unseen 0")
		w.requireOwed("once paid", 0)
		w.requireUnpaidRows(first, "")
		w.Act(http.StatusConflict, pathOf(refused[0])+"/retry")
		w.expect(0, "payments "+first, "made good by payment "+later[0].PaymentID.String())

		w.Act(http.StatusOK, pathOf(later[0])+"/returned")
		rig.Equal(t, "paidBy, once that is back", w.payment(refused[0]).PaidBy, splitter.PaymentID{})
		rig.Equal(t, "unpaid in its batch", w.Batch(first).Breakdown.Unpaid.Count, 1)
		w.requireOwed("once it is back", 1)
		w.requireUnpaidRows(first, "R1")
	})
}

func TestOwed_IsCountedOnceHoweverOftenItIsExported(t *testing.T) {
	t.Parallel()
	for _, reference := range []string{"R1", ""} {
		w, _ := withBank(t)
		var ids []string
		for range 3 {
			id, _ := w.send("refused=1", withReference(reference, rig.ToClosedAccount(1, today)))
			ids = append(ids, id)
		}
		w.requireOwed("three exports", 1)
		rig.Equal(t, "unseen", w.overview().Unseen.Count, 1)
		w.requireListed("/remittances/"+ids[0]+"/payments?unpaid=true", reference)

		content, _ := w.unpaid(ids[0])
		w.AwaitCounts(w.upload("date="+string(today), withCell(t, content, "PIX key", "new@example.com")).BatchID, "settled=1")
		w.requireOwed("once it is resent", 0)
		for _, id := range ids {
			rig.Equal(t, "an export", partsOf(w.Batch(id).Breakdown), "1 made good; unpaid 0, unseen 0")
		}
	}
}

func TestOwed_CopiesOfARefusedPaymentAreOneDebt(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	first, original := w.send("scheduled=1", rig.Pix(1, tomorrow))
	w.send("refused=1", rig.Pix(1, tomorrow))
	third, copies := w.send("refused=1", rig.Pix(1, tomorrow))
	w.Act(http.StatusOK, pathOf(original[0])+"/cancel")
	w.requireOwed("an original and two copies", 1)

	w.Act(http.StatusOK, pathOf(copies[0])+"/retry")
	w.clock.Set(string(tomorrow) + " 10:00")
	w.AwaitCounts(third, "settled=1")
	w.requireOwed("once a copy is paid", 0)
	rig.Equal(t, "paidBy", w.Payments(first)[0].PaidBy, copies[0].PaymentID)
	bank.RequirePaidOnce(t, 1)
}

func TestOwed_ARefundOrNextMonthsSalaryIsOnlyAGuess(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	id, refused := w.send("refused=2", withReference("", rig.ToClosedAccount(1, today)), rig.ToClosedAccount(2, today))
	_, refund := w.send("settled=1", withReference("", withAmount(300, rig.Pix(1, today))))
	w.send("scheduled=1", rig.PixByAccount(2, "2027-02-05"))
	w.requireOwed("beside a refund and a salary", 2)
	rig.Contains(t, w.requireUnpaidRows(id, ", R2"), "still owed, unless", "2027-01-05", "R$ 3,00")
	rig.Equal(t, "a guess", w.payment(refused[0]).OrderedAgain.Guess, true)
	rig.Contains(t, w.Get("/console"+pathOf(refused[0])), "Still owed, unless", "Confirm that it was made good")
	rig.Contains(t, w.Get("/console"+pathOf(refused[0])+"/paid-by"), "R$ 3,00")

	w.expect(0, "paid-by --reason same "+refused[0].PaymentID.String(), "made good by")
	rig.Equal(t, "paidBy", w.payment(refused[0]).PaidBy, refund[0].PaymentID)
	rig.Contains(t, w.Act(http.StatusConflict, pathOf(refused[1])+"/paid-by", fmt.Sprintf(`"paidBy":%q`, refund[0].PaymentID)), "only one")
	w.Act(http.StatusUnprocessableEntity, pathOf(refused[1])+"/paid-by", `"paidBy":"nobody"`)
	w.requireUnpaidRows(id, "R2")
}

func TestOwed_OnePaymentMakesGoodOnlyOne(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	id, _ := w.send("refused=2", rig.ToClosedAccount(1, today), rig.ToClosedAccount(1, "2027-01-04"))
	w.send("settled=1", rig.PixByAccount(1, today))
	w.requireOwed("two debts and one payment", 1)
	w.requireUnpaidRows(id, "R1")
}

func TestOwed_AReferenceThatIsReusedSettlesNothing(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_HOLD_REPEATS=none")
	daily := func(o cnab.Order) cnab.Order { return withReference("DIARIA", o) }
	w.send("settled=1", daily(rig.PixByAccount(1, today)))
	_, refused := w.send("refused=1", daily(withAmount(777, rig.ToClosedAccount(1, today))))
	w.send("settled=1", daily(withAmount(777, rig.Pix(1, today))))
	rig.Equal(t, "a guess", w.payment(refused[0]).OrderedAgain.Guess, true)
	w.requireOwed("after the next day's", 1)
}

func TestOwed_AReplacedPaymentIsPaidByItsReplacement(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	_, old := w.send("scheduled=1", rig.Pix(1, tomorrow))
	id, mended := w.send("held=1", withAmount(5_000, rig.Pix(1, tomorrow)))
	w.Act(http.StatusOK, pathOf(mended[0])+"/replace")
	w.clock.Set(string(tomorrow) + " 10:00")
	w.AwaitCounts(id, "settled=1")
	rig.Equal(t, "paidBy", w.payment(old[0]).PaidBy, mended[0].PaymentID)
	rig.Equal(t, "its kind", w.payment(old[0]).Kind, payment.KindReplaced)
}

func TestOwed_AResendNamesOnlyThePayersOwn(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	acme := w.AddCustomer("acme", rig.CNPJ(1))
	_, refused := w.send("refused=1", rig.ToClosedAccount(1, today))
	resend := func(c rig.Client, name, number string) {
		sheet := "Nome;Valor;Chave;Reenvio de\n" + name + ";10,01;" + rig.Name() + "@example.com;" + number + "\n"
		receipt := c.Do(http.StatusAccepted, http.MethodPost, "/remittances?date="+string(today), []byte(sheet))
		c.AwaitCounts(rig.Decode[view.Batch](t, receipt.Body).BatchID, "settled=1")
	}
	resend(acme, "PESSOA EXEMPLO 1", refused[0].BankReference)
	resend(w.Client, "Bia", "999999")
	rig.Equal(t, "after another customer's, and one of no payment", w.payment(refused[0]).OrderedAgain, nil)
	resend(w.Client, "Caio", refused[0].BankReference)
	rig.Equal(t, "one with nothing in common is a guess", w.payment(refused[0]).OrderedAgain.Guess, true)
}
