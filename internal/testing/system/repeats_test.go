package system

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

func withReference(reference string, o cnab.Order) cnab.Order {
	o.Reference = reference
	return o
}

func withAmount(cents int64, o cnab.Order) cnab.Order {
	o.AmountCents = cents
	return o
}

func withKey(key string, o cnab.Order) cnab.Order {
	o.Payee.PixKey = key
	return o
}

func withAccount(account string, o cnab.Order) cnab.Order {
	o.Payee.Account = account
	return o
}

func withDocument(taxID string, o cnab.Order) cnab.Order {
	o.Payee.TaxID = taxID
	return o
}

// payroll returns a PIX for each of the people from 1 to count.
func payroll(count int, date cnab.Date) []cnab.Order {
	return slices.Collect(rig.Many(1, count, date, rig.Pix))
}

// renumbered gives each order the reference that a format makes of its position.
func renumbered(format string, orders []cnab.Order) []cnab.Order {
	for i := range orders {
		orders[i].Reference = strings.ReplaceAll(format, "#", fmt.Sprint(i+1))
	}
	return orders
}

func (w *world) overview() *operator.Overview {
	w.t.Helper()
	return rig.Decode[*operator.Overview](w.t, w.Get("/status"))
}

// requireRepeat requires that a payment is held, and names the one that it repeats.
func (w *world) requireRepeat(p, original view.Payment) {
	w.t.Helper()
	p = w.payment(p)
	if !slices.Contains(p.Holds, "repeat") || p.Repeats == nil || p.Repeats.PaymentID != original.PaymentID {
		w.t.Fatalf("want a repeat of %s, got %s %v, repeating %+v: %s", original.PaymentID, p.State, p.Holds, p.Repeats, p.Reason)
	}
}

func TestRepeats(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	_, earlier := w.send("settled=6 refused=1", rig.Pix(1, today), rig.Pix(2, today), rig.Pix(3, today), rig.Pix(4, today),
		rig.Pix(5, today), rig.Boleto(6, today), rig.ToClosedAccount(7, today))

	id, payments := w.send("held=6 refused=2",
		rig.Pix(1, today), rig.Pix(1, today), // One is a copy, and the other is that line pasted twice.
		rig.Pix(2, "2027-01-09"), rig.Pix(3, "2027-01-25"),
		withReference("new", rig.Pix(4, today)), withReference("new", rig.Pix(5, tomorrow)),
		withReference("new", rig.Boleto(6, "2027-06-01")), rig.ToClosedAccount(7, today))
	rig.Equal(t, "retorno", rig.Codes(w.retorno(id, 1)), "BB BD BD BD BD BD BD PC")
	rig.Contains(t, payments[0].Reason.String(), earlier[0].PaymentID.String())
	for i, p := range payments[2:7] {
		w.requireRepeat(p, earlier[i+1])
	}

	// The payer's own release is no verdict on a repeat.
	w.send("refused=1", instruction(cnab.Release, rig.Pix(2, today)))
	w.Act(http.StatusOK, pathOf(payments[4])+"/release")
	w.AwaitCounts(id, "settled=1 held=5 refused=2")
	rig.Equal(t, "paid after a person's release", len(bank.Paid()["new"]), 1)

	w.AwaitCounts(w.Submit(rig.JSONBatch("j1", 50, 1)), "settled=1")
	w.AwaitCounts(w.Submit(bytes.Replace(rig.JSONBatch("j2", 50, 1), []byte("R50"), []byte("other"), 1)), "settled=1")
	w.AwaitCounts(w.Submit(rig.JSONBatch("j3", 50, 1)), "refused=1")

	w.restart("REMESSA_HOLD_REPEATS=none")
	w.send("settled=1 refused=1", withReference("newer", rig.Pix(4, today)), rig.Pix(2, today))
}

func TestRepeats_ThatArriveAtTheSameMoment(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, "REMESSA_CONFIRM_WINDOW=64")
	var senders sync.WaitGroup
	for nsa := range 6 {
		file := rig.Remessa(t, nsa+1, slices.Collect(rig.Many(1, 50, today, rig.Kinds...))...)
		senders.Go(func() { _, _ = w.Try(http.MethodPost, "/remittances", file) })
	}
	senders.Wait()
	batches := w.Batches()
	rig.Equal(t, "batches", len(batches), 6)
	w.AwaitCounts(batches[5].BatchID, "settled=50")
	for _, b := range batches[:5] {
		w.AwaitCounts(b.BatchID, "refused=50")
	}
	bank.RequirePaidOnce(t, 50)
}

