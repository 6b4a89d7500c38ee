package system

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/kit/sqlite"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

// A disk changes what a journal has stored, behind the daemon's back.
type disk struct {
	t  *testing.T
	db *sql.DB
}

func (d disk) exec(statement string, args ...any) {
	d.t.Helper()
	_, err := d.db.ExecContext(d.t.Context(), statement, args...)
	rig.Must(d.t, err)
}

// edit changes the first value of a column that meets a condition, and returns a function that puts it back.
func (d disk) edit(table, column, where string, change func([]byte) []byte) (repair func()) {
	d.t.Helper()
	var whole []byte
	rig.Must(d.t, d.db.QueryRowContext(d.t.Context(), fmt.Sprintf(`SELECT %s FROM %s WHERE %s`, column, table, where)).Scan(&whole))
	update := fmt.Sprintf(`UPDATE %s SET %s = $1 WHERE %s`, table, column, where)
	d.exec(update, change(bytes.Clone(whole)))
	return func() { d.exec(update, whole) }
}

// editBody is edit for a payment's body, which is text.
func (d disk) editBody(where string, change func([]byte) []byte) (repair func()) {
	d.t.Helper()
	var whole string
	rig.Must(d.t, d.db.QueryRowContext(d.t.Context(), `SELECT body FROM details WHERE `+where).Scan(&whole))
	update := `UPDATE details SET body = $1 WHERE ` + where
	d.exec(update, string(change([]byte(whole))))
	return func() { d.exec(update, whole) }
}

// flipLastBit flips the last bit of some text.
func (d disk) flipLastBit(text string) func([]byte) []byte {
	return func(data []byte) []byte {
		at := bytes.Index(data, []byte(text))
		rig.Equal(d.t, text+" is stored", at >= 0, true)
		data[at+len(text)-1] ^= 1
		return data
	}
}

// flipIn is flipLastBit for compressed data, which still decompresses afterwards.
func (d disk) flipIn(text string) func([]byte) []byte {
	return func(data []byte) []byte {
		plain, err := s2.Decode(nil, data)
		rig.Must(d.t, err)
		return s2.Encode(nil, d.flipLastBit(text)(plain))
	}
}

func amountOf(order cnab.Order) string { return fmt.Sprintf(`"amountCents":%d`, order.AmountCents) }

func (w *world) disk() disk { return disk{w.t, openJournal(w.t, "", w.Data)} }

func (w *world) awaitHealth(text string, wanted bool) {
	w.t.Helper()
	rig.Await(w.t, fmt.Sprintf("%q in /health to be %t", text, wanted), func() (string, bool) {
		health := w.Get("/health")
		return health, strings.Contains(health, text) == wanted
	})
}

func TestDamage_HoldsOnlyItsPaymentUntilItIsRepaired(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"sqlite", "postgres"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			url := ""
			if engine == "postgres" {
				url = rig.Database(t)
			}
			w, bank := withBank(t, "REMESSA_DATABASE_URL="+url)
			orders := payroll(4, tomorrow)
			id, payments := w.send("scheduled=4", orders...)
			w.retorno(id, 1)
			d := disk{t, openJournal(t, url, w.Data)}
			repair := d.editBody("id = 1", d.flipLastBit(amountOf(orders[0])))
			d.exec(`UPDATE payments SET cents = cents + 800000, method = 'pyx' WHERE id = 2`)
			w.clock.Advance(24 * time.Hour)

			w.AwaitCounts(id, "settled=2 held=2")
			bank.RequirePaidOnce(t, 2)
			rig.Equal(t, "the retorno", rig.Codes(w.retorno(id, 2)), "00 00")
			w.awaitHealth("damaged payments: 2", true)
			rig.Contains(t, w.Get("/metrics"), `remessa_damaged{what="payments"} 2`)
			w.log.Await(t, `are held" batchId=`+id)
			rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[0])+"/release", `"hold":"all"`), "damaged")
			rig.Contains(t, w.Get("/payments?hold=damaged"), payments[0].PaymentID.String(), payments[1].PaymentID.String())

			w.Act(http.StatusOK, pathOf(payments[1])+"/cancel")
			repair()
			w.clock.Advance(time.Minute)
			w.AwaitCounts(id, "settled=3 cancelled=1")
			rig.Equal(t, "the amount paid", bank.Paid()[orders[0].Reference][0], orders[0].AmountCents)
			w.awaitHealth("damage", false)
		})
	}
}

