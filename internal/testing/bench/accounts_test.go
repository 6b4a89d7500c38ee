package bench

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
)

// A bankTrip is what a batch cost on its way to a bank and back.
type bankTrip struct{ outSeconds, inSeconds, peakMB float64 }

// payByFile takes a file of PIX payments through a new daemon and an account's folder. The bank's own time is left out.
func payByFile(b *testing.B, file string, payments int) (trip bankTrip) {
	b.Helper()
	folders := b.TempDir()
	d := start(b, append([]string{"REMESSA_RAIL=bankfile", "REMESSA_BANK_FOLDERS=" + folders}, tuned...)...)
	defer d.remove()
	d.Do(http.StatusCreated, http.MethodPut, "/accounts/main", []byte(`{`+accountMembers+`, "channel": "folder"}`))
	client := bankdouble.Client{Bank: bankdouble.New(bankdouble.Switches{NoAcknowledgements: true}), Folder: filepath.Join(folders, "main")}

	trip.outSeconds = seconds(func() {
		d.drop(file)
		rig.Await(b, "every payment to be handed over", func() (int, bool) {
			n := handedOver(b, filepath.Join(client.Folder, "out"))
			return n, n >= payments
		})
	})
	rig.Must(b, client.Collect())
	client.Bank.Pay()
	rig.Equal(b, "orders at the bank", len(client.Bank.Orders()), payments)
	trip.inSeconds = seconds(func() {
		rig.Must(b, client.Deliver())
		d.awaitOutcomes(payments)
	})
	rig.Equal(b, "settled", d.settled(), payments)
	trip.peakMB = d.PeakMB()
	return trip
}

// handedOver counts the PIX payments in a folder's remessas by their trailers: each has two records, as each lot and the file have.
func handedOver(b *testing.B, out string) (payments int) {
	b.Helper()
	for _, name := range rig.List(out, "", "") {
		f, err := os.Open(filepath.Join(out, name))
		rig.Must(b, err)
		var lots, records int
		_, err = f.Seek(-242+17, io.SeekEnd)
		rig.Must(b, err)
		_, err = fmt.Fscanf(f, "%6d%6d", &lots, &records)
		rig.Must(b, errors.Join(err, f.Close()))
		payments += records/2 - lots - 1
	}
	return payments
}

func BenchmarkPayByFile(b *testing.B) {
	payments := scaled(100_000)
	file := remessa(b, 0, payments)
	trip := payByFile(b, file, payments)
	sandbox := float64(payments) / completed(b, []string{file}, payments, 1, tuned...)
	row(b, "drop-to-hand-over-against-the-sandbox", "s", trip.outSeconds, sandbox)
	row(b, "retorno-to-settled-against-the-sandbox", "s", trip.inSeconds, sandbox)
	row(b, "memory-against-a-tenth", "MB", trip.peakMB, payByFile(b, remessa(b, 0, payments/10), payments/10).peakMB)
}