func TestRepeats_AMendedLineIsHeld(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	// With another document and reference, only the destination can show that the payee is the same.
	disguised := func(o cnab.Order) cnab.Order { return withDocument(rig.CPF(900), withReference("new"+o.Reference, o)) }
	byISPB := disguised(rig.PixByAccount(4, today))
	byISPB.Payee.Bank = ""
	cases := []struct {
		name         string
		first, again cnab.Order
		differs      string
	}{
		{"amount", rig.Pix(1, today), withAmount(5_000, rig.Pix(1, today)), "amount"},
		{"account", rig.TED(2, today), withAccount("777-1", rig.TED(2, today)), "destination"},
		{"key", rig.Pix(3, today), withKey("new@example.com", rig.Pix(3, today)), "destination"},
		{"bank code, then ISPB", rig.TED(4, today), byISPB, "reference document destination"},
		{"no check digit", rig.TED(5, today), disguised(withAccount("200005", rig.TED(5, today))), "reference document destination"},
		{"a QR code, then its key", rig.PixQR(6, today), disguised(rig.Pix(6, today)), "reference document destination"},
		{"a boleto with interest", rig.Boleto(7, today), withReference("late", withAmount(1_100, rig.Boleto(7, "2027-01-20"))), "amount date reference"},
		{"a week later", rig.Pix(8, today), rig.Pix(8, "2027-01-12"), "date"},
	}
	for _, c := range cases {
		t.Log(c.name)
		_, first := w.send("settled=1", c.first)
		_, again := w.send("held=1", c.again)
		w.requireRepeat(again[0], first[0])
		rig.Equal(t, c.name+" differs in", strings.Join(again[0].Repeats.Differs, " "), c.differs)
		rig.Contains(t, again[0].Reason.String(), first[0].PaymentID.String(), "settled")
	}
	bank.RequirePaidOnce(t, len(cases))
}

func TestRepeats_ARunThatIsExportedAgain(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name   string
		again  []cnab.Order
		counts string
	}{
		{"a day later with blank references", renumbered("", payroll(4, tomorrow)), "held=4"},
		{"a day later with new references", renumbered("N#", payroll(4, tomorrow)), "held=4"},
		{"a week later with the same references", payroll(4, "2027-01-12"), "held=4"},
		{"with one more person", payroll(5, today), "settled=1 refused=4"},
		{"next week's wages, under new references", renumbered("N#", payroll(4, "2027-01-12")), "scheduled=4"},
		{"a day past the window, under the same references", payroll(4, "2027-01-26"), "scheduled=4"},
		{"next month's salaries, under the same references", payroll(4, "2027-02-05"), "scheduled=4"},
		{"other people, numbered from 1 again", renumbered("R#", slices.Collect(rig.Many(11, 4, today, rig.Pix))), "settled=4"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w, _ := withBank(t)
			first, _ := w.send("settled=4", payroll(4, today)...)
			again, _ := w.send(c.counts, c.again...)
			if c.counts == "held=4" {
				rig.Equal(t, "a version of", w.Batch(again).VersionOf, first)
			}
		})
	}
}

func TestRepeats_ARetryAfterThePayeeWasPaidAtAnotherAccount(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	bank.Intercept(answering(http.StatusOK, `{"status": "refused", "code": "PB"}`))
	_, refused := w.send("refused=1", rig.TED(1, today))
	bank.Intercept(nil)
	_, paid := w.send("settled=1", withAccount("777-1", rig.TED(1, today)))
	w.Act(http.StatusConflict, pathOf(refused[0])+"/retry")
	rig.Equal(t, "paidBy", w.payment(refused[0]).PaidBy, paid[0].PaymentID)
	bank.RequirePaidOnce(t, 1)
}

