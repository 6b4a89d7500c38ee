package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
)

// BenchmarkSlowRail has the rail's own limit and the target for baselines.
func BenchmarkSlowRail(b *testing.B) {
	const latency, workers = 100 * time.Millisecond, 256
	payroll, watched := scaled(100_000), scaled(10*time.Second)
	// The rest is for what settles while the batch is published.
	file := remessa(b, 0, payroll+max(scaled(40_000), 5_000))
	bank, queues := rig.NewBank(b), rig.NewQueues(b, rig.AMQP(b))
	bank.Intercept(func(http.ResponseWriter, *rig.Call) bool {
		time.Sleep(latency)
		return false
	})
	d := start(b, slices.Concat(tuned, bank.Env(), queues.Env())...)
	defer d.remove()
	d.drop(file)
	d.Log.Await(b, "batch published")

	wait := seconds(func() { d.AwaitCounts(d.Submit(rig.JSONBatch("urgent", 1_000_000, 5)), "settled=5") })
	rig.Equal(b, fmt.Sprint("at least ", payroll, " were waiting"), queues.Waiting() >= payroll, true)

	before, begun := d.settled(), time.Now()
	time.Sleep(watched)
	row(b, "throughput", "payments/s", float64(d.settled()-before)/time.Since(begun).Seconds(), workers/latency.Seconds())
	row(b, "five-urgent-payments", "s", wait, 2)
}
