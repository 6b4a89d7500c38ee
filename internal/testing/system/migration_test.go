package system

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/sqlite"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// The days of testdata/format1, and the places of some of its batches.
const (
	format1Today cnab.Date = "2026-12-31"
	format1Later cnab.Date = "2027-01-12"

	purgedBatch     = 0
	settledBatch    = 2
	unansweredBatch = 3
	scheduledBatch  = 4
	copiesBatch     = 5
	erpBatch        = 7
	hrBatch         = 8
	labelledBatch   = 11
	queuedBatch     = 13
)

func onFormat1(t *testing.T, test func(*testing.T, *rig.Format1)) {
	t.Helper()
	for _, database := range rig.Databases {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			test(t, rig.NewFormat1(t, database))
		})
	}
}

// migrated starts a daemon on the journal, on the evening that it was written.
func migrated(t *testing.T, old *rig.Format1, env ...string) *world {
	t.Helper()
	clock := &rig.Clock{}
	clock.Set(string(format1Today) + " 22:30")
	w := newWorld(t, clock, append(old.Env, env...)...)
	w.files = 100
	return w
}

func openJournal(t *testing.T, url, folder string) *sql.DB {
	t.Helper()
	db, err := sql.Open("pgx", url)
	if url == "" {
		rig.Must(t, db.Close())
		db, err = sqlite.Open(filepath.Join(folder, "journal.db"))
	}
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, db.Close()) })
	return db
}

func formatOf(t *testing.T, db *sql.DB) (format int) {
	t.Helper()
	rig.Must(t, db.QueryRowContext(t.Context(), `SELECT version FROM journal`).Scan(&format))
	return format
}

