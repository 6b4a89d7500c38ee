package bench

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"mime/multipart"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// A tour uses one feature after another on one daemon, with inputs of one size. Each step
// builds on those before it, so a filter on its rows only leaves out their lines.
type tour struct {
	*daemon
	b    *testing.B
	size int
	// next numbers the payments, so that no input repeats another.
	next int
}

// BenchmarkFeatures times what has no target of its own, tuned, on SQLite and the embedded queue.
func BenchmarkFeatures(b *testing.B) {
	for _, size := range []struct {
		name     string
		payments int
	}{{"small", 100}, {"large", max(scaled(40_000), 200)}} {
		take := func(name string, steps func(*tour), env ...string) {
			b.Run(size.name+"/"+name, func(b *testing.B) {
				t := &tour{daemon: start(b, slices.Concat(tuned, env)...), b: b, size: size.payments}
				defer t.remove()
				steps(t)
			})
		}
		take("batches", (*tour).batches)
		take("approval", (*tour).approval)
		take("bank-files", (*tour).byDownload, "REMESSA_RAIL=bankfile")
	}
}

func (t *tour) batches() {
	batch := t.payroll()
	t.downloads(batch)
	t.pages(batch)
	t.actions()
	t.spreadsheets()
}

// reportEach reports a time, and its share for each of so many things.
func reportEach(b *testing.B, name string, elapsed float64, count int, thing string) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(elapsed*1e3, "ms")
		b.ReportMetric(elapsed*1e6/float64(count), "µs/"+thing)
	})
}

func (t *tour) step(name string, work func()) {
	reportEach(t.b, name, seconds(work), t.size, "payment")
}

func (t *tour) get(name, path string) { t.step(name, func() { t.download(path) }) }

func (t *tour) run(name string, args ...string) { t.step(name, func() { t.command(args...) }) }

func (t *tour) first() int {
	t.next += t.size
	return t.next - t.size
}

// mixed returns new payments of every kind. The bank refuses a tenth of them.
func (t *tour) mixed(date cnab.Date) iter.Seq[cnab.Order] {
	return named(t.first(), t.size, date, append(slices.Clone(rig.Kinds), rig.ToClosedAccount)...)
}

// submit returns the id of a batch once it is published. The response alone may come earlier.
func (t *tour) submit(name, file string) (batch string) {
	content := rig.Read(t.b, file)
	t.step(name, func() {
		batch = t.Submit(content)
		awaitCount(t.b, t.size, func() int { return t.Batch(batch).Published })
	})
	return batch
}

// awaitReport lets a batch end, so that its work is not counted in the next step.
func (t *tour) awaitReport(batch string) {
	awaitCount(t.b, t.size, func() int { return t.size - t.Batch(batch).Counts[payment.Pending] })
	t.AwaitStatus("/remittances/"+batch+"/report", http.StatusOK)
}

func (t *tour) preview(name, file string) {
	content := rig.Read(t.b, file)
	t.step("api-preview-"+name, func() { t.Do(http.StatusOK, http.MethodPost, "/remittances/preview", content) })

	var form bytes.Buffer
	parts := multipart.NewWriter(&form)
	part, err := parts.CreateFormFile("file", "folha")
	rig.Must(t.b, err)
	_, err = part.Write(content)
	rig.Must(t.b, errors.Join(err, parts.Close()))
	t.step("console-preview-"+name, func() {
		kept := t.Do(http.StatusSeeOther, http.MethodPost, "/console/upload", form.Bytes(), "Content-Type", parts.FormDataContentType())
		t.download(kept.Header.Get("Location"))
	})
}

// payroll returns a batch that is complete.
func (t *tour) payroll() string {
	orders := t.mixed(rig.Today())
	file := cnabFile(t.b, rig.Header("237", 1), orders)
	t.run("cli-check-cnab", "check", file)
	t.run("cli-split", "split", file)
	t.run("cli-preview-cnab", "submit", "--dry-run", file)
	t.preview("cnab", file)
	batch := t.submit("api-submit-cnab", file)
	t.awaitReport(batch)
	t.preview("re-export", cnabFile(t.b, rig.Header("237", 2), mended(orders)))
	return batch
}

