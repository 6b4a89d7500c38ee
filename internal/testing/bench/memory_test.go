package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"testing"

	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

// allowedMB is the memory that the manual tells an operator to allow.
const allowedMB = 256

// peakRow reports the daemon's peak memory during some work. Its baseline is the target.
func (d *daemon) peakRow(b *testing.B, name string, targetMB float64, work func()) {
	b.Helper()
	d.ResetPeak()
	work()
	row(b, "memory-"+name, "MB", d.PeakMB(), targetMB)
}

// post has no timeout, since large work waits its turn. It returns the status, or zero if there was no response.
func post(c rig.Client, path string, body io.Reader) (status int) {
	request, err := http.NewRequestWithContext(c.T.Context(), http.MethodPost, c.URL+path, body)
	if err != nil {
		return 0
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+c.Token)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (d *daemon) previewAtOnce(n int, file string) {
	content := rig.Read(d.T, file)
	var previews sync.WaitGroup
	for range n {
		previews.Go(func() {
			if status := post(d.Client, "/remittances/preview", bytes.NewReader(content)); status != http.StatusOK {
				d.T.Errorf("a preview got status %d", status)
			}
		})
	}
	previews.Wait()
}

// sendAgain sends a second version of the daemon's one batch, and waits until it is searched for repeats.
func (d *daemon) sendAgain(file string, payments int) {
	d.drop(file)
	awaitCount(d.T, payments, func() int { return d.count(payment.Refused, payment.Held) })
}

// BenchmarkMemory has the peaks that need no large batch to be settled first. The others are rows of the large benchmarks.
func BenchmarkMemory(b *testing.B) {
	d := start(b, tuned...)
	defer d.remove()
	ana := d.AddPerson("", "Ana", "approve")
	d.peakRow(b, "64-sign-ins", allowedMB, func() {
		var signIns sync.WaitGroup
		for i := range 64 {
			form := url.Values{"email": {fmt.Sprint(i, "@example.com")}, "password": {rig.Password}, "code": {"000000"}}
			signIns.Go(func() {
				stranger := rig.Client{URL: d.URL}
				if _, err := stranger.Try(http.MethodPost, "/console/sign-in/password", []byte(form.Encode()), "Content-Type", "application/x-www-form-urlencoded"); err != nil {
					b.Error(err)
				}
			})
		}
		signIns.Wait()
	})
	payments := scaled(125_000)
	payroll, workbook := jsonBatch(b, 0, payments), xlsxFile(b, 0, scaled(100_000))
	d.peakRow(b, "eight-previews", allowedMB, func() { d.previewAtOnce(8, payroll) })
	d.peakRow(b, "two-workbooks", allowedMB, func() { d.previewAtOnce(2, workbook) })

	d.Do(http.StatusOK, http.MethodPut, "/policy", []byte(`{"approvalAboveCents": 100}`))
	batch := d.Submit(rig.Read(b, payroll))
	awaitCount(b, payments, func() int { return d.count(payment.Held) })
	d.peakRow(b, "approvers-page", allowedMB, func() { ana.Get("/console/batches/" + batch + "/approve") })
}

// BenchmarkSlowUploads times one PIX from its post until it is settled, while another customer holds every upload that it may.
func BenchmarkSlowUploads(b *testing.B) {
	d := start(b)
	defer d.remove()
	slow, acme := d.AddCustomer("slow", rig.CNPJ(1)), d.AddCustomer("acme", rig.CNPJ(2))
	var uploads sync.WaitGroup
	defer uploads.Wait()
	for range upload.MaxUploads {
		body, sender := io.Pipe()
		defer func() { _ = sender.Close() }()
		uploads.Go(func() { post(slow, "/remittances", body) })
		_, err := sender.Write(bytes.Repeat([]byte(" "), 16<<10))
		rig.Must(b, err)
	}
	rig.Await(b, "one upload too many", func() (int, bool) {
		status := post(slow, "/remittances", bytes.NewReader([]byte("{}")))
		return status, status == http.StatusServiceUnavailable
	})
	report(b, "s", seconds(func() { acme.AwaitCounts(acme.Submit(rig.JSONBatch("one", 1, 1)), "settled=1") }), 5)
}
