package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// hurry runs the clock fast, through back-offs and probes, until a batch has these counts.
func (w *world) hurry(step time.Duration, id, counts string) {
	w.t.Helper()
	rig.Await(w.t, "batch "+id+" to be "+counts, func() (string, bool) {
		now := rig.Counts(w.Batch(id))
		if now != counts {
			w.clock.Advance(step)
		}
		return now, now == counts
	})
}

func answering(status int, body string) rig.Intercept {
	return func(w http.ResponseWriter, _ *rig.Call) bool {
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, body)
		return true
	}
}

func isSent(p view.Payment) bool { return p.Sent }

func waitsToBeAsked(p view.Payment) bool { return p.Sent && !p.DueAt.IsZero() }

func TestDates(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	// It is already the 6th in UTC.
	w.clock.Set("2027-01-05 22:30")
	id, payments := w.send("settled=1 scheduled=1 refused=1", rig.Pix(1, "2027-01-04"), rig.Pix(2, today), rig.Pix(3, tomorrow))
	first := w.retorno(id, 1)
	rig.Equal(t, "first retorno", rig.Codes(first), "AP 00 BD")
	rig.Equal(t, "state", w.Batch(id).State, payment.Waiting)

	w.clock.Set("2027-01-06 07:59")
	w.restart()
	w.send("settled=1", rig.Pix(4, tomorrow))
	rig.Equal(t, "before its hour", w.payment(payments[2]).State, payment.Scheduled)
	bank.RequirePaidOnce(t, 2)

	w.clock.Set("2027-01-06 08:00")
	rig.Equal(t, "second retorno", fmt.Sprint(w.retorno(id, 2)),
		fmt.Sprint([]rig.RetornoOrder{{Movement: "000", Reference: "R3", BankReference: first[2].BankReference, Date: "06012027", Code: "00", Cents: 1003}}))
	rig.Equal(t, "the first, again", fmt.Sprint(rig.ParseRetorno(t, w.Get("/remittances/"+id+"/retorno?number=1"))), fmt.Sprint(first))
}

func TestAnUnknownOutcomeIsAskedAgainUnderTheSameKey(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	troubles := []rig.Intercept{
		answering(http.StatusInternalServerError, `{"status": "refused", "code": "PC"}`),
		answering(http.StatusOK, `{"status": "pending"}`),
		answering(http.StatusOK, `{"status": "done"}`),
		answering(http.StatusOK, `<html>`),
		answering(http.StatusFound, ""),
		answering(http.StatusBadRequest, ""),
		func(_ http.ResponseWriter, call *rig.Call) bool {
			call.Pay()
			rig.DropReply()
			return true
		},
	}
	bank.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
		return call.Nth <= len(troubles) && troubles[call.Nth-1](w, call)
	})
	id, payments := w.send("pending=1", rig.Pix(1, today))
	w.hurry(2*time.Second, id, "settled=1")
	calls := bank.Calls()
	rig.Equal(t, "keys", len(calls), 1)
	rig.Equal(t, "asked past every trouble", calls[payments[0].PaymentID.String()] > len(troubles), true)
	bank.RequirePaidOnce(t, 1)
}

func TestOneSlowPaymentDoesNotSilenceTheOthers(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, "REMESSA_RETORNO_RECEIPTS=true")
	bank.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
		return call.Item.Sequence == 2 && answering(http.StatusOK, `{"status": "pending"}`)(w, call)
	})
	id, payments := w.send("settled=2 pending=1", rig.Pix(1, today), rig.Pix(2, today), rig.Pix(3, today))
	w.Do(http.StatusNotFound, http.MethodGet, "/remittances/"+id+"/retorno", nil)
	rig.Equal(t, "interim", rig.Codes(rig.ParseRetorno(t, w.Get("/remittances/"+id+"/retorno?interim=true"))), "00 BD 00")

	w.clock.Advance(5 * time.Minute)
	rig.Equal(t, "after five minutes", rig.Codes(w.retorno(id, 1)), "00 BD 00")
	first := w.AwaitAnswer(id, ".ret", 1)
	rig.Equal(t, "receipts", strings.Count(first, "Zbank-"), 2)
	rig.Contains(t, first, "Z"+payments[0].RailID+" ")

	bank.Intercept(nil)
	w.hurry(5*time.Second, id, "settled=3")
	rig.Equal(t, "the rest", rig.Codes(w.retorno(id, 2)), "00")
	rig.Equal(t, "the NSAs", first[157:163]+w.AwaitAnswer(id, ".ret", 2)[157:163], "000001000002")
}

func TestARailsCodeNeverReadsAsPaid(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	codes := []string{"00", "BD", "", "toolong", "é", "AN"}
	bank.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
		return answering(http.StatusOK, `{"status": "refused", "code": "`+codes[call.Item.Sequence-1]+`"}`)(w, call)
	})
	id, _ := w.send("refused=6", slices.Collect(rig.Many(1, 6, today, rig.Pix))...)
	rig.Equal(t, "retorno", rig.Codes(w.retorno(id, 1)), "PA PA PA PA PA AN")
}

