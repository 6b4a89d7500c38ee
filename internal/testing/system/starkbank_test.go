//go:debug x509usefallbackroots=1

package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/internal/web/view"
)

func withStark(t *testing.T, env ...string) (*world, *starkdouble.Double) {
	t.Helper()
	clock := newClock()
	double := starkdouble.New(t, clock.Now)
	return newWorld(t, clock, slices.Concat(double.Env(), env)...), double
}

// settleDown runs the clock until nothing is pending. As an operator would, it
// looks up at the bank each payment that is held because nobody can tell
// whether it arrived, records the finding, and retries those that did not.
func (w *world) settleDown(id string, double *starkdouble.Double) (findings int) {
	w.t.Helper()
	progress := ""
	rig.Await(w.t, "the batch to settle down", func() (string, bool) {
		b := w.Batch(id)
		if b.Counts[payment.Pending] > 0 {
			// Moving the clock while calls are under way would only pass their deadlines.
			if now := fmt.Sprint(b.Counts, double.Count("chances of DropReply")); now == progress {
				w.clock.Advance(3 * time.Second)
			} else {
				progress = now
			}
			return rig.Counts(b), false
		}
		w.clock.Advance(20 * time.Second)
		for _, p := range w.Payments(id) {
			if slices.Contains(p.Holds, "unknown") && len(double.Moved()[p.PaymentID.String()]) == 0 {
				findings++
				w.Act(http.StatusConflict, pathOf(p)+"/release")
				w.Act(http.StatusOK, pathOf(p)+"/resolve", `"paid":false`)
				w.Act(http.StatusOK, pathOf(p)+"/retry")
			}
		}
		return rig.Counts(b), b.State == payment.Complete
	})
	return findings
}

// requireAgreement holds the double's money against the journal and the retornos.
func (w *world) requireAgreement(id string, double *starkdouble.Double) {
	w.t.Helper()
	rig.Await(w.t, "the bank, the journal and the retornos to agree", func() (string, bool) {
		moved, reported := double.Moved(), map[string]rig.RetornoOrder{}
		for _, name := range w.Answers(id, ".ret") {
			for _, order := range rig.ParseRetorno(w.t, string(rig.Read(w.t, w.Outbox, name))) {
				if order.Code == "00" && reported[order.Reference].Code == "00" {
					w.t.Fatalf("%s is reported as paid twice", order.Reference)
				}
				reported[order.Reference] = order
			}
		}
		for _, p := range w.Payments(id) {
			left, want := moved[p.PaymentID.String()], []int64(nil)
			if len(left) > 1 {
				w.t.Fatalf("payment %d was paid %d times", p.Sequence, len(left))
			}
			if p.State == payment.Settled {
				want = []int64{p.AmountCents}
			}
			if last := reported[p.Reference]; !slices.Equal(left, want) || last.Code != string(p.Code) || last.Cents != p.AmountCents {
				return fmt.Sprintf("payment %d: moved %v, %s %s here, reported as %+v", p.Sequence, left, p.State, p.Code, last), false
			}
			delete(moved, p.PaymentID.String())
		}
		return fmt.Sprint("moved for no payment: ", moved), len(moved) == 0
	})
}

// costOf is what the journal says has left the account, fees included.
func costOf(orders []cnab.Order, payments []view.Payment) (cents int64) {
	for i, p := range payments {
		fee := int64(starkdouble.OtherFee)
		if orders[i].Method == cnab.MethodPix {
			fee = starkdouble.PixFee
		}
		switch p.State {
		case payment.Settled:
			cents += p.AmountCents + fee
		case payment.Returned:
			cents += fee
		}
	}
	return cents
}

