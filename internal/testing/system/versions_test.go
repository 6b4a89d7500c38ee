package system

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// The tests here follow one run through three exports.

// mend gives some lines of a run more money.
func mend(run []cnab.Order, lines ...int) []cnab.Order {
	for _, i := range lines {
		run[i].AmountCents += 500
	}
	return run
}

// disguise changes a line's amount and reference, so that it matches nothing.
func disguise(run []cnab.Order, line int) []cnab.Order {
	run[line].AmountCents, run[line].Reference = 9_000, "new"
	return run
}

func (w *world) replace(batch string) string {
	w.t.Helper()
	return w.Act(http.StatusOK, "/remittances/"+batch+"/replace")
}

func (w *world) payTomorrow(bank *rig.Bank) string {
	w.t.Helper()
	w.clock.Set("2027-01-06 08:00")
	rig.Await(w.t, "nothing to be due", func() (int, bool) {
		due := w.overview().Due.Count
		return due, due == 0
	})
	w.resumeAndDrain()
	return fmt.Sprint(bank.Paid())
}

func TestVersions_AThirdIsHeldAgainstTheFirstToo(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	w.send("scheduled=5", payroll(5, tomorrow)...)
	second, _ := w.send("held=3 refused=2", mend(payroll(5, tomorrow), 0, 1, 2)...)
	w.replace(second)
	third, _ := w.send("held=1 refused=4", disguise(mend(payroll(5, tomorrow), 0, 1, 2), 4)...)
	w.replace(third)
	rig.Equal(t, "what needs a person", len(w.overview().Attention), 0)
	rig.Contains(t, w.Act(http.StatusOK, "/remittances/"+second+"/retry"), `"changed":{"count":0`)
	rig.Equal(t, "paid", w.payTomorrow(bank), "map[R1:[1501] R2:[1502] R3:[1503] R4:[1004] new:[9000]]")
}

func TestVersions_ReplacingWithTheThirdTakesInTheMendsOfTheSecond(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	w.send("scheduled=4", payroll(4, tomorrow)...)
	w.send("held=1 refused=3", mend(payroll(4, tomorrow), 0)...)
	third, _ := w.send("held=1 refused=3", mend(payroll(4, tomorrow), 0, 1)...)
	rig.Contains(t, w.replace(third), `"changed":{"count":2`)
	rig.Equal(t, "paid", w.payTomorrow(bank), "map[R1:[1501] R2:[1502] R3:[1003] R4:[1004]]")
}

func TestVersions_ExportingAgainDoesNotGetRoundTooLate(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	w.send("settled=4", payroll(4, today)...)
	for _, cents := range []int64{9_000, 9_001} {
		run := disguise(payroll(4, today), 3)
		run[3].AmountCents = cents
		id, _ := w.send("held=1 refused=3", run...)
		w.Act(http.StatusConflict, "/remittances/"+id+"/replace")
	}
	bank.RequirePaidOnce(t, 4)
}

func TestVersions_AMendWithAFaultIsPointedOut(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	first, _ := w.send("scheduled=4", payroll(4, tomorrow)...)
	run := payroll(4, tomorrow)
	run[3].Date = "2027-01-01"
	second, _ := w.send("refused=4", run...)
	w.expect(0, "replace --reason mended "+second, "1 payment in this version cannot be paid")
	w.AwaitCounts(first, "scheduled=3 cancelled=1")
}

func TestVersions_WhatAForgottenReplaceDroppedIsNotReleasedWithItsBatch(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	first, _ := w.send("scheduled=4", payroll(4, tomorrow)...)
	backup, file := w.backUp(), rig.Remessa(t, 2, disguise(payroll(4, tomorrow), 3)...)
	w.replace(w.submitAndSplit(file))
	paid := w.payTomorrow(bank)

	w.restore(backup)
	w.submitAndSplit(file)
	rig.Contains(t, w.Act(http.StatusOK, "/remittances/"+first+"/release"), "decide on it alone")
	w.resumeAndDrain()
	rig.Equal(t, "paid", fmt.Sprint(bank.Paid()), paid)
}

func TestRestore_WithNoLookUpNothingPaidIsReportedAsNotPaid(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	id, payments := w.send("scheduled=2", payroll(2, tomorrow)...)
	backup := w.backUp()
	bank.SetResponse(payments[1].PaymentID.String(), `{"status": "refused", "code": "PB"}`)
	w.payTomorrow(bank)
	w.Act(http.StatusOK, pathOf(payments[1])+"/retry")
	w.AwaitCounts(id, "settled=2")

	w.restore(backup)
	w.expect(exitProblems, "cancel --reason unsure "+id, "check the bank's statement")
	w.expect(exitProblems, "recheck --reason unsure "+id, "cannot be asked")
	w.Act(http.StatusOK, "/remittances/"+id+"/release")
	// Released and not yet sent again, it may still be one that was paid.
	w.expect(exitProblems, "cancel --reason unsure "+payments[0].PaymentID.String(), "check the bank's statement")
	w.expect(exitProblems, "cancel --reason unsure "+id, "check the bank's statement")
	w.resumeAndDrain()
	rig.Equal(t, "the one that a forgotten retry paid", w.standing(id), "settled, held restore unverified")
	w.expect(exitProblems, "release --reason unsure "+id, "retried and paid since the backup")
	bank.RequirePaidOnce(t, 2)
}

func TestRestore_AReleaseFindsARetryThatTheJournalHadForgotten(t *testing.T) {
	t.Parallel()
	bank := rig.NewBank(t)
	w := newWorld(t, newClock(), append(bank.Env(), bank.LookUpEnv())...)
	w.Act(http.StatusOK, "/pause")
	first, payments := w.send("pending=1", rig.Pix(1, today))
	bank.SetResponse(payments[0].PaymentID.String(), `{"status": "refused", "code": "PB"}`)
	w.Act(http.StatusOK, "/resume")
	w.AwaitCounts(first, "refused=1")
	second, _ := w.send("scheduled=1", rig.Pix(1, tomorrow))
	backup := w.backUp()
	w.actOnBatch(second, "cancel")
	w.Act(http.StatusOK, pathOf(payments[0])+"/retry")
	w.AwaitCounts(first, "settled=1")

	w.restore(backup)
	w.AwaitCounts(first, "settled=1")
	w.actOnBatch(second, "release")
	rig.Equal(t, "the second", w.standing(second), "held repeat")
}
