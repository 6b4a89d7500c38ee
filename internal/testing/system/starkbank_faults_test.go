package system

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/testing/starkdouble"
	"github.com/remessa/remessa/internal/web/view"
)

func TestStarkBank_FundsFor10Of60(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	double.Set(starkdouble.Switches{SettleAfter: 45 * time.Second})
	double.SetBalance(10 * (1_060 + starkdouble.PixFee))
	id := w.Submit(rig.Remessa(t, 1, slices.Collect(rig.Many(1, 60, today, rig.Pix))...))
	rig.Contains(t, w.AwaitStatus("/health", http.StatusServiceUnavailable), "balance is too low")
	w.hurry(5*time.Second, id, "settled=10 pending=50")
	rig.Equal(t, "orders created", double.Count("entities"), 10)
	rig.Equal(t, "key look-ups", double.Count("GET /dict-key"), 10)
	rig.Await(t, "the shortfall to show", func() (int64, bool) {
		short := w.overview().ShortCents
		return short, short > 50_000
	})

	double.Deposit(1_000_000)
	w.hurry(2*time.Second, id, "settled=60")
	rig.Equal(t, "orders that lacked funds", double.Count("lack of funds"), 0)
	w.requireAgreement(id, double)
}

func TestStarkBank_OutOfHoursWaitsUntilItIsOverdue(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	double.Set(starkdouble.Switches{OutOfHours: true})
	dueLater := rig.Boleto(2, today)
	dueLater.DueDate = tomorrow
	id := w.Submit(rig.Remessa(t, 1, rig.Boleto(1, today), dueLater, rig.Pix(3, today)))
	w.AwaitCounts(id, "settled=1 pending=2")
	for _, p := range w.Payments(id)[:2] {
		w.awaitPayment(p, "put off", func(p view.Payment) bool { return !p.Sent && strings.Contains(p.Reason.String(), "hours") })
	}
	rig.Equal(t, "tries", double.Count("POST /boleto-payment"), 2)

	double.Set(starkdouble.Switches{})
	w.clock.Set(string(tomorrow) + " 09:00")
	w.AwaitCounts(id, "settled=2 held=1")
	rig.Equal(t, "held as overdue", slices.Contains(w.Payments(id)[0].Holds, "overdue"), true)
}

func TestStarkBank_A400ForEveryPaymentPausesSending(t *testing.T) {
	t.Parallel()
	w, double := withStark(t)
	double.Set(starkdouble.Switches{Objection: "someNewRule"})
	id := w.Submit(rig.Remessa(t, 1, slices.Collect(rig.Many(1, 30, today, rig.TED))...))
	health := w.AwaitStatus("/health", http.StatusServiceUnavailable)
	rig.Contains(t, health, "someNewRule")
	rig.Equal(t, "personal data in the health or the log", strings.Contains(health+w.log.String(), "Pessoa"), false)
	tries := max(double.Count("POST /transfer"), 10)
	rig.Await(t, "probes to fail too", func() (bool, bool) {
		w.clock.Advance(5 * time.Second)
		return false, double.Count("POST /transfer") > tries+2
	})
	rig.Equal(t, "held", w.Batch(id).Counts[payment.Held], 0)

	double.Set(starkdouble.Switches{})
	w.hurry(2*time.Second, id, "settled=30")
}

func TestStarkBank_APaymentsOwn400HoldsItAlone(t *testing.T) {
	t.Parallel()
	w, _ := withStark(t)
	id := w.Submit(rig.Remessa(t, 1, slices.Collect(rig.Many(1, 12, today, qrOfNobody, rig.Pix, rig.TED))...))
	w.hurry(2*time.Second, id, "settled=8 held=4")
	rig.Equal(t, "sending was paused", strings.Contains(w.log.String(), "sending is paused"), false)
}

func TestStarkBank_ARunOfBadPaymentsDoesNotStopTheNextBatch(t *testing.T) {
	t.Parallel()
	w, _ := withStark(t)
	bad := w.Submit(rig.Remessa(t, 1, slices.Collect(rig.Many(1, 12, today, qrOfNobody))...))
	w.AwaitStatus("/health", http.StatusServiceUnavailable)
	w.AwaitCounts(w.Submit(rig.Remessa(t, 2, rig.Pix(20, today), rig.TED(21, today))), "settled=2")
	w.hurry(2*time.Second, bad, "held=12")
	w.AwaitStatus("/health", http.StatusOK)
}

func qrOfNobody(n int, date cnab.Date) cnab.Order {
	o := rig.PixQR(n, date)
	o.QRCode = "nobody@example.com"
	return o
}
