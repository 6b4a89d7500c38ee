package main

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/lifecycle"
	"github.com/remessa/remessa/internal/rig"
	"github.com/remessa/remessa/internal/view"
)

func instruction(action cnab.Action, o cnab.Order) cnab.Order {
	o.Action = action
	return o
}

func TestInstructions_Cancel(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	twin := rig.Pix(5, tomorrow)
	twin.Reference = "R4"
	first, payments := w.send("settled=1 scheduled=4", rig.Pix(1, today), rig.Pix(2, tomorrow), rig.Pix(3, tomorrow), rig.Pix(4, tomorrow), twin)
	w.retorno(first, 1)
	quoting := func(n int, reference string) cnab.Order {
		o := instruction(cnab.Cancel, rig.Pix(n, tomorrow))
		o.BankReference, o.Reference = payments[n-1].BankReference, reference
		return o
	}

	second, _ := w.send("applied=3 refused=5",
		quoting(1, "R1"),      // too late
		quoting(2, "another"), // a nosso número with a stranger's seu número
		quoting(2, ""),        // by nosso número
		quoting(2, "R2"),      // the same again
		instruction(cnab.Cancel, rig.Pix(3, tomorrow)), // by seu número
		instruction(cnab.Cancel, rig.Pix(4, tomorrow)), // which names two
		instruction(cnab.Cancel, rig.Pix(9, tomorrow)), // which names none
		instruction(cnab.ChangeAmount, twin))
	rig.Equal(t, "the instructions' retorno", rig.Codes(w.retorno(second, 1)), "AP BC BF BF BF BC BC AJ")
	w.AwaitCounts(first, "settled=1 scheduled=2 cancelled=2")
	history := w.payment(payments[2]).History
	rig.Contains(t, fmt.Sprint(history), "payer cancelled 02 by the payer, on line 11 of batch "+second)

	w.clock.Set("2027-01-06 08:00")
	w.AwaitCounts(first, "settled=3 cancelled=2")
	rig.Equal(t, "paid", fmt.Sprint(len(bank.Paid()), len(bank.Paid()["R4"])), "2 2")
}

func TestInstructions_DoNotReachAnotherPayer(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_PAYERS="+rig.Payer+","+rig.CPF(7))
	first, payments := w.send("scheduled=1", rig.Pix(1, tomorrow))
	byNumber := instruction(cnab.Cancel, rig.Pix(1, tomorrow))
	byNumber.BankReference = payments[0].BankReference
	header := rig.Header("237", 1)
	header.Payer.TaxID = rig.CPF(7)
	var file strings.Builder
	rig.WriteRemessa(t, &file, header, slices.Values([]cnab.Order{byNumber, instruction(cnab.Cancel, rig.Pix(1, tomorrow)), rig.Pix(1, tomorrow)}))
	w.AwaitCounts(w.Submit([]byte(file.String())), "scheduled=1 refused=2")
	w.AwaitCounts(first, "scheduled=1")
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

func TestRepeats(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	with := func(reference string, o cnab.Order) cnab.Order {
		o.Reference = reference
		return o
	}
	_, earlier := w.send("settled=6 refused=1", rig.Pix(1, today), rig.Pix(2, today), rig.Pix(3, today), rig.Pix(4, today),
		rig.Pix(5, today), rig.Boleto(6, today), rig.ToClosedAccount(7, today))

	id, payments := w.send("settled=1 scheduled=2 held=3 refused=2",
		rig.Pix(1, today), rig.Pix(1, today), // One repeats, and the other is meant.
		rig.Pix(2, "2027-01-09"), rig.Pix(3, "2027-01-10"),
		with("new", rig.Pix(4, today)), with("new", rig.Pix(5, tomorrow)),
		with("new", rig.Boleto(6, "2027-06-01")), rig.ToClosedAccount(7, today))
	rig.Equal(t, "retorno", rig.Codes(w.retorno(id, 1)), "BB 00 BD BD BD BD BD PC")
	rig.Contains(t, payments[0].Reason, earlier[0].PaymentID.String())
	var states []lifecycle.State
	for _, p := range payments[2:7] {
		states = append(states, p.State)
	}
	rig.Equal(t, "states", fmt.Sprint(states), "[held scheduled held scheduled held]")

	// The payer's own release is no verdict on a repeat.
	w.send("refused=1", instruction(cnab.Release, rig.Pix(2, today)))
	w.Act(http.StatusOK, pathOf(payments[4])+"/release")
	w.AwaitCounts(id, "settled=2 scheduled=2 held=2 refused=2")
	rig.Equal(t, "paid after a person's release", len(bank.Paid()["new"]), 1)

	w.AwaitCounts(w.Submit(rig.JSONBatch("j1", 50, 1)), "settled=1")
	w.AwaitCounts(w.Submit(bytes.Replace(rig.JSONBatch("j2", 50, 1), []byte("R50"), []byte("other"), 1)), "settled=1")
	w.AwaitCounts(w.Submit(rig.JSONBatch("j3", 50, 1)), "refused=1")

	w.restart("REMESSA_HOLD_REPEATS=none")
	w.send("settled=1 refused=1", with("newer", rig.Pix(4, today)), rig.Pix(2, today))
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
