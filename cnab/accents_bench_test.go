package cnab_test

import (
	"crypto/sha256"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// BenchmarkAccents reads a file in which every payee's name has three accents, in turn with the
// same file without them. The ratio is that of their best times, which other work disturbs least.
func BenchmarkAccents(b *testing.B) {
	const name = "JOAO DA CONCEICAO"
	orders := make([]cnab.Order, 5_000)
	for i := range orders {
		orders[i] = rig.TED(i+1, day)
		orders[i].Payee.Name = name
	}
	plain := write(b, "237", orders...).String()
	for _, c := range []struct{ saved, from, to string }{
		{"windows-1252", name, "JO\xc3O DA CONCEI\xc7\xc3O"},
		{"utf-8", name, "JOÃO DA CONCEIÇÃO"},
		{"utf-8-padded-by-bytes", name + "   ", "JOÃO DA CONCEIÇÃO"},
		{"utf-8-decomposed", name, norm.NFD.String("JOÃO DA CONCEIÇÃO")},
	} {
		b.Run(c.saved, func(b *testing.B) {
			accented := strings.ReplaceAll(plain, c.from, c.to)
			var with, without []time.Duration
			for b.Loop() {
				with = append(with, timeReading(b, accented, "JOÃO DA CONCEIÇÃO"))
				without = append(without, timeReading(b, plain, name))
			}
			b.ReportMetric(float64(slices.Min(with)), "ns/op")
			b.ReportMetric(float64(slices.Min(with))/float64(slices.Min(without)), "ratio")
		})
	}
}

func timeReading(b *testing.B, content, payee string) time.Duration {
	b.Helper()
	begun := time.Now()
	reader := cnab.NewReader(strings.NewReader(content))
	reader.Digest = sha256.New()
	for o, err := range reader.Orders() {
		if err != nil || len(o.Problems) > 0 || o.Payee.Name != payee {
			b.Fatal(o, err)
		}
	}
	rig.Equal(b, "accepted", reader.Summary().Accepted(), true)
	return time.Since(begun)
}