func TestStarkBank_500PaymentsThroughEachSwitch(t *testing.T) {
	t.Parallel()
	const opening = 10_000_000
	// A copy is only ever sent if a reply was lost and the lists lag.
	duplicates := func(d starkdouble.Duplicate) starkdouble.Switches {
		return starkdouble.Switches{Duplicate: d, DropReply: 7, ListLag: 40 * time.Second}
	}
	for _, c := range rig.Sample([]struct {
		name, struck string
		switches     starkdouble.Switches
	}{
		{"none", "entities", starkdouble.Switches{SettleAfter: 5 * time.Second}},
		{"a copy fails later", "Duplicate", duplicates(starkdouble.FailTheCopy)},
		{"a copy gets a 400", "Duplicate", duplicates(starkdouble.AnswerBadRequest)},
		{"a copy gets the original", "Duplicate", duplicates(starkdouble.ReturnTheOriginal)},
		{"commit and drop the reply", "DropReply", starkdouble.Switches{DropReply: 5}},
		{"a stream reset after the commit", "ResetStream", starkdouble.Switches{ResetStream: 7}},
		{"GOAWAY after the commit", "GoAway", starkdouble.Switches{GoAway: 7}},
		{"out of hours", "entities", starkdouble.Switches{OutOfHours: true}},
		{"a 400 for every order", "entities", starkdouble.Switches{Objection: "someNewRule"}},
		{"a blocked balance", "lack of funds", starkdouble.Switches{Blocked: opening - 100_000}},
		{"a blocked balance, told at once", "lack of funds", starkdouble.Switches{Blocked: opening - 100_000, CheckFundsAtOnce: true}},
		{"500 before the commit", "FailBeforeCommit", starkdouble.Switches{FailBeforeCommit: 11}},
		{"500 after the commit", "FailAfterCommit", starkdouble.Switches{FailAfterCommit: 5}},
		{"429", "TooManyRequests", starkdouble.Switches{TooManyRequests: 151}},
		{"bad credentials", "entities", starkdouble.Switches{BadCredentials: true}},
		{"lists that lag past our patience", "FailAfterCommit", starkdouble.Switches{FailAfterCommit: 9, ListLag: 4 * time.Minute}},
		{"reversal after success", "Reverse", starkdouble.Switches{Reverse: 10}},
		{"DELETE after processing", "DeleteProcessed", starkdouble.Switches{DeleteProcessed: 2, DropReply: 3}},
	}, 2) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			clock, start := newClock(), starkdouble.New
			if c.switches.ResetStream+c.switches.GoAway > 0 {
				start = starkdouble.NewHTTP2
			}
			double := start(t, clock.Now)
			w := newWorld(t, clock, append(double.Env(), "REMESSA_CONFIRM_WINDOW=64", "REMESSA_BANK_CUTOFF=15:59", "REMESSA_RAIL_POLL=1s")...)
			double.SetBalance(opening)
			double.Set(c.switches)
			orders := slices.Collect(rig.Many(1, 500, today, rig.Kinds...))
			orders[60] = rig.ToClosedAccount(61, today)
			id := w.Submit(rig.Remessa(t, 1, orders...))
			var toppedUp int64
			switch {
			case c.switches.BadCredentials:
				rig.Contains(t, w.AwaitStatus("/health", http.StatusServiceUnavailable), "does not accept our credentials")
				rig.Equal(t, "while the credentials are bad", rig.Counts(w.Batch(id)), "pending=500")
				double.Set(starkdouble.Switches{})
			case c.switches.Objection != "":
				w.AwaitStatus("/health", http.StatusServiceUnavailable)
				double.Set(starkdouble.Switches{})
			case c.switches.OutOfHours:
				rig.Await(t, "all but the transfers to be put off", func() (bool, bool) {
					payments := w.Payments(id)
					return false, len(payments) == len(orders) && !slices.ContainsFunc(payments, func(p view.Payment) bool {
						return p.State == payment.Pending && !strings.Contains(p.Reason.String(), "hours")
					})
				})
				double.Set(starkdouble.Switches{})
				w.clock.Advance(15 * time.Minute)
			case c.switches.Blocked > 0:
				w.AwaitStatus("/health", http.StatusServiceUnavailable)
				toppedUp = opening
				double.Deposit(toppedUp)
			}
			findings := w.settleDown(id, double)
			w.clock.Advance(2 * time.Minute)
			w.requireAgreement(id, double)

			b := w.Batch(id)
			returned := double.Count("Reverse")
			rig.Equal(t, "settled, refused and returned", fmt.Sprint(b.Counts[payment.Settled], b.Counts[payment.Refused], b.Counts[payment.Returned]),
				fmt.Sprint(499-returned, 1, returned))
			rig.Equal(t, "the closed account", w.Payments(id)[60].Code, "PC")
			rig.Equal(t, "the balance", double.Balance(), opening+toppedUp-costOf(orders, w.Payments(id)))
			rig.Equal(t, "the switch struck", double.Count(c.struck) > 0, true)
			t.Logf("%s; struck %d times; %d findings by a person", rig.Counts(b), double.Count(c.struck), findings)
			if c.name == "none" {
				rig.Equal(t, "outcomes came in pages", double.Count("GET /darf-payment") < 2*56+4*double.Count("GET /balance"), true)
			}
		})
	}
}

