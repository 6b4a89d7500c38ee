package system

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// onBothBackEnds runs a test on SQLite with the embedded queue, and on PostgreSQL with RabbitMQ.
func onBothBackEnds(t *testing.T, test func(t *testing.T, env ...string)) {
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		test(t)
	})
	t.Run("servers", func(t *testing.T) {
		t.Parallel()
		test(t, append(rig.NewQueues(t, rig.AMQP(t)).Env(), "REMESSA_DATABASE_URL="+rig.Database(t))...)
	})
}

func pausedPayers(c rig.Client) string {
	var paused []string
	for _, p := range rig.Decode[operator.Overview](c.T, c.Get("/status")).PausedPayers {
		paused = append(paused, fmt.Sprintf("%s %s", p.Customer, p.Fault))
	}
	return strings.Join(paused, "; ")
}

// awaitParked waits until a batch's last payment has been turned back, and returns when that was.
func awaitParked(c rig.Client, id string) time.Time {
	return rig.Await(c.T, "batch "+id+" to be parked", func() (time.Time, bool) {
		payments := c.Payments(id)
		if len(payments) == 0 {
			return time.Time{}, false
		}
		at := payments[len(payments)-1].DueAt
		return at, !at.IsZero()
	})
}

func TestPayers_AFaultPausesOnlyItsPayer(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, bank := withBank(t, append(env, "REMESSA_WORKERS=2")...)
		var mended atomic.Bool
		bank.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
			status := map[string]int{"poor": http.StatusPaymentRequired, "barred": http.StatusForbidden, "broken": http.StatusBadGateway}[string(call.Item.Customer)]
			return status != 0 && !mended.Load() && answering(status, "")(w, call)
		})
		poor, broken, good := w.AddCustomer("poor", rig.CNPJ(1)), w.AddCustomer("broken", rig.CNPJ(2)), w.AddCustomer("good", rig.CNPJ(3))
		awaitParked(poor, poor.Submit(rig.JSONBatch("folha", 100, 30)))
		awaitParked(broken, broken.Submit(rig.JSONBatch("folha", 200, 30)))
		barred := w.AddCustomer("barred", rig.CNPJ(4))
		awaitParked(barred, barred.Submit(rig.JSONBatch("folha", 400, 30)))
		good.AwaitCounts(good.Submit(rig.JSONBatch("folha", 300, 30)), "settled=30")

		rig.Equal(t, "what it sees", pausedPayers(poor), "poor the rail answered 402 Payment Required")
		rig.Equal(t, "what another sees", pausedPayers(good), "")
		rig.Contains(t, pausedPayers(w.Client), "poor the rail", "broken 20 payments failed in a row")
		rig.Contains(t, w.Get("/health"), `"sending":"ok"`)
		rig.Contains(t, w.Get("/metrics"), `remessa_payers_paused{by="rail",customer="poor"} 1`, `remessa_sending_paused{by="rail"} 0`)
		rig.Contains(t, w.Get("/"), "Payer "+cnab.FormatTaxID(rig.CNPJ(1))+" is paused")
		rig.Equal(t, "the pauses on its batch", pausesOn(w.Client, "/console/batches/folha?customer=poor"), "Payer "+cnab.FormatTaxID(rig.CNPJ(1))+" is paused")
		rig.Equal(t, "the pauses on another customer's page", pausesOn(good, "/"), "")

		mended.Store(true)
		w.hurry(time.Second/2, "folha?customer=poor", "settled=30")
		w.hurry(time.Second/2, "folha?customer=broken", "settled=30")
		w.hurry(time.Second/2, "folha?customer=barred", "settled=30")
		rig.Equal(t, "afterwards", pausedPayers(w.Client), "")
		bank.RequirePaidOnce(t, 120)
	})
}

func TestPayers_ALonePayersFaultIsShownAsEveryones(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	bank.Intercept(answering(http.StatusPaymentRequired, ""))
	id, _ := w.send("pending=1", rig.Pix(1, today))
	rig.Contains(t, w.AwaitStatus("/health", http.StatusServiceUnavailable), `"sending":"paused: the rail answered 402`)
	rig.Contains(t, w.overview().Fault.Reason.String(), "402")
	rig.Equal(t, "paused payers", pausedPayers(w.Client), "")
	rig.Contains(t, w.Get("/metrics"), `remessa_sending_paused{by="rail"} 1`)
	bank.Intercept(nil)
	w.hurry(time.Second/2, id, "settled=1")
	w.AwaitStatus("/health", http.StatusOK)
}

func TestPayers_ACustomerIsPausedOrDisabledAlone(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, env ...string) {
		w, bank := withBank(t, append(env, "REMESSA_WORKERS=1")...)
		acme, beta := w.AddCustomer("acme", rig.CNPJ(1)), w.AddCustomer("beta", rig.CNPJ(2))
		acme.Act(http.StatusForbidden, "/customers/acme/pause")
		w.Act(http.StatusNotFound, "/customers/nobody/pause")
		rig.Equal(t, "paused", rig.Decode[view.Customer](t, w.Act(http.StatusOK, "/customers/acme/pause")).Paused, true)
		parkedAt := awaitParked(acme, acme.Submit(rig.JSONBatch("folha", 100, 3)))
		rig.Equal(t, "what each sees", pausedPayers(acme)+"|"+pausedPayers(beta), "acme |")
		rig.Contains(t, w.Get("/metrics"), `remessa_payers_paused{by="operator",customer="acme"} 1`)

		// Its older parked payments would be taken before the other customer's.
		w.clock.Advance(time.Minute)
		w.Act(http.StatusOK, "/customers/beta/pause")
		awaitParked(beta, beta.Submit(rig.JSONBatch("folha", 200, 2)))
		w.Act(http.StatusOK, "/customers/beta/resume")
		beta.AwaitCounts("folha", "settled=2")
		rig.Equal(t, "not published again", awaitParked(acme, "folha").Equal(parkedAt), true)

		rig.Equal(t, "saving keeps the pause", w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1), `"disabled": true`).Paused, true)
		w.Act(http.StatusOK, "/customers/acme/resume")
		w.Act(http.StatusOK, "/customers/beta/pause")
		awaitParked(beta, beta.Submit(rig.JSONBatch("extra", 300, 1)))
		w.Act(http.StatusOK, "/customers/beta/resume")
		beta.AwaitCounts("extra", "settled=1")
		bank.RequirePaidOnce(t, 3)

		w.SaveCustomer(http.StatusOK, "acme", rig.CNPJ(1))
		acme.AwaitCounts("folha", "settled=3")
		bank.RequirePaidOnce(t, 6)
		rig.Contains(t, w.Get(fmt.Sprintf("/export/actions.csv?from=%s&to=%[1]s", today)), "paused a customer", "resumed a customer", "acme: a test")
	})
}
