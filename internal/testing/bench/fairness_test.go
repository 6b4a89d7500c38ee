package bench

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
)

// BenchmarkFairness times a batch of 1,000 on a rail of 100 ms, with the default workers: alone,
// posted the moment that another customer's 100,000 are accepted, and posted once they are all queued.
func BenchmarkFairness(b *testing.B) {
	payroll := rig.JSONBatch("payroll", 10_000, 100_000)
	for _, queue := range []string{"embedded", "rabbitmq"} {
		b.Run(queue, func(b *testing.B) {
			var alone, staging, queued []float64
			for range min(*rounds, 3) {
				bank := rig.NewBank(b)
				bank.Intercept(func(http.ResponseWriter, *rig.Call) bool {
					time.Sleep(100 * time.Millisecond)
					return false
				})
				env := append(bank.Env(), "REMESSA_CONFIRM_WINDOW=256")
				if queue == "rabbitmq" {
					env = slices.Concat(env, rig.NewQueues(b, rig.AMQP(b)).Env())
				}
				d := start(b, env...)
				big, acme := d.AddCustomer("big", rig.CNPJ(1)), d.AddCustomer("acme", rig.CNPJ(2))
				seconds := func(id string, first int) float64 {
					batch, begun := rig.JSONBatch(id, first, 1_000), time.Now()
					acme.AwaitCounts(acme.Submit(batch), "settled=1000")
					return time.Since(begun).Seconds()
				}
				alone = append(alone, seconds("alone", 1))
				big.Submit(payroll)
				staging = append(staging, seconds("staging", 2_000))
				rig.Await(b, "the payroll to be queued", func() (bool, bool) { return false, big.Batch("payroll").Published == 100_000 })
				queued = append(queued, seconds("queued", 4_000))
				d.remove()
			}
			// The baseline is the target: twice the time alone, plus 2 s.
			report(b, "s", max(median(staging), median(queued)), 2*median(alone)+2)
			b.ReportMetric(median(alone), "alone-s")
			b.ReportMetric(median(staging), "while-staging-s")
			b.ReportMetric(median(queued), "once-queued-s")
		})
	}
}
