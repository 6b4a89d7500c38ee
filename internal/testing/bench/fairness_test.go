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
