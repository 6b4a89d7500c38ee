package system

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/internal/kit/sqlite"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// storeAsSheet makes a batch of the old journal one that format 2 made of a CSV. Its ids stay, and
// so are not those that today's reader gives to that content.
func storeAsSheet(t *testing.T, old *rig.Format2, name, content string) (id string) {
	t.Helper()
	id = old.Upload(name).BatchID
	update := func(literal string) string {
		return fmt.Sprintf(`UPDATE batches SET format = 'csv' WHERE customer = '' AND id = '%s';
			UPDATE chunks SET data = %s WHERE blob IN (SELECT source FROM batches WHERE customer = '' AND id = '%[1]s')`,
			id, fmt.Sprintf(literal, s2.Encode(nil, []byte(content))))
	}
	if old.URL != "" {
		rig.Must(t, rig.Exec(old.URL, update(`'\x%x'`)))
		return id
	}
	db, err := sqlite.Open(filepath.Join(old.Data, "journal.db"))
	rig.Must(t, err)
	_, err = db.ExecContext(t.Context(), update(`x'%x'`))
	rig.Must(t, errors.Join(err, db.Close()))
	return id
}

// rejectedToday stands for any spreadsheet that an earlier reader took.
const rejectedToday = "Chave;Valor;Data\niara@example.com;ten;12/01/2027\nTotal;10\n"

func TestFormat2_ASheetIsAReplayHoweverItIsReadNow(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		const undated = "Chave;Valor\notto@example.com;20\n"
		rejected, other := storeAsSheet(t, old, "debit.json", rejectedToday), storeAsSheet(t, old, "salários.csv", undated)
		w := migratedFormat2(t, old)
		replays := func(query, content, id string) {
			t.Helper()
			receipt := w.upload(query, content)
			rig.Equal(t, "a replay", fmt.Sprint(receipt.BatchID, " ", receipt.Replayed), id+" true")
		}
		replays("", rejectedToday, rejected)
		replays("date=2027-02-05", rejectedToday, rejected)
		rig.Contains(t, w.Do(http.StatusOK, http.MethodPost, "/remittances/preview", []byte(rejectedToday)).Body, `"replayed":true`)
		w.Drop("again.csv", []byte(rejectedToday))
		rig.Contains(t, w.AwaitAnswer("again", "", 1), "duplicate of batch "+rejected)
		w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances?customer=acme", []byte(rejectedToday))

		given := "date=" + string(w.Payments(other)[0].Payment.Date)
		replays(given, undated, other)
		replays(given+"&payColumn=Valor", undated, other)
		rig.Equal(t, "a replay next month", w.upload("date=2027-02-05", undated).Replayed, false)
		w.restart("REMESSA_PAYERS=" + rig.Payer + "," + rig.CNPJ(9))
		rig.Equal(t, "a replay for another payer", w.upload(given+"&payer="+rig.CNPJ(9), undated).Replayed, false)
	})
}

func TestFormat2_AnUnstagedSheetKeepsItsIDs(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		content := "Chave;Valor;Data\n"
		for i, item := range old.UnstagedItems {
			content += fmt.Sprintf("p%d@example.com;%d,%02d;%s\n", i, item.Payment.AmountCents/100, item.Payment.AmountCents%100, item.Payment.Date)
		}
		id := storeAsSheet(t, old, "unstaged.rem", content)
		w := migratedFormat2(t, old)
		rig.Equal(t, "a payment's id", w.Payments(id)[1].PaymentID, old.UnstagedItems[1].PaymentID)
		rig.Equal(t, "the batch that it replays", w.upload("", content).BatchID, id)
	})
}

func TestFormat2_AnUnstagedSheetThatReadsDifferentlyWaitsForAPerson(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		const otherSum = "Chave;Valor;Data\niara@example.com;7;12/01/2027\notto@example.com;9;12/01/2027\n"
		id, clock := storeAsSheet(t, old, "unstaged.rem", otherSum), &rig.Clock{}
		clock.Advance(time.Until(old.StoppedAt))
		w := newWorld(t, clock, append(old.Env, "REMESSA_ROLES=ingest")...)
		rig.Await(t, "the batch to be set aside", func() (view.Batch, bool) {
			b := rig.Decode[view.Batch](t, w.Get("/remittances/"+id))
			return b, strings.Contains(b.SetAside.String(), "reads its spreadsheet differently")
		})
		rig.Contains(t, w.upload("", otherSum).Notice.String(), "has paid nothing and waits for an operator")

		w.actOnBatch(id, "cancel")
		w.AwaitCounts(w.upload("", otherSum).BatchID, "scheduled=2")
		w.AwaitCounts(id, "cancelled=2")
	})
}