func TestMigration_OpensWholeAndGoesOn(t *testing.T) {
	t.Parallel()
	onFormat1(t, func(t *testing.T, old *rig.Format1) {
		w := migrated(t, old, "REMESSA_ROLES=ingest")
		old.RequireUnchanged(w.Client)
		rig.Contains(t, w.Get("/metrics"), "remessa_queue_depth 3\n", "remessa_dlq_depth 12\n")
		rig.Equal(t, "the attempt that paid", w.payment(old.Batches[settledBatch].Payments[1]).PaidAttempt, 2)

		rig.Equal(t, "old refusals that need a person", w.overview().Unseen.Count, 0)
		for _, b := range w.Batches() {
			for _, part := range b.Breakdown.Parts {
				_, page := w.listed(fmt.Sprintf("/remittances/%s/payments?kind=%s&state=%s", b.BatchID, part.Kind, part.State))
				rig.Equal(t, "listed of "+b.BatchID+" as "+part.Text(locale.English), len(page.Payments), part.Count)
			}
		}
		w.requireListed("/payments?kind=copy", "R30 R20 R10") // R21 copies one that was cancelled.

		queued := old.Batches[queuedBatch].Batch.BatchID
		rig.Equal(t, "the queued batch's retorno, with no worker", rig.Codes(w.retorno(queued, 1)), "BD BD BD")
		w.restart("REMESSA_ROLES=ingest,worker")
		rig.Equal(t, "its next", rig.Codes(w.retorno(queued, 2)), "00 00 00")
		w.AwaitCounts(old.Batches[unansweredBatch].Batch.BatchID, "settled=3 refused=1")
		rig.Equal(t, "paid", fmt.Sprint(old.Bank.Paid()), "map[R18:[1018] R70:[1070] R71:[1071] R72:[1072]]")

		w.clock.Set("2027-01-19 10:00")
		w.AwaitCounts(old.Batches[scheduledBatch].Batch.BatchID, "settled=4 held=1 cancelled=3")
		w.AwaitCounts(old.Batches[erpBatch].Batch.BatchID, "settled=2")
		w.AwaitCounts(old.Batches[labelledBatch].Batch.BatchID, "settled=4")
		rig.Equal(t, "paid", fmt.Sprint(len(old.Bank.Paid()), len(old.Bank.Paid()["SALARIO"])), "10 2")
		rig.Contains(t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances", rig.JSONBatch("json-1", 60, 2)).Body, `"replayed":true`)
	})
}

func TestMigration_OldPaymentsAreFoundAsRepeats(t *testing.T) {
	t.Parallel()
	onFormat1(t, func(t *testing.T, old *rig.Format1) {
		w := migrated(t, old, "REMESSA_ROLES=ingest")
		stored := func(batch, sequence int) view.Payment { return old.Batches[batch].Payments[sequence-1] }
		for _, c := range []struct {
			name     string
			order    cnab.Order
			counts   string
			original view.Payment
		}{
			{"a copy", rig.TED(11, format1Today), "refused=1", stored(settledBatch, 3)},
			{"a mended amount", withAmount(5_000, rig.Pix(10, format1Today)), "held=1", stored(settledBatch, 1)},
			{"a mended key", withKey("new@example.com", rig.Pix(20, format1Later)), "held=1", stored(scheduledBatch, 1)},
			{"a boleto with interest", withAmount(5_000, rig.Boleto(12, format1Later)), "held=1", stored(settledBatch, 5)},
			{"a moved payment, at its first date", rig.Pix(25, format1Later), "refused=1", stored(scheduledBatch, 6)},
			{"a label is no reference", withReference("new", withAmount(5_000, rig.Pix(52, format1Later))), "held=1", stored(labelledBatch, 3)},
			{"a copy of a purged payment", rig.Pix(1, format1Today), "refused=1", stored(purgedBatch, 1)},
			{"a purged payment, a week later", rig.Pix(1, "2027-01-07"), "held=1", stored(purgedBatch, 1)},
			{"a purged boleto, months later", withReference("new", rig.Boleto(2, "2027-06-01")), "held=1", stored(purgedBatch, 2)},
		} {
			t.Log(c.name)
			_, payments := w.send(c.counts, c.order)
			rig.Contains(t, payments[0].Reason.String(), c.original.PaymentID.String())
		}
		w.send("scheduled=1", rig.Pix(24, format1Later)) // The old one was cancelled.

		held := stored(copiesBatch, 4)
		w.requireRepeat(held, stored(scheduledBatch, 3))
		w.Act(http.StatusOK, pathOf(held)+"/replace")
		rig.Equal(t, "what an old repeat replaces", w.payment(stored(scheduledBatch, 3)).State, payment.Cancelled)

		orphan := stored(copiesBatch, 3)
		rig.Equal(t, "unpaid copies", w.overview().Attention[payment.UnpaidCopy], payment.Tally{Count: 1, Cents: orphan.AmountCents})
		w.Act(http.StatusOK, pathOf(orphan)+"/retry")
		rig.Equal(t, "the copy, once retried", w.payment(orphan).State, payment.Scheduled)

		w.requireStrangers(w.as("hr"), old.Batches[hrBatch].Batch.BatchID, old.Batches[erpBatch].Batch.BatchID)
	})
}

func TestMigration_StopsAnOldProcessFromWriting(t *testing.T) {
	t.Parallel()
	// Format 1 begins every write with this.
	const selectHead = `SELECT revision, next_number, sealed_through,
		paused, paused_at, paused_by, pause_reason, fault, fault_since, probe_at FROM journal`
	onFormat1(t, func(t *testing.T, old *rig.Format1) {
		connection, err := openJournal(t, old.URL, old.Data).Conn(t.Context())
		rig.Must(t, err)
		defer func() { rig.Must(t, connection.Close()) }()
		head, err := connection.PrepareContext(t.Context(), selectHead)
		rig.Must(t, err)
		defer head.Close()
		_, err = head.ExecContext(t.Context())
		rig.Must(t, err)

		migrated(t, old)
		_, err = head.ExecContext(t.Context())
		rig.Contains(t, fmt.Sprint(err), "sealed_through")
	})
}

func TestMigration_ABackupKeepsTheOldFormatAndRecoversSafely(t *testing.T) {
	t.Parallel()
	old, folder := rig.NewFormat1(t, "sqlite"), t.TempDir()
	offline := &world{Site: rig.NewSite(t, old.Env...), t: t}
	offline.expect(0, "backup "+folder+"/journal.db")
	for _, data := range []string{old.Data, folder} {
		rig.Equal(t, "format", formatOf(t, openJournal(t, "", data)), 1)
	}

	// Since the backup, the journal was upgraded and paid what was due.
	queued, unanswered := old.Batches[queuedBatch].Batch.BatchID, old.Batches[unansweredBatch].Batch.BatchID
	w := migrated(t, old, old.Bank.LookUpEnv())
	w.AwaitCounts(queued, "settled=3")
	w.AwaitCounts(unanswered, "settled=3 refused=1")
	calls := fmt.Sprint(old.Bank.Calls())

	w.restore("REMESSA_DATA=" + folder)
	rig.Equal(t, "what was paid since", w.standing(queued, unanswered), "settled, settled, settled, settled, settled, settled, refused")
	w.clock.Advance(30 * 24 * time.Hour)
	w.resumeAndDrain()
	w.AwaitCounts(old.Batches[scheduledBatch].Batch.BatchID, "held=5 cancelled=3")
	rig.Equal(t, "calls", fmt.Sprint(old.Bank.Calls()), calls)
}
