package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// The test lets the calls through one by one, so it is their order that is tested, and not their speed.
func TestFairness_CustomersShareTheWorkersEqually(t *testing.T) {
	t.Parallel()
	const deep, few = 400, 30
	for name, date := range map[string]cnab.Date{"at once, on RabbitMQ": today, "scheduled": tomorrow} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := []string{"REMESSA_WORKERS=1", "REMESSA_CONFIRM_WINDOW=256", "REMESSA_RAIL_TIMEOUT=5m"}
			if date == today {
				env = append(env, rig.NewQueues(t, rig.AMQP(t)).Env()...)
			}
			w, bank := withBank(t, env...)
			calls := make(chan splitter.CustomerName)
			bank.Intercept(func(_ http.ResponseWriter, call *rig.Call) bool {
				select {
				case calls <- call.Item.Customer:
				case <-t.Context().Done():
				}
				return false
			})
			big, acme := w.AddCustomer("big", rig.CNPJ(1)), w.AddCustomer("acme", rig.CNPJ(2))
			file := rig.RemessaOf(t, rig.CNPJ(2), 1, slices.Collect(rig.Many(2_000, few, date, rig.Pix))...)
			if date == tomorrow {
				acme.AwaitCounts(acme.Submit(file), "scheduled=30")
				rig.Await(t, "its first messages to be dropped", func() (bool, bool) { return false, queueDepth(t, w) == 0 })
			}
			big.AwaitCounts(big.Submit(rig.JSONBatch("payroll", 1, deep)), "pending=400")
			big.AwaitCounts(big.Submit(rig.JSONBatch("bonus", 1_000, deep)), "pending=400")
			if date == tomorrow {
				w.clock.Set(string(tomorrow) + " 08:00")
			} else {
				acme.Submit(file)
			}
			rig.Await(t, "it to be queued", func() (bool, bool) { return false, queueDepth(t, w) > 2*deep })

			made := map[splitter.CustomerName]int{}
			for made["acme"] < few {
				made[<-calls]++
			}
			// On a busy machine, the worker is sometimes free before a lane's next message has come.
			if made["big"] < few/2 || made["big"] > few*3/2 {
				t.Errorf("%d of the two large batches were paid beside the %d; want about as many", made["big"], few)
			}
		})
	}
}

func TestFairness_OnePayersRateLimitSlowsNobodyElse(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	bank.Intercept(func(w http.ResponseWriter, call *rig.Call) bool {
		return call.Item.Customer == "big" && answering(http.StatusTooManyRequests, "")(w, call)
	})
	big, acme := w.AddCustomer("big", rig.CNPJ(1)), w.AddCustomer("acme", rig.CNPJ(2))
	big.Submit(rig.JSONBatch("payroll", 1, 100))
	w.log.Await(t, "sending is paused for the payer")
	// The clock stands still, so no probe could end a pause of all sending.
	acme.AwaitCounts(acme.Submit(rig.JSONBatch("urgent", 1_000, 5)), "settled=5")
	w.AwaitStatus("/health", http.StatusOK)
}

func queueDepth(t *testing.T, w *world) (value int) {
	t.Helper()
	_, after, _ := strings.Cut(w.Get("/metrics"), "\nremessa_queue_depth ")
	_, err := fmt.Sscan(after, &value)
	rig.Must(t, err)
	return value
}