func TestAFaultPausesSendingAndAProbeResumesIt(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusBadGateway} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t, "REMESSA_WORKERS=4")
			var mended atomic.Bool
			bank.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
				// The first payment fails for good, and must not be every probe.
				return !mended.Load() && answering(status, "")(w, call) ||
					call.Item.Sequence == 1 && answering(http.StatusInternalServerError, "")(w, call)
			})
			id, payments := w.send("pending=100", slices.Collect(rig.Many(1, 100, today, rig.Pix))...)
			rig.Contains(t, w.AwaitStatus("/health", http.StatusServiceUnavailable), `"sending":"paused: `, fmt.Sprint(status))
			w.log.Await(t, "sending is paused")
			w.awaitPayment(payments[99], "parked", func(p view.Payment) bool { return !p.DueAt.IsZero() })
			rig.Equal(t, "most payments were spared", len(bank.Calls()) < 50, true)

			mended.Store(true)
			w.hurry(time.Second/4, id, "settled=99 pending=1")
			w.AwaitStatus("/health", http.StatusOK)
			bank.RequirePaidOnce(t, 99)
		})
	}
}

func TestASmallBatchPassesADeepQueue(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, "REMESSA_WORKERS=1", "REMESSA_CONFIRM_WINDOW=256", "REMESSA_RAIL_TIMEOUT=5m")
	calls := make(chan string)
	bank.Intercept(func(_ http.ResponseWriter, call *rig.Call) bool {
		select {
		case calls <- call.Item.BatchID:
		case <-t.Context().Done():
		}
		return false
	})
	w.AwaitCounts(w.Submit(rig.JSONBatch("payroll", 1, 1_100)), "pending=1100")
	w.AwaitCounts(w.Submit(rig.JSONBatch("urgent", 2_000, 1)), "pending=1")
	rig.Await(t, "the urgent payment", func() (string, bool) {
		batch := <-calls
		return batch, batch == "urgent"
	})
	rig.Equal(t, "it waited for only a few", len(bank.Calls()) < 100, true)
}

func TestARailsIDAndCodeAreKeptHoweverTheyCome(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	cases := []struct{ first, then, want string }{
		{`{"status": "pending", "railId": "E1"}`, `{"status": "settled"}`, "settled 00 E1"},
		{`{"status": "pending"}`, `{"status": "settled", "railId": 12345678901234567890}`, "settled 00 12345678901234567890"},
		{`{"status": "pending", "railId": 7}`, `{"status": "refused", "code": 51}`, "refused 51 7"},
		{`{"status": "pending"}`, `{"status": "refused", "code": 1, "railId": null}`, "refused 01 "},
	}
	bank.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
		c := cases[call.Item.Sequence-1]
		if call.Nth == 1 {
			return answering(http.StatusOK, c.first)(w, call)
		}
		return answering(http.StatusOK, c.then)(w, call)
	})
	id := w.Submit(rig.Remessa(t, 1, payroll(len(cases), today)...))
	w.hurry(time.Second/4, id, "settled=2 refused=2")
	for i, p := range w.Payments(id) {
		rig.Equal(t, cases[i].then, fmt.Sprintf("%s %s %s", p.State, p.Code, p.RailID), cases[i].want)
	}
}

func TestAPaymentStaysUnknownDuringACallAboutIt(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, "REMESSA_RAIL_TIMEOUT=5m")
	p := w.sendUnanswered(bank, rig.Pix(1, today))[0]
	asked, answer := make(chan struct{}), make(chan struct{})
	bank.Intercept(func(http.ResponseWriter, *rig.Call) bool {
		close(asked)
		<-answer
		return false
	})
	w.Act(http.StatusOK, "/resume")
	<-asked
	during := w.overview()
	close(answer)
	rig.Equal(t, "unknown, and still to send", fmt.Sprint(len(during.Unknown), during.Due.Count), "1 0")
	w.AwaitCounts(p.BatchID, "settled=1")
}

func TestAReplaySaysWhatBecameOfTheFirstDelivery(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	file := rig.Remessa(t, 1, rig.Pix(1, today), rig.Pix(2, tomorrow))
	id := w.Submit(file)
	w.AwaitCounts(id, "settled=1 scheduled=1")
	w.actOnBatch(id, "cancel")

	w.Drop("again.rem", file)
	output, _ := w.command("submit", "--wait", w.file(file))
	rig.Contains(t, output, "is not new", "the outcome of that first delivery")
	for _, answer := range []string{output, w.Do(http.StatusAccepted, http.MethodPost, "/remittances", file).Body, w.AwaitAnswer("again.", ".duplicate.txt", 1)} {
		rig.Contains(t, answer, "accepted on 2027-01-05 10:0", "1 settled", "1 cancelled", "send them in a new batch")
	}
	bank.RequirePaidOnce(t, 1)
}