func TestStarkBank_WhatItCannotPayIsRefusedOrHeldAlone(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	changed := func(o cnab.Order, change func(*cnab.Order)) cnab.Order {
		change(&o)
		return o
	}
	id, payments := w.send("settled=2 held=2 refused=5",
		changed(rig.Pix(1, today), func(o *cnab.Order) { o.Payee.TaxID = rig.CPF(777_000) }),
		changed(rig.PixQR(2, today), func(o *cnab.Order) { o.Payee.TaxID = rig.CPF(777_000) }),
		changed(rig.Pix(3, today), func(o *cnab.Order) { o.Payee.PixKey = "nobody@example.com" }),
		changed(rig.Pix(4, today), func(o *cnab.Order) { o.Payee.PixKey = "+5511900000001" }),
		changed(rig.DARF(5, today), func(o *cnab.Order) { o.Tax.Kind, o.Tax.Period = cnab.GAREICMS, "2026-11" }),
		changed(rig.Utility(6, today), func(o *cnab.Order) { o.AmountCents++ }),
		changed(rig.PixByAccount(7, today), func(o *cnab.Order) { o.Payee.ISPB, o.Payee.Bank = "", "999" }),
		changed(rig.PixByAccount(8, today), func(o *cnab.Order) { o.Payee.ISPB = "" }),
		changed(rig.Boleto(9, today), func(o *cnab.Order) { o.Payee.TaxID = "" }))
	rig.Equal(t, "retorno", rig.Codes(w.retorno(id, 1)), "BD BD PJ PJ AD CD AL 00 00")
	rig.Equal(t, "holds", fmt.Sprint(payments[0].Holds, payments[1].Holds, payments[0].Sent), "[owner] [owner] false")
	rig.Contains(t, payments[0].Reason.String(), "belongs to Pessoa Exemplo 1")
	rig.Contains(t, payments[4].Reason.String(), "cannot pay a gare-icms")

	rig.Equal(t, "release", w.actOnBatch(id, "release"), "changed 2, left 0")
	w.AwaitCounts(id, "settled=4 refused=5")
	w.requireAgreement(id, double)
}

func TestStarkBank_Calendar(t *testing.T) {
	t.Parallel()
	w, double := withStark(t, "REMESSA_CLOSED_DAYS=2027-02-10")
	const friday, sunday cnab.Date = "2027-02-05", "2027-02-07" // before Carnival
	w.clock.Set(string(friday) + " 22:30")
	dueSunday := func(o cnab.Order) cnab.Order {
		o.DueDate = sunday
		return o
	}
	id, payments := w.send("settled=1 scheduled=2 held=2",
		rig.Pix(1, friday), rig.TED(2, friday), dueSunday(rig.Boleto(3, friday)), rig.Boleto(4, friday), dueSunday(rig.DARF(5, friday)))
	rig.Equal(t, "holds", fmt.Sprint(payments[3].Holds, payments[4].Holds), "[overdue] [overdue]")
	rig.Equal(t, "the TED waits until", payments[1].DueAt.Format("2006-01-02 15:04"), "2027-02-11 06:30")
	rig.Equal(t, "late", rig.Decode[operator.Overview](t, w.Get("/status")).Late, payment.Tally{Count: 2, Cents: 2005})
	w.Act(http.StatusOK, pathOf(payments[3])+"/release")
	w.AwaitCounts(id, "settled=1 scheduled=3 held=1")
	w.retorno(id, 1)

	w.clock.Set("2027-02-11 06:30")
	w.AwaitCounts(id, "settled=4 held=1")
	for _, order := range w.retorno(id, 2) {
		rig.Equal(t, order.Reference+"'s code and real date", order.Code+" "+order.Date, "00 11022027")
	}
	rig.Equal(t, "payments made", len(double.Moved()), 4)
}

