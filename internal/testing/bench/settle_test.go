package bench

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

// BenchmarkSettle times one file from its drop until it is complete, tuned.
func BenchmarkSettle(b *testing.B) {
	payments := scaled(50_000)
	files := []string{remessa(b, 0, payments)}
	ours := func(env ...[]string) float64 {
		return completed(b, files, payments, 1, slices.Concat(append(env, tuned)...)...)
	}
	onBoth := func(delay time.Duration) float64 { return ours(onRabbit(b), onPostgres(b, delay)) }
	m := medians(*rounds,
		func() float64 { return ours(onRabbit(b)) },
		func() float64 { return bare(b, 1, payments, 256, true) },
		func() float64 { return onBoth(0) })
	row(b, "rabbitmq-against-bare-loop", "payments/s", m[0], m[1])
	row(b, "postgresql-against-sqlite", "payments/s", m[2], m[0])
	release := holdSnapshot(b)
	row(b, "postgresql-during-a-dump", "payments/s", onBoth(0), m[2])
	release()
}

// BenchmarkAgainstRiver times the same as [BenchmarkSettle].
func BenchmarkAgainstRiver(b *testing.B) {
	needRiver(b)
	payments := scaled(50_000)
	files := []string{remessa(b, 0, payments)}
	compare := func(name string, delay time.Duration, env func(*testing.B) []string) {
		b.Run(name, func(b *testing.B) {
			m := medians(*rounds,
				func() float64 { return river(b, payments, delay) },
				func() float64 { return completed(b, files, payments, 1, env(b)...) })
			report(b, "payments/s", m[1], m[0])
		})
	}
	compare("embedded", 0, func(*testing.B) []string { return tuned })
	compare("postgresql-at-1ms", time.Millisecond, func(b *testing.B) []string {
		b.Helper()
		return slices.Concat(onRabbit(b), onPostgres(b, time.Millisecond), tuned)
	})
}

// BenchmarkFourNodes has one node for its baseline. PostgreSQL is 10 ms away.
func BenchmarkFourNodes(b *testing.B) {
	for _, count := range []int{1, 8} {
		b.Run(fmt.Sprint(count, "-files"), func(b *testing.B) {
			each := scaled(16_000 / count)
			var files []string
			for i := range count {
				files = append(files, remessa(b, i*each, each))
			}
			side := func(nodes int) func() float64 {
				return func() float64 {
					env := slices.Concat(onRabbit(b), onPostgres(b, 10*time.Millisecond), []string{"REMESSA_CONFIRM_WINDOW=256", "REMESSA_WORKERS=32"})
					return completed(b, files, count*each, nodes, env...)
				}
			}
			report(b, "payments/s", side(4)(), side(1)())
		})
	}
}

// BenchmarkReexport drops a settled payroll again, mended, with PostgreSQL 5 ms away, while another payer's
// batch settles. The time until it is judged has the target for its baseline. The other payer's longest
// wait between two calls to the rail has the longest in the second before the drop.
func BenchmarkReexport(b *testing.B) {
	const latency = 25 * time.Millisecond
	payments, others, other := scaled(5_000), max(scaled(30_000), 3_000), rig.CNPJ(1)
	var calls gaps
	bank := rig.NewBank(b)
	bank.Intercept(func(_ http.ResponseWriter, call *rig.Call) bool {
		if call.Item.Payer.TaxID == other {
			calls.mark()
			time.Sleep(latency) // It makes that batch outlast the measurement.
		}
		return false
	})
	d := start(b, slices.Concat(bank.Env(), onRabbit(b), onPostgres(b, 5*time.Millisecond),
		[]string{"REMESSA_CONFIRM_WINDOW=256", "REMESSA_PAYERS=" + rig.Payer + "," + other})...)
	defer d.remove()
	payroll := named(0, payments, rig.Today(), rig.Pix, rig.TED)
	d.drop(cnabFile(b, rig.Header("237", 1), payroll))
	d.awaitOutcomes(payments)
	header := rig.Header("237", 1)
	header.Payer.TaxID = other
	d.drop(cnabFile(b, header, rig.Many(payments, others, rig.Today(), rig.Pix)))
	again := cnabFile(b, rig.Header("237", 2), mended(payroll))
	d.Log.AwaitCount(b, "batch published", 2)

	usual := calls.longestDuring(func() { time.Sleep(time.Second) })
	var judged float64
	stall := calls.longestDuring(func() {
		judged = seconds(func() {
			d.drop(again)
			d.Log.AwaitCount(b, "batch split", 3)
		})
	})
	batches := d.Batches()
	rig.Equal(b, "repeats", batches[0].Counts[payment.Refused]+batches[0].Counts[payment.Held], payments)
	rig.Equal(b, "the other payer still has payments to make", batches[1].Counts[payment.Pending] > 0, true)
	row(b, "judged", "s", judged, 10)
	row(b, "other-payers-longest-stall", "s", stall.Seconds(), usual.Seconds())
}

// gaps finds the longest time between two marks.
type gaps struct {
	mu      sync.Mutex
	last    time.Time
	longest time.Duration
}

func (g *gaps) mark() (longest time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.last, g.longest = time.Now(), max(g.longest, time.Since(g.last))
	return g.longest
}

func (g *gaps) longestDuring(work func()) time.Duration {
	g.mu.Lock()
	g.last, g.longest = time.Now(), 0
	g.mu.Unlock()
	work()
	return g.mark()
}
