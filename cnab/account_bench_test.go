package cnab_test

import (
	"io"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

func BenchmarkWriteRemessa(b *testing.B) {
	const count = 10_000
	orders, a := slices.Collect(rig.Many(1, count, day, rig.TED, rig.Pix)), accountAt("033")
	const size = 2 * count * (cnab.RecordLength + 2)
	b.Run("grouped", func(b *testing.B) {
		b.SetBytes(size)
		for b.Loop() {
			w, err := a.NewWriter(io.Discard, cnab.Remessa{NSA: 11, Created: time.Now()})
			for i := 0; i < count && err == nil; i++ {
				err = w.Write(&orders[i])
			}
			rig.Must(b, err)
			rig.Must(b, w.Close())
		}
	})
	b.Run("sorted", func(b *testing.B) {
		b.SetBytes(size)
		for b.Loop() {
			_, err := a.WriteAll(each(orders...), time.Now(), func(r *cnab.Remessa) (io.Writer, error) {
				r.NSA = 11
				return io.Discard, nil
			})
			rig.Must(b, err)
		}
	})
}