func TestStarkBank_ANewJournalPaysNothingAgainAndReconciles(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	orders := slices.Collect(rig.Many(1, 9, today, rig.Kinds...))
	id, _ := w.send("settled=9", orders...)
	_, lost := w.send("settled=1", rig.Pix(50, today))
	rig.Contains(t, w.Get("/reconciliation"), `"checked":10,"differences":[]`)
	rig.Contains(t, w.Get("/reconciliation?to="+string(tomorrow)), `"checked":0,"differences":[]`)

	fresh := newWorld(t, w.clock, double.Env()...)
	fresh.send("settled=9", orders...)
	rig.Equal(t, "orders created", double.Count("entities"), 10)
	rig.Equal(t, "settled at", fresh.Payments(id)[0].SettledAt.Format(time.DateOnly), string(today))

	double.Set(starkdouble.Switches{FailBeforeCommit: 1})
	_, unknown := fresh.send("pending=1", rig.Boleto(60, today))
	fresh.hurry(10*time.Second, unknown[0].BatchID, "held=1")
	fresh.clock.Advance(time.Minute)
	fresh.Act(http.StatusOK, pathOf(unknown[0])+"/resolve", `"paid":true`)
	var found []string
	for _, d := range rig.Decode[operator.Reconciliation](t, fresh.Get("/reconciliation")).Differences {
		found = append(found, fmt.Sprint(d.PaymentID, " ", d.Detail))
	}
	rig.Equal(t, "differences", fmt.Sprint(found),
		fmt.Sprintf("[%s paid there, and not in this journal %s settled here, and not paid there]", lost[0].PaymentID, unknown[0].PaymentID))
}

func TestStarkBank_ItsSandboxIsASandbox(t *testing.T) {
	t.Parallel()
	w, _ := withStark(t, "REMESSA_STARKBANK_ENVIRONMENT=sandbox")
	id, _ := w.send("settled=1", rig.Pix(1, "2020-01-01"))
	rig.Equal(t, "the report says so", rig.Decode[view.Batch](t, w.AwaitAnswer(id, ".sandbox.report.json", 1)).Sandbox, true)
	w.stop()
	w.Env = append(w.Env, "REMESSA_STARKBANK_ENVIRONMENT=production")
	output, _ := w.command("serve")
	rig.Contains(t, output, "created for a sandbox")
}

// sentSlowly sends a payment that takes an hour at the bank, and lets its call's deadline pass.
// Stark's lists then lag, so that the look-up does not contradict a finding.
func (w *world) sentSlowly(double *starkdouble.Double, o cnab.Order) view.Payment {
	w.t.Helper()
	double.Set(starkdouble.Switches{SettleAfter: time.Hour, Reverse: 1})
	_, payments := w.send("pending=1", o)
	w.awaitPayment(payments[0], "waiting to be asked about", waitsToBeAsked)
	double.Set(starkdouble.Switches{SettleAfter: time.Hour, Reverse: 1, ListLag: 10 * time.Minute})
	w.clock.Advance(time.Minute)
	return payments[0]
}

func TestStarkBank_MoneyComesBackAfterAFinding(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	p := w.sentSlowly(double, rig.Pix(1, today))
	w.Act(http.StatusOK, pathOf(p)+"/resolve", `"paid":true`, `"railId":"from the receipt"`)
	w.retorno(p.BatchID, 1)
	w.hurry(time.Minute, p.BatchID, "returned=1")
	returned := w.retorno(p.BatchID, 2)[0]
	rig.Equal(t, "movement and code", returned.Movement+" "+returned.Code, "333 H4")
}

