package cnab_test

import (
	"io"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

func BenchmarkRetorno(b *testing.B) {
	orders, summary := read(b, write(b, "237", rig.TED(1, day), rig.Pix(2, day), rig.Boleto(3, day)).String())
	for b.Loop() {
		w := cnab.NewRetornoWriter(io.Discard, summary.Header, cnab.Retorno{})
		for i := range 30_000 {
			if err := w.Write(orders[i/10_000], paid); err != nil {
				b.Fatal(err)
			}
		}
		rig.Must(b, w.Close())
	}
}