func TestDamage_NoFlippedBitChangesWhatTheRailGets(t *testing.T) {
	t.Parallel()
	const batches, size = 24, 3
	w, bank := withBank(t, "REMESSA_HOLD_REPEATS=none")
	var got sync.Map
	bank.Intercept(func(_ http.ResponseWriter, call *rig.Call) bool {
		got.Store(call.Item.PaymentID, call.Item.Payment)
		return false
	})
	var ids []string
	ordered := map[splitter.PaymentID]splitter.Payment{}
	for n := 0; n < batches*size; n += size {
		id, payments := w.send("scheduled=3", rig.Pix(n+1, tomorrow), rig.PixByAccount(n+2, tomorrow), rig.TED(n+3, tomorrow))
		ids = append(ids, id)
		for _, p := range payments {
			ordered[p.PaymentID] = *p.Payment
		}
	}
	random, d := rand.New(rand.NewPCG(19, 1)), w.disk()
	flip := func(data []byte) []byte {
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		return data
	}
	for i := range batches - 1 { // The last stays whole.
		first := 1 + i*size
		switch where := fmt.Sprint("id = ", first); i % 6 {
		case 0:
			d.edit("details", "fingerprint", where, flip)
		case 1:
			d.exec(`UPDATE payments SET cents = cents + $1 WHERE `+where, 1<<random.IntN(40))
		case 2:
			d.editBody(where, func(data []byte) []byte { return data[:random.IntN(len(data))] })
		default:
			d.editBody(where, flip)
		}
	}
	w.clock.Advance(24 * time.Hour)

	settled := 0
	for _, id := range ids {
		settled += rig.Await(t, "each payment to be settled or held", func() (int, bool) {
			counts := map[string]int{}
			for _, p := range w.Payments(id) {
				counts[string(p.State)]++
			}
			return counts["settled"], counts["settled"]+counts["held"] == size
		})
	}
	for id, payment := range got.Range {
		if want := ordered[id.(splitter.PaymentID)]; !reflect.DeepEqual(payment, want) {
			t.Errorf("the rail got %+v, want %+v", payment, want)
		}
	}
	bank.RequirePaidOnce(t, settled)
	w.AwaitCounts(ids[batches-1], "settled=3")
}

func TestDamage_KeysThatNameAnotherPaymentOfTheirBatch(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	w.send("settled=2", rig.Pix(1, today), rig.Pix(2, today))
	w.disk().exec(`UPDATE match_keys SET first = 2 WHERE first = 1`)
	w.send("refused=1", rig.Pix(1, today))
	bank.RequirePaidOnce(t, 2)
}

func TestDamage_LetsNoRepeatThrough(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ damage, again string }{
		"match keys":  {`UPDATE match_keys SET keys = zeroblob(length(keys))`, "settled=1 refused=1"},
		"summary":     {`UPDATE details SET fingerprint = x'ff', payee = x'ff'`, "settled=1 refused=1"},
		"body":        {`UPDATE details SET body = x'ff'`, "settled=1 refused=1"},
		"missing row": {`DELETE FROM details`, "settled=1 held=1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t)
			id, _ := w.send("settled=1", rig.Pix(1, today))
			w.disk().exec(c.damage)
			w.send(c.again, rig.Pix(1, today), rig.Pix(2, today))
			bank.RequirePaidOnce(t, 2)
			w.log.Await(t, "damaged")
			rig.Equal(t, "payments listed", len(w.Payments(id)), 1)
		})
	}
}

func TestDamage_ASentPaymentCanStillBeResolved(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	bank.Intercept(func(reply http.ResponseWriter, _ *rig.Call) bool {
		_, _ = fmt.Fprint(reply, `{"status": "pending", "railId": "slow"}`)
		return true
	})
	id, payments := w.send("pending=1", rig.Pix(1, today))
	w.awaitPayment(payments[0], "with the rail", func(p view.Payment) bool { return p.RailID != "" })
	w.disk().exec(`DELETE FROM details`)
	w.clock.Advance(time.Hour)
	w.AwaitCounts(id, "held=1")
	w.Act(http.StatusConflict, pathOf(payments[0])+"/cancel")
	w.Act(http.StatusOK, pathOf(payments[0])+"/resolve", `"paid":true`)
	rig.Equal(t, "the retorno", rig.Codes(w.retorno(id, 2)[:1]), "00")
}