func TestStarkBank_ARetryWaitsForTheAttemptBeforeIt(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	p := w.sentSlowly(double, rig.ToClosedAccount(1, today))
	w.Act(http.StatusOK, "/pause")
	w.Act(http.StatusOK, pathOf(p)+"/resolve", `"paid":false`)
	w.Act(http.StatusOK, pathOf(p)+"/retry")
	double.Set(starkdouble.Switches{SettleAfter: time.Hour})
	w.Act(http.StatusOK, "/resume")
	w.awaitPayment(p, "waiting to be asked about", waitsToBeAsked)
	w.hurry(time.Minute, p.BatchID, "refused=1")
	rig.Equal(t, "its code, and the orders created", fmt.Sprint(w.payment(p).Code, " ", double.Count("entities")), "PC 1")
}

func TestStarkBank_AHoldOnTheDayIsReported(t *testing.T) {
	t.Parallel()
	w, _ := withStark(t)
	order := rig.Pix(1, tomorrow)
	order.Payee.TaxID = rig.CPF(777_000)
	id, _ := w.send("scheduled=1", order)
	w.AwaitAnswer(id, ".report.json", 1)
	w.clock.Set("2027-01-06 08:00")
	rig.Contains(t, w.AwaitAnswer(id, ".report.json", 2), `"state":"held"`)
	rig.Equal(t, "retornos", len(w.Answers(id, ".ret")), 1)
}

func TestStarkBank_WhatIsListedLateSettlesWithinMinutes(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	double.Set(starkdouble.Switches{DropReply: 1, ListLag: 4 * time.Minute})
	id, payments := w.send("pending=1", rig.Boleto(1, today))
	w.awaitPayment(payments[0], "waiting to be asked about", waitsToBeAsked)
	rig.Equal(t, "paid at the bank", len(double.Moved()), 1)
	w.clock.Advance(3 * time.Minute)
	w.AwaitCounts(id, "held=1")
	// Two polls on, the next one no longer reaches back to the payment.
	polls := double.Count("GET /darf-payment")
	rig.Await(t, "two polls", func() (bool, bool) { return false, double.Count("GET /darf-payment") >= polls+2 })
	w.clock.Advance(3 * time.Minute)
	w.AwaitCounts(id, "settled=1")
}

func TestStarkBank_ASecondPayoutNeedsAPersonAndItsRefundReturnsNothing(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	// The first attempt is slow and shows in no list, so a person takes it for lost.
	double.Set(starkdouble.Switches{DropReply: 1, ListLag: time.Hour, SettleAfter: time.Hour})
	id, payments := w.send("pending=1", rig.Pix(1, today))
	w.pauseOnceAsked(payments[0])
	p := w.payment(payments[0])
	double.Set(starkdouble.Switches{ListLag: time.Hour})
	w.Act(http.StatusOK, pathOf(p)+"/resolve", `"paid":false`)
	w.Act(http.StatusOK, pathOf(p)+"/retry")
	w.Act(http.StatusOK, "/resume")
	rig.Await(t, "the second attempt to be paid", func() (bool, bool) { return false, len(double.Moved()) == 1 })
	double.Set(starkdouble.Switches{})
	w.hurry(time.Second, id, "settled=1")
	railID := w.payment(p).RailID

	double.Set(starkdouble.Switches{Reverse: 1})
	w.clock.Advance(p.SentAt.Add(time.Hour).Sub(w.clock.Now()))
	w.awaitPayment(p, "paid twice", func(p view.Payment) bool { return p.Attention == payment.PaidTwice })
	rig.Contains(t, w.Get("/metrics"), `remessa_payments_needing_attention{reason="paid-twice"} 1`)
	rig.Contains(t, string(rig.Read(t, rig.Root(), "packaging", "alerts.yaml")), "remessa_payments_needing_attention")
	rig.Equal(t, "on the overview", w.overview().Attention[payment.PaidTwice].Count, 1)

	w.clock.Advance(2 * time.Minute)
	w.awaitPayment(p, "refunded once", func(p view.Payment) bool { return p.OtherPayouts[0].Returned })
	p = w.payment(p)
	rig.Equal(t, "state, id, and the attempts that paid", fmt.Sprintln(p.State, p.RailID, p.PaidAttempt, p.OtherPayouts[0].Attempt), "settled "+railID+" 2 1\n")
	rig.Contains(t, w.Get("/metrics"), `remessa_payments_needing_attention{reason="paid-twice"} 0`)
}
