package bench

import (
	"bufio"
	"crypto/sha256"
	"io"
	"os"
	"strconv"
	"testing"

	"github.com/remessa/remessa/internal/kit/money"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// A course is what a file cost, from its drop to its last answer in the outbox.
type course struct {
	microsEach, peakMB float64
	// answering is the seconds from the last outcome to the last answer.
	answering float64
}

// follow takes a file through a new daemon, tuned and on the embedded queue.
func follow(b *testing.B, file string, payments int) (*daemon, course) {
	b.Helper()
	d := start(b, tuned...)
	settling := seconds(func() {
		d.drop(file)
		d.awaitOutcomes(payments)
	})
	answering := seconds(func() {
		d.Log.Await(b, "batch reported")
		awaitCount(b, 1, func() int { return len(d.site.Answers("", ".report.json")) })
	})
	rig.Equal(b, "settled", d.settled(), payments)
	return d, course{microsEach: (settling + answering) * 1e6 / float64(payments), peakMB: d.PeakMB(), answering: answering}
}

func compareWithATenth(b *testing.B, whole course, file string, payments int) {
	b.Helper()
	d, tenth := follow(b, file, payments)
	d.remove()
	row(b, "memory-against-a-tenth", "MB", whole.peakMB, tenth.peakMB)
	row(b, "time-against-a-tenth", "µs/payment", whole.microsEach, tenth.microsEach)
}

// checkSeconds times `remessa check`, and a scan and hash of the same file. Both are quick, and so measured several times.
func checkSeconds(b *testing.B, file string, payments int) (check, scan float64) {
	b.Helper()
	binary := released(b)
	m := medians(max(*rounds, 3), func() float64 {
		return seconds(func() {
			output, _ := rig.Run(b, binary, nil, "check", file)
			rig.Contains(b, output, money.Count(payments), "no problems")
		})
	}, func() float64 {
		return seconds(func() {
			f, err := os.Open(file)
			rig.Must(b, err)
			defer f.Close()
			lines, digest := bufio.NewScanner(f), sha256.New()
			for lines.Buffer(make([]byte, 64<<10), 64<<10); lines.Scan(); {
				digest.Write(lines.Bytes())
			}
		})
	})
	return m[0], m[1]
}

// BenchmarkLargeCNAB takes every row about a large batch from one file, settled once.
func BenchmarkLargeCNAB(b *testing.B) {
	payments := scaled(490_000)
	file := remessa(b, 0, payments)
	check, scan := checkSeconds(b, file, payments)
	row(b, "check-against-scan-and-hash", "s", check, scan)

	b.Run("settled", func(b *testing.B) {
		d, whole := follow(b, file, payments)
		batch := "/remittances/" + d.Batches()[0].BatchID
		m := medians(*rounds,
			func() float64 { return seconds(func() { d.download(batch + "/retorno?interim=true") }) },
			func() float64 { return seconds(func() { d.download(batch + "/payments.csv") }) })
		d.peakRow(b, "receipts", allowedMB, func() { d.download(batch + "/receipts?range=1-" + strconv.Itoa(min(payments, 10_000))) })
		again := cnabFile(b, rig.Header("237", 2), mended(rig.Many(0, payments, rig.Today(), rig.Pix)))
		d.peakRow(b, "previewing-a-re-export", allowedMB, func() { d.previewAtOnce(1, again) })
		d.peakRow(b, "re-export", 160, func() { d.sendAgain(again, payments) })
		d.remove()
		row(b, "interim-retorno-against-check", "s", m[0], check)
		row(b, "csv-against-check", "s", m[1], check)
		// One round stores both, so they cannot be timed apart.
		row(b, "numbered-retorno-and-report-against-check", "s", whole.answering, check)
		compareWithATenth(b, whole, remessa(b, 0, payments/10), payments/10)
	})
}

func BenchmarkLargeJSON(b *testing.B) {
	payments := scaled(splitter.MaxPayments)
	d, whole := follow(b, jsonBatch(b, 0, payments), payments)
	again := write(b, func(w io.Writer) { _, _ = w.Write(rig.JSONBatch("again", 0, payments)) })
	d.peakRow(b, "sent-again", allowedMB, func() { d.sendAgain(again, payments) })
	d.remove()
	compareWithATenth(b, whole, jsonBatch(b, 0, payments/10), payments/10)
}
