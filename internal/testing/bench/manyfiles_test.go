package bench

import (
	"slices"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// BenchmarkManyFiles compares the processor time for each file of one payment, among many and among a tenth as many.
func BenchmarkManyFiles(b *testing.B) {
	millisEach := func(count int) float64 {
		var files [][]byte
		for n := range count {
			files = append(files, rig.Remessa(b, n+1, slices.Collect(rig.Many(n, 1, rig.Today(), rig.Pix))...))
		}
		d := start(b)
		defer d.remove()
		before := d.ProcessorTime()
		for _, file := range files {
			d.site.Drop(rig.Name()+".rem", file)
		}
		d.Log.AwaitCount(b, "batch reported", count)
		return (d.ProcessorTime() - before).Seconds() * 1e3 / float64(count)
	}
	report(b, "ms/file", millisEach(scaled(2_000)), millisEach(scaled(200)))
}
