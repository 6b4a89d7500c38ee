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
func TestFairness_AMidSizeBatchPassesADeepQueueWithoutStarvingIt(t *testing.T) {
	t.Parallel()
	const deep, mid = 1_400, 150
	for name, date := range map[string]cnab.Date{"at once": today, "scheduled": tomorrow} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t, "REMESSA_WORKERS=1", "REMESSA_CONFIRM_WINDOW=256", "REMESSA_RAIL_TIMEOUT=5m")
			calls := make(chan splitter.CustomerName)
			bank.Intercept(func(_ http.ResponseWriter, call *rig.Call) bool {
				select {
				case calls <- call.Item.Customer:
				case <-t.Context().Done():
				}
				return false
			})
			big, acme := w.AddCustomer("big", rig.CNPJ(1)), w.AddCustomer("acme", rig.CNPJ(2))
			file := rig.RemessaOf(t, rig.CNPJ(2), 1, slices.Collect(rig.Many(2_000, mid, date, rig.Pix))...)
			if date == tomorrow {
				acme.AwaitCounts(acme.Submit(file), "scheduled=150")
			}
			big.AwaitCounts(big.Submit(rig.JSONBatch("payroll", 1, deep)), "pending=1400")
			rig.Equal(t, "the first call", <-calls, "big")
			if date == tomorrow {
				w.clock.Set(string(tomorrow) + " 08:00")
			} else {
				acme.Submit(file)
			}
			rig.Await(t, "its first turn", func() (bool, bool) { return false, queueDepth(t, w) > deep+50 })

			made := map[splitter.CustomerName]int{}
			for made["acme"] < mid {
				made[<-calls]++
			}
			if made["big"] < mid/4 || made["big"] > 2*mid {
				t.Errorf("%d of the deep queue were paid beside the %d; want about a third as many", made["big"], mid)
			}
		})
	}
}

func queueDepth(t *testing.T, w *world) (value int) {
	t.Helper()
	_, after, _ := strings.Cut(w.Get("/metrics"), "\nremessa_queue_depth ")
	_, err := fmt.Sscan(after, &value)
	rig.Must(t, err)
	return value
}