func (t *tour) downloads(batch string) {
	path := "/remittances/" + batch
	for _, name := range []string{"original", "retorno", "report", "payments.csv", "unpaid.xlsx"} {
		t.get("api-"+name, path+"/"+name)
	}
	receipts := min(t.size, 10_000) // A zip holds no more.
	reportEach(t.b, "api-receipts", seconds(func() { t.download(fmt.Sprint(path, "/receipts?range=1-", receipts)) }), receipts, "payment")
	t.get("api-interim-retorno", path+"/retorno?interim=true")
	t.get("api-export", "/export/payments.csv")
	t.get("api-reconciliation", "/reconciliation")
	t.get("console-csv", "/console/batches/"+batch+"/payments.csv")
	t.get("console-export", "/console/export/payments.csv")
	t.run("cli-retorno", "retorno", batch)
	t.run("cli-payments", "payments", batch)
	t.run("cli-dlq", "dlq")
}

func (t *tour) pages(batch string) {
	type page struct {
		Payments []view.Payment `json:"payments"`
	}
	paid := rig.Decode[page](t.b, t.Get("/remittances/"+batch+"/payments?state=settled&limit=1")).Payments[0].PaymentID.String()
	for _, p := range []struct{ name, path string }{
		{"api-status", "/status"},
		{"api-metrics", "/metrics"},
		{"api-batches", "/remittances"},
		{"api-batch", "/remittances/" + batch},
		{"api-payments-page", "/remittances/" + batch + "/payments"},
		{"api-unpaid-page", "/payments?unpaid=true"},
		{"api-one-receipt", "/payments/" + paid + "/receipt"},
		{"console-overview", "/"},
		{"console-batch", "/console/batches/" + batch},
		{"console-batch-refused", "/console/batches/" + batch + "?state=refused"},
		{"console-unpaid-page", "/console/payments?unpaid=true"},
		{"console-payment", "/console/payments/" + paid},
		{"console-search", "/console/search?q=maria+silva"},
	} {
		t.get(p.name, p.path)
	}
	t.run("cli-status", "status")
	t.step("api-seen", func() { t.Act(http.StatusOK, "/remittances/"+batch+"/seen") })
}

// actions works on a batch for next week, and on its new version.
func (t *tour) actions() {
	orders := t.mixed(cnab.DateOf(time.Now().AddDate(0, 0, 7)))
	batch := t.submit("api-submit-scheduled", cnabFile(t.b, rig.Header("237", 2), orders))
	t.awaitReport(batch)
	act := func(batch string, action payment.Action) {
		t.step("api-"+string(action), func() {
			result := rig.Decode[operator.Result](t.b, t.Act(http.StatusOK, "/remittances/"+batch+"/"+string(action)))
			rig.Equal(t.b, string(action)+" changed nothing", result.ChangesNothing(), false)
		})
		t.awaitReport(batch)
	}
	t.get("console-confirm-cancel", "/console/batches/"+batch+"/cancel")
	act(batch, payment.Pause)
	act(batch, payment.Resume)
	version := t.submit("api-submit-re-export", cnabFile(t.b, rig.Header("237", 3), mended(orders)))
	t.awaitReport(version)
	act(version, payment.Replace)
	act(batch, payment.Cancel)
}

func (t *tour) spreadsheets() {
	for _, format := range []struct {
		name  string
		write func(testing.TB, int, int) string
	}{{"csv", csvFile}, {"xlsx", xlsxFile}} {
		file := format.write(t.b, t.first(), t.size)
		t.run("cli-check-"+format.name, "check", file)
		t.preview(format.name, file)
		batch := t.submit("api-submit-"+format.name, file)
		t.awaitReport(batch)
		rig.Equal(t.b, "settled", t.Batch(batch).Counts[payment.Settled], t.size)
	}
}
