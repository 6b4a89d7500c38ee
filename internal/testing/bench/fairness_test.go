package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
)

// BenchmarkFairness times a batch of 1,000 on a rail of 100 ms, with the default workers: alone,
// posted the moment that another customer's 100,000 are accepted, and posted once they are all queued.
func BenchmarkFairness(b *testing.B) {
	few, many := scaled(1_000), scaled(100_000)
	payroll := rig.JSONBatch("payroll", 10*few, many)
	for _, queue := range []string{"embedded", "rabbitmq"} {
		b.Run(queue, func(b *testing.B) {
			d := startOnSlowRail(b, queue, 100*time.Millisecond)
			big, acme := d.AddCustomer("big", rig.CNPJ(1)), d.AddCustomer("acme", rig.CNPJ(2))
			timeBatch := func(id string, first int) float64 {
				batch, begun := rig.JSONBatch(id, first, few), time.Now()
				acme.AwaitCounts(acme.Submit(batch), fmt.Sprint("settled=", few))
				return time.Since(begun).Seconds()
			}
			alone := timeBatch("alone", 1)
			big.Submit(payroll)
			staging := timeBatch("staging", 2*few)
			rig.Await(b, "the payroll to be queued", func() (bool, bool) { return false, big.Batch("payroll").Published == many })
			queued := timeBatch("queued", 4*few)
			d.remove()
			// The baseline is the target: twice the time alone, plus 2 s.
			report(b, "s", max(staging, queued), 2*alone+2)
			b.ReportMetric(alone, "alone-s")
			b.ReportMetric(staging, "while-staging-s")
			b.ReportMetric(queued, "once-queued-s")
		})
	}
}

// BenchmarkOnePix times one PIX behind another customer's batches, with the default workers,
// on a rail that takes 2 s for every call. The baseline is the target.
func BenchmarkOnePix(b *testing.B) {
	for _, ahead := range []struct {
		name    string
		batches []int
	}{
		{"behind-900", []int{900}},
		{"behind-11000-and-15-of-100", append([]int{scaled(11_000)}, slices.Repeat([]int{100}, 15)...)},
	} {
		for _, queue := range []string{"embedded", "rabbitmq"} {
			b.Run(ahead.name+"/"+queue, func(b *testing.B) {
				d := startOnSlowRail(b, queue, 2*time.Second)
				defer d.remove()
				big, acme := d.AddCustomer("big", rig.CNPJ(1)), d.AddCustomer("acme", rig.CNPJ(2))
				first := 1
				for _, total := range ahead.batches {
					id := big.Submit(rig.JSONBatch(fmt.Sprint("from-", first), first, total))
					rig.Await(b, "the batch to be queued", func() (bool, bool) { return false, big.Batch(id).Published == total })
					first += total
				}
				report(b, "s", seconds(func() { acme.AwaitCounts(acme.Submit(rig.JSONBatch("urgent", first, 1)), "settled=1") }), 5)
			})
		}
	}
}

func startOnSlowRail(b *testing.B, queue string, latency time.Duration) *daemon {
	b.Helper()
	bank := rig.NewBank(b)
	bank.Intercept(func(http.ResponseWriter, *rig.Call) bool {
		time.Sleep(latency)
		return false
	})
	env := append(bank.Env(), "REMESSA_CONFIRM_WINDOW=256")
	if queue == "rabbitmq" {
		env = slices.Concat(env, rig.NewQueues(b, rig.AMQP(b)).Env())
	}
	return start(b, env...)
}