func TestDamage_ASentPaymentGetsNoNewKeyOrPayer(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]string{
		"attempt": `UPDATE payments SET attempt = 3`,
		"payer":   `UPDATE batches SET payer = payer || '0'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t)
			bank.Intercept(func(reply http.ResponseWriter, _ *rig.Call) bool {
				_, _ = fmt.Fprint(reply, `{"status": "pending", "railId": "slow"}`)
				return true
			})
			id, payments := w.send("pending=1", rig.Pix(1, today))
			w.awaitPayment(payments[0], "with the rail", func(p view.Payment) bool { return p.RailID != "" })
			w.stop()
			w.disk().exec(damage)
			w.clock.Advance(time.Hour)
			w.restart()
			w.AwaitCounts(id, "held=1")
			rig.Equal(t, "its holds", strings.Join(w.payment(payments[0]).Holds, " "), "damaged")
		})
	}
}

func TestDamage_ARestoreStillHoldsThePayment(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	id, payments := w.send("scheduled=1", rig.Pix(1, tomorrow))
	d := w.disk()
	repair := d.editBody("id = 1", d.flipLastBit(`"amountCents":`))
	output, status := w.command("backup", filepath.Join(t.TempDir(), "backup.db"))
	rig.Equal(t, "the backup failed", status != 0, true)
	rig.Contains(t, output, "damaged", id)

	w.stop()
	_, status = w.command("restored")
	rig.Equal(t, "status", status, 0)
	w.restart()
	w.awaitHealth("damaged payments: 1", true)
	repair()
	w.clock.Advance(time.Minute)
	w.awaitHealth("damage", false)
	rig.Contains(t, strings.Join(w.payment(payments[0]).Holds, " "), "restore")
}

func TestDamage_RetentionGoesOn(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, "REMESSA_RETENTION_DAYS=100")
	id, _ := w.send("settled=2", payroll(2, today)...)
	w.AwaitAnswer(id, ".json", 1)
	w.awaitDelivered()
	w.disk().exec(`UPDATE details SET body = x'ff'`)
	w.clock.Advance(200 * 24 * time.Hour)
	w.restart()
	w.log.Await(t, `was removed" batches=1`)
}

func (w *world) awaitDelivered() {
	d := w.disk()
	rig.Await(w.t, "every answer to be delivered", func() (waiting int, done bool) {
		rig.Must(w.t, d.db.QueryRowContext(w.t.Context(), `SELECT COUNT(*) FROM answers WHERE NOT delivered`).Scan(&waiting))
		return waiting, waiting == 0
	})
}

func TestDamage_ARetornoIsNeitherDeliveredNorServed(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	// A file in the outbox's place keeps the answers waiting.
	rig.Must(t, errors.Join(os.Remove(w.Outbox), os.WriteFile(w.Outbox, nil, 0o600)))
	order := rig.Pix(1, today)
	damaged, _ := w.send("settled=1", order)
	w.AwaitStatus("/remittances/"+damaged+"/retorno", http.StatusOK)
	whole, _ := w.send("settled=1", rig.Pix(2, today))
	d := w.disk()
	repair := d.edit("chunks", "data", `blob = (SELECT content FROM answers WHERE batch = 1 AND kind = 'retorno')`, d.flipIn(order.Reference))

	rig.Must(t, errors.Join(os.Remove(w.Outbox), os.Mkdir(w.Outbox, 0o700)))
	w.retorno(whole, 1)
	rig.Equal(t, "damaged retornos delivered", len(w.Answers(damaged, ".ret")), 0)
	reply, err := w.Try(http.MethodGet, "/remittances/"+damaged+"/retorno", nil)
	rig.Equal(t, "served as if whole", err == nil && reply.Status == http.StatusOK, false)
	w.awaitHealth("damaged files: 1", true)
	w.log.Await(t, `a stored file is damaged" batchId=`+damaged)

	repair()
	w.clock.Advance(time.Minute)
	rig.Equal(t, "the repaired retorno", rig.Codes(w.retorno(damaged, 1)), "00")
}

func TestDamage_AFileThatStillReadsIsSetAside(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	order := rig.Pix(1, today)
	d := w.disk()
	d.exec(`CREATE TABLE changed (data BLOB)`)
	d.exec(`INSERT INTO changed VALUES ($1)`, d.flipIn(order.Reference)(s2.Encode(nil, rig.Remessa(t, 1, order))))
	d.exec(`CREATE TRIGGER damage AFTER INSERT ON batches BEGIN UPDATE chunks SET data = (SELECT data FROM changed); END`)
	id := w.Submit(rig.Remessa(t, 1, order))
	w.log.Await(t, `is set aside" batchId=`+id)
	w.awaitHealth("damaged files: 1", true)
	bank.RequirePaidOnce(t, 0)

	// In a backup, the batch may have been paid since, so its payer is not simply told to send it again.
	w.stop()
	_, status := w.command("restored")
	rig.Equal(t, "status", status, 0)
	w.restart()
	w.Act(http.StatusConflict, "/remittances/"+id+"/cancel")
	w.Act(http.StatusOK, "/remittances/"+id+"/cancel", `"statementChecked":true`)
}

func TestDamage_APaymentWhoseMessageIsGarbledIsPublishedAgain(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t, "REMESSA_ROLES=ingest")
	id, _ := w.send("pending=3", payroll(3, today)...)
	w.log.Await(t, "batch published")
	w.stop()
	db, err := sqlite.Open(filepath.Join(w.Data, rig.List(w.Data, "queue-", ".db")[0]))
	rig.Must(t, err)
	disk{t, db}.exec(`UPDATE queue SET message_id = x'ff'`)
	rig.Must(t, db.Close())
	w.restart("REMESSA_ROLES=ingest,worker")
	w.log.Await(t, "a message names no payment")
	w.AwaitCounts(id, "settled=3")
	bank.RequirePaidOnce(t, 3)
}
