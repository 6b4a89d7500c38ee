package bench

import (
	"bytes"
	"flag"
	"io"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

var achProgram = flag.String("ach", os.Getenv("REMESSA_TEST_ACH"),
	"a program that is called with read or write and a count, and prints moov-io/ach's bytes a second on a file of so many credits")

// answer writes the retorno in which every payment of a remessa is paid.
func answer(t testing.TB, w io.Writer, remessaPath string) {
	t.Helper()
	file, err := os.Open(remessaPath)
	rig.Must(t, err)
	defer file.Close()
	reader := cnab.NewReader(file)
	var writer *cnab.RetornoWriter
	for o, err := range reader.Orders() {
		rig.Must(t, err)
		if writer == nil {
			header := reader.Summary().Header
			writer = cnab.NewRetornoWriter(w, header, cnab.Retorno{Created: header.Created, NSA: 1})
		}
		rig.Must(t, writer.Write(o, cnab.Result{Code: cnab.CodePaid, Date: o.Date, AmountCents: o.AmountCents, BankReference: strconv.Itoa(o.Sequence)}))
	}
	rig.Must(t, writer.Close())
}

func readRetorno(t testing.TB, retorno []byte, payments int) float64 {
	t.Helper()
	reader, paid := cnab.NewRetornoReader(bytes.NewReader(retorno)), 0
	elapsed := seconds(func() {
		for a, err := range reader.Answers() {
			if err == nil && a.Outcome == cnab.OutcomePaid {
				paid++
			}
		}
	})
	rig.Equal(t, "paid", paid, payments)
	return float64(len(retorno)) / elapsed
}

// A meter counts the bytes that it discards.
type meter int

func (m *meter) Write(p []byte) (int, error) {
	*m += meter(len(p))
	return len(p), nil
}

var (
	header = rig.Header("237", 1)
	payer  = cnab.Account{Payer: header.Payer, Agreement: "123456"}
)

// writeRemessa streams orders that may share a file, and are already sorted into lots.
func writeRemessa(t testing.TB, orders []cnab.Order) float64 {
	t.Helper()
	var size meter
	elapsed := seconds(func() {
		w, err := payer.NewWriter(&size, cnab.Remessa{NSA: 1, Created: header.Created})
		for i := 0; i < len(orders) && err == nil; i++ {
			err = w.Write(&orders[i])
		}
		rig.Must(t, err)
		rig.Must(t, w.Close())
	})
	return float64(size) / elapsed
}

func writeAll(t testing.TB, orders []cnab.Order) float64 {
	t.Helper()
	var size meter
	elapsed := seconds(func() {
		_, err := payer.WriteAll(func(yield func(*cnab.Order, error) bool) {
			for i := 0; i < len(orders) && yield(&orders[i], nil); {
				i++
			}
		}, header.Created, func(r *cnab.Remessa) (io.Writer, error) {
			r.NSA = 1
			return &size, nil
		})
		rig.Must(t, err)
	})
	return float64(size) / elapsed
}

// BenchmarkBankFiles compares the cnab package with moov-io/ach, each on its own format.
func BenchmarkBankFiles(b *testing.B) {
	if *achProgram == "" {
		b.Skip("moov-io/ach is no dependency of this module, and neither -ach nor REMESSA_TEST_ACH names a program that runs it")
	}
	payments := scaled(60_000)
	orders := slices.Collect(rig.Many(0, payments, rig.Today(), rig.TED, rig.Pix, rig.Boleto))
	withoutPix := slices.Collect(rig.Many(0, payments, rig.Today(), rig.TED, rig.Boleto)) // Bradesco wants PIX in a file apart.
	var retorno bytes.Buffer
	answer(b, &retorno, cnabFile(b, header, slices.Values(orders)))
	m := medians(max(*rounds, 5),
		func() float64 { return readRetorno(b, retorno.Bytes(), payments) },
		func() float64 { return rateFrom(b, *achProgram, "read", strconv.Itoa(payments)) },
		func() float64 { return writeRemessa(b, withoutPix) },
		func() float64 { return writeAll(b, orders) },
		func() float64 { return rateFrom(b, *achProgram, "write", strconv.Itoa(payments)) })
	row(b, "read-against-ach", "MB/s", m[0]/1e6, m[1]/1e6)
	row(b, "write-against-ach", "MB/s", m[2]/1e6, m[4]/1e6)
	row(b, "sort-and-write-against-ach", "MB/s", m[3]/1e6, m[4]/1e6)
}

// BenchmarkReadCommand compares the peak memory of `remessa read` on a large file and on a tenth of it.
func BenchmarkReadCommand(b *testing.B) {
	payments := scaled(490_000)
	peaks := func(payments int) (ofRemessa, ofRetorno float64) {
		file := remessa(b, 0, payments)
		peak := func(file string) float64 {
			lines, peakMB := rig.Measure(b, released(b), "read", "--json", file)
			rig.Equal(b, "payments listed", lines, payments)
			return peakMB
		}
		return peak(file), peak(write(b, func(w io.Writer) { answer(b, w, file) }))
	}
	wholeRemessa, wholeRetorno := peaks(payments)
	tenthRemessa, tenthRetorno := peaks(payments / 10)
	row(b, "remessa-memory-against-a-tenth", "MB", wholeRemessa, tenthRemessa)
	row(b, "retorno-memory-against-a-tenth", "MB", wholeRetorno, tenthRetorno)
}
