// Package bench measures each speed target beside its baseline, in one run.
// docs/performance.md has the command and the figures.
package bench

import (
	"bufio"
	"crypto/sha256"
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

var rounds = flag.Int("rounds", 5, "how often each side of a row is measured")

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

const large = 490_000

var tuned = []string{"REMESSA_CONFIRM_WINDOW=256", "REMESSA_WORKERS=256"}

// medians measures each side in turn, round after round.
func medians(n int, sides ...func() float64) []float64 {
	samples := make([][]float64, len(sides))
	for range n {
		for i, side := range sides {
			samples[i] = append(samples[i], side())
		}
	}
	result := make([]float64, len(sides))
	for i := range samples {
		result[i] = median(samples[i])
	}
	return result
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

func report(b *testing.B, unit string, ours, baseline float64) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours, unit)
	b.ReportMetric(baseline, "baseline-"+unit)
	b.ReportMetric(ours/baseline, "ratio")
}

func BenchmarkPublish(b *testing.B) {
	for _, c := range []struct {
		name                    string
		files, payments, window int
	}{{"one-by-one", 1, 10_000, 1}, {"16-files", 16, 1_500, 1}, {"window-256", 1, 100_000, 256}} {
		b.Run(c.name, func(b *testing.B) {
			var files []string
			for i := range c.files {
				files = append(files, remessa(b, i*c.payments, c.payments))
			}
			m := medians(*rounds,
				func() float64 { return published(b, files, c.payments, c.window) },
				func() float64 { return bare(b, c.files, c.payments, c.window, false) })
			report(b, "payments/s", m[0], m[1])
		})
	}
}

func BenchmarkSettle(b *testing.B) {
	const payments = 50_000
	file := remessa(b, 0, payments)
	var m []float64
	measure := func(b *testing.B) {
		if m == nil {
			m = medians(*rounds,
				func() float64 { return bare(b, 1, payments, 256, true) },
				func() float64 { return completed(b, file, payments, true) },
				func() float64 { return completed(b, file, payments, false) },
				func() float64 { return completed(b, file, payments, true, "REMESSA_DATABASE_URL="+rig.Database(b)) })
		}
	}
	b.Run("rabbitmq", func(b *testing.B) {
		measure(b)
		report(b, "payments/s", m[1], m[0])
	})
	b.Run("embedded-against-rabbitmq", func(b *testing.B) {
		measure(b)
		report(b, "payments/s", m[2], m[1])
	})
	b.Run("postgresql-against-sqlite", func(b *testing.B) {
		measure(b)
		report(b, "payments/s", m[3], m[1])
	})
}

func BenchmarkCheck(b *testing.B) {
	file, binary := remessa(b, 0, large), rig.Binary(b)
	m := medians(*rounds, func() float64 {
		start := time.Now()
		output, _ := rig.Run(b, binary, nil, "check", file)
		rig.Contains(b, output, "490,000", "no problems")
		return time.Since(start).Seconds()
	}, func() float64 {
		start := time.Now()
		f, err := os.Open(file)
		rig.Must(b, err)
		defer f.Close()
		lines, digest := bufio.NewScanner(f), sha256.New()
		for lines.Buffer(make([]byte, 64<<10), 64<<10); lines.Scan(); {
			digest.Write(lines.Bytes())
		}
		return time.Since(start).Seconds()
	})
	report(b, "s", m[0], m[1])
}

// BenchmarkScale follows a file from its drop to its last answer, on the embedded queue.
func BenchmarkScale(b *testing.B) {
	n := min(*rounds, 3)
	for _, c := range []struct {
		name     string
		payments int
		make     func(testing.TB, int, int) string
	}{{"cnab", large, remessa}, {"json", splitter.MaxPayments, jsonBatch}} {
		var peaks [2][]float64
		var times []float64
		side := func(b *testing.B, i, payments int) func() float64 {
			file := c.make(b, 0, payments)
			return func() float64 {
				d := start(b, tuned...)
				defer d.remove()
				microseconds := d.answer(file, payments)
				peaks[i] = append(peaks[i], d.PeakMB())
				return microseconds
			}
		}
		measure := func(b *testing.B) {
			if times == nil {
				times = medians(n, side(b, 0, c.payments), side(b, 1, c.payments/10))
			}
		}
		b.Run(c.name+"-memory-against-a-tenth", func(b *testing.B) {
			measure(b)
			report(b, "MB", median(peaks[0]), median(peaks[1]))
		})
		b.Run(c.name+"-time-against-a-tenth", func(b *testing.B) {
			measure(b)
			report(b, "µs/payment", times[0], times[1])
		})
	}
}

// BenchmarkFullJournal puts all five million on one day, the worst case for the
// index that finds repeats.
func BenchmarkFullJournal(b *testing.B) {
	full, next := start(b, tuned...), 0
	defer full.remove()
	add := func(payments int) float64 {
		file := remessa(b, next, payments)
		defer os.Remove(file) //nolint:errcheck // It is in a temporary folder.
		next += payments
		return full.answer(file, payments)
	}
	for next < 5_000_000 {
		add(large)
	}
	tenth := remessa(b, 0, large/10)
	m := medians(min(*rounds, 3), func() float64 { return add(large) }, func() float64 {
		d := start(b, tuned...)
		defer d.remove()
		return d.answer(tenth, large/10)
	})
	report(b, "µs/payment", m[0], m[1])

	for _, path := range []string{"/", "/console/batches/" + full.Batches()[0].BatchID + "?state=refused", "/payments?q=" + rig.CPF(7), "/metrics"} {
		begun := time.Now()
		_, _ = full.Try(http.MethodGet, path, nil)
		b.Logf("GET %.20s with %d in the journal: %s", path, next, time.Since(begun).Round(time.Millisecond))
	}
}

func BenchmarkSlowRail(b *testing.B) {
	const (
		latency, workers = 100 * time.Millisecond, 256
		payroll, watched = 100_000, 10 * time.Second
	)
	file := remessa(b, 0, payroll+40_000)
	var rates, waits []float64
	measure := func(b *testing.B) {
		for len(rates) < min(*rounds, 3) {
			bank, queues := rig.NewBank(b), rig.NewQueues(b, rig.AMQP(b))
			bank.Intercept(func(http.ResponseWriter, *rig.Call) bool {
				time.Sleep(latency)
				return false
			})
			d := start(b, slices.Concat(tuned, bank.Env(), queues.Env())...)
			d.drop(file)
			d.Log.Await(b, "batch published")

			begun := time.Now()
			d.AwaitCounts(d.Submit(rig.JSONBatch("urgent", 2*payroll, 5)), "settled=5")
			waits = append(waits, time.Since(begun).Seconds())
			rig.Equal(b, fmt.Sprint("at least ", payroll, " were waiting"), queues.Depth("items") >= payroll, true)

			before, begun := d.settled(), time.Now()
			time.Sleep(watched)
			rates = append(rates, float64(d.settled()-before)/time.Since(begun).Seconds())
			d.remove()
			queues.Delete()
		}
	}
	b.Run("throughput", func(b *testing.B) {
		measure(b)
		report(b, "payments/s", median(rates), workers/latency.Seconds())
	})
	b.Run("five-urgent-payments", func(b *testing.B) {
		measure(b)
		report(b, "s", median(waits), 2)
	})
}