func TestRepeats_EveryDateThatAPaymentHadCounts(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	id, payments := w.send("scheduled=1 held=1", instruction(cnab.IncludeBlocked, rig.Pix(1, today)), rig.Pix(2, tomorrow))
	w.send("applied=1", instruction(cnab.ChangeDate, rig.Pix(2, "2027-03-01")))
	_, atItsFirstDate := w.send("refused=1", rig.Pix(2, tomorrow))
	rig.Equal(t, "code", atItsFirstDate[0].Code, payment.CodeRepeat)
	_, atItsNewDate := w.send("held=1", withReference("new", rig.Pix(2, "2027-03-01")))
	w.requireRepeat(atItsNewDate[0], payments[1])

	w.clock.Set("2027-02-10 10:00")
	w.Act(http.StatusOK, pathOf(payments[0])+"/release")
	w.AwaitCounts(id, "settled=1 scheduled=1")
	_, onTheDayItWasSent := w.send("held=1", withReference("new", rig.Pix(1, "2027-02-10")))
	w.requireRepeat(onTheDayItWasSent[0], payments[0])
	bank.RequirePaidOnce(t, 1)
}

func TestRepeats_CopiesOfCancelledPaymentsNeedAPerson(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	first, _ := w.send("scheduled=400", payroll(400, tomorrow)...)
	mended := payroll(400, tomorrow)
	mended[0].AmountCents = 5_000
	second, payments := w.send("held=1 refused=399", mended...)
	rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[1])+"/retry"), "a copy of a payment that is paid, or still may be")

	rig.Equal(t, "cancelling the first", w.actOnBatch(first, "cancel"), "changed 400, left 0")
	w.AwaitCounts(second, "held=1 refused=399")
	rig.Equal(t, "unpaid copies", w.overview().Attention[payment.UnpaidCopy].Count, 399)
	rig.Contains(t, w.payment(payments[1]).Reason.String(), "which is now cancelled", "retry this one")
	rig.Contains(t, w.Get("/payments?attention=unpaid-copy"), payments[399].PaymentID.String())

	rig.Equal(t, "retrying the copies", w.actOnBatch(second, "retry"), "changed 399, left 0")
	w.Act(http.StatusOK, pathOf(payments[0])+"/release")
	w.AwaitCounts(second, "scheduled=400")
	rig.Equal(t, "nothing needs a person", w.overview().NeedsNobody(), true)
	w.clock.Set("2027-01-06 08:00")
	w.AwaitCounts(second, "settled=400")
	bank.RequirePaidOnce(t, 400)
	rig.Equal(t, "the mended amount", bank.Paid()["R1"][0], 5_000)
}

func TestRepeats_NameNothingThatTheirReaderMayNotSee(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens)
	erp, crm := w.as("erp"), w.as("crm")
	theirs := erp.Submit(rig.Remessa(t, 1, payroll(3, tomorrow)...))
	erp.AwaitCounts(theirs, "scheduled=3")
	ours := crm.Submit(rig.Remessa(t, 2, rig.Pix(1, tomorrow), withAmount(5_000, rig.Pix(2, tomorrow)), rig.Pix(9, tomorrow)))
	crm.AwaitCounts(ours, "held=2 refused=1")
	w.requireRepeat(w.Payments(ours)[1], w.Payments(theirs)[1])
	w.requireStrangers(crm, ours, theirs)

	w.actOnBatch(ours, "replace")
	w.AwaitCounts(theirs, "scheduled=1 cancelled=2")
	w.requireStrangers(erp, theirs, ours)
	w.actOnBatch(theirs, "cancel")
	w.requireStrangers(crm, ours, theirs)
}

// requireStrangers requires that all that a reader sees of its batch names nothing of another.
func (w *world) requireStrangers(reader rig.Client, own, other string) {
	w.t.Helper()
	seen := reader.Get("/remittances/"+own) + reader.Get("/remittances/"+own+"/payments")
	for _, p := range reader.Payments(own) {
		seen += reader.Get(pathOf(p))
	}
	names := []string{other}
	for _, p := range w.Payments(other) {
		names = append(names, p.PaymentID.String())
	}
	for _, name := range names {
		if strings.Contains(seen, name) {
			w.t.Fatalf("%s is named in:\n%s", name, seen)
		}
	}
}

func TestRepeats_APreviewHoldsALinePastedTwice(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	file := rig.Remessa(t, 1, rig.Pix(1, today), rig.Pix(2, today), rig.Pix(1, today))
	rig.Equal(t, "forecast", forecast(w.preview(file)), "paid=2 scheduled=0 held=1 refused=0 copies=0 cancelled=0")
}
