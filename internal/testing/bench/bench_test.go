// Package bench measures each speed target beside its baseline, in one run.
// docs/reference/performance.md has the command and the figures.
package bench

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/rig"
)

var (
	rounds = flag.Int("rounds", 3, "how often each side of a short row is measured; the long ones are measured once")
	scale  = flag.Float64("scale", 1, "what every size is multiplied by; a smoke run takes 0.01, and its figures mean nothing")
)

func TestMain(m *testing.M) {
	// Searching the largest batch for repeats shows no progress, and takes minutes on a slow machine.
	rig.WaitTimeout = 10 * time.Minute
	os.Exit(rig.Main(m))
}

func scaled[N int | time.Duration](n N) N { return max(1, N(float64(n)**scale)) }

func seconds(work func()) float64 {
	begun := time.Now()
	work()
	return time.Since(begun).Seconds()
}

var tuned = []string{"REMESSA_CONFIRM_WINDOW=256", "REMESSA_WORKERS=256", "GOGC=400", "GOMEMLIMIT=96MiB"}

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

// row reports what its parent has measured, as a benchmark of its own.
func row(b *testing.B, name, unit string, ours, baseline float64) {
	b.Helper()
	b.Run(name, func(b *testing.B) { report(b, unit, ours, baseline) })
}

func BenchmarkPublish(b *testing.B) {
	for _, c := range []struct {
		name                    string
		files, payments, window int
	}{{"one-by-one", 1, scaled(10_000), 1}, {"16-files", 16, scaled(1_500), 1}, {"window-256", 1, scaled(100_000), 256}} {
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
