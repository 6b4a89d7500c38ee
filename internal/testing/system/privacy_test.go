package system

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format/cnabfile"
	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/internal/testing/rig"
)

// tracesOf returns the bytes that would give an order's payee away: their texts, and each hash that trying every CPF would match.
func tracesOf(o cnab.Order) map[string][]byte {
	o.Lot = &cnab.Lot{Payer: cnab.Payer{TaxID: rig.Payer}}
	details := cnabfile.DetailsOf(&o)
	f, plain := fingerprint.Of(&details), sha256.Sum256([]byte(o.Payee.TaxID))
	traces := map[string][]byte{
		"CPF": []byte(o.Payee.TaxID), "name": []byte(o.Payee.Name), "folded name": []byte(strings.ToLower(o.Payee.Name)),
		"SHA-256": plain[:8], "SHA-256 in hex": []byte(hex.EncodeToString(plain[:8])),
	}
	hashes := map[string]fingerprint.Hash{"exact": f.Exact, "document": f.Document, "destination": f.Destination, "reference": f.Reference, "format 1": f.Format1}
	entry := &payment.Entry{Batch: &payment.BatchHeader{}, Fingerprint: f, AmountCents: o.AmountCents, PayeeName: o.Payee.Name}
	for i, key := range new(repeat.NewCandidate(entry, nil, 0)).AppendMatchKeys(nil) {
		hashes[fmt.Sprint("match key ", i)] = key.Hash
	}
	for name, hash := range hashes {
		traces[name], traces[name+" in digits"] = binary.BigEndian.AppendUint64(nil, uint64(hash)), []byte(strconv.FormatInt(int64(hash), 10))
	}
	return traces
}

// tracesIn lists those that are in any file under some folders, such as the journal with its free pages and its log.
func tracesIn(t *testing.T, traces map[string][]byte, dirs ...string) string {
	var found []string
	for _, dir := range dirs {
		rig.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			content, err := os.ReadFile(path) //nolint:gosec // The folder is the test's own.
			for name, trace := range traces {
				if bytes.Contains(content, trace) {
					found = append(found, name)
				}
			}
			return err
		}))
	}
	slices.Sort(found)
	return strings.Join(slices.Compact(found), ", ")
}

// paidByFile pays two people by bank file. The first one's reference is their CPF, as many payrolls have it.
func paidByFile(t *testing.T, env ...string) (w *filedWorld, first, second cnab.Order) {
	first, second = rig.TED(1, today), rig.TED(2, today)
	first.Reference = first.Payee.TaxID
	w = newWorld(t, newClock(), append(env, "REMESSA_RAIL=bankfile")...).withFile("033", "download", first, second)
	w.upload(w.paidRetorno())
	rig.Await(t, "the outcome in the outbox", func() ([]string, bool) {
		names := w.Answers(w.batch, ".json")
		return names, len(names) > 0 && bytes.Contains(rig.Read(t, w.Outbox, filepath.Base(names[len(names)-1])), []byte(`"settled"`))
	})
	return w, first, second
}

// restartUntilPurged turns retention on. It runs at each start, and passes over a batch whose answer is not yet marked as delivered.
func (w *filedWorld) restartUntilPurged() {
	var restartedAt time.Time
	rig.Await(w.t, "the batch to be purged", func() (bool, bool) {
		if time.Since(restartedAt) > 5*time.Second {
			w.restart("REMESSA_RETENTION_DAYS=30")
			restartedAt = time.Now()
		}
		return false, w.Batch(w.batch).Purged
	})
}

func TestRetention_LeavesNothingThatACPFCanBeTriedAgainst(t *testing.T) {
	t.Parallel()
	w, first, second := paidByFile(t)
	original := []byte(w.Get("/remittances/" + w.batch + "/original"))
	rig.Must(t, os.MkdirAll(filepath.Join(w.folder, "rejected"), 0o750))
	rejected := filepath.Join(w.folder, "rejected", "other.ret")
	rig.Must(t, os.WriteFile(rejected, []byte(first.Payee.TaxID), 0o600))
	rig.Must(t, os.Chtimes(rejected, time.Time{}, w.clock.Now()))
	// Reading a database's files from inside its process drops its locks, so the daemon is stopped first.
	w.stop()
	rig.Contains(t, tracesIn(t, tracesOf(first), w.Data, w.folder), "CPF", "document", "exact", "match key 2", "name", "reference")

	w.clock.Set("2027-03-01 10:00")
	w.restartUntilPurged()
	w.log.Await(t, "batchesUnhashed=1")
	rig.Await(t, "the account's folder to be cleared", func() (string, bool) {
		found := tracesIn(t, tracesOf(first), w.folder)
		return found, found == ""
	})
	w.stop()
	rig.Equal(t, "traces", tracesIn(t, tracesOf(first), w.Data)+tracesIn(t, tracesOf(second), w.Data, w.folder), "")

	w.restart()
	rig.Contains(t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances", original).Body, `"replayed":true`, w.batch)
	var again bytes.Buffer
	rig.WriteRemessa(t, &again, rig.Header("033", 2), slices.Values([]cnab.Order{first}))
	w.AwaitCounts(w.Submit(again.Bytes()), "refused=1")
	w.requireCounts("settled=2")
}

func TestPayee_IsExportedAndThenErased(t *testing.T) {
	t.Parallel()
	for _, database := range []string{"sqlite", "postgres"} {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			env := []string{"REMESSA_RETENTION_DAYS=0"}
			if database == "postgres" {
				env = append(env, "REMESSA_DATABASE_URL="+rig.Database(t))
			}
			w, first, second := paidByFile(t, env...)
			ask := func(status int, what, payee string) string {
				return w.Do(status, http.MethodPost, "/payees/"+what, fmt.Appendf(nil, `{"payee":%q}`, payee)).Body
			}
			cpf := cnab.FormatTaxID(first.Payee.TaxID)
			exported := ask(http.StatusOK, "export", cpf)
			rig.Contains(t, exported, first.Payee.Name, first.Payee.Account)
			printed, _ := w.command("payee", "export", cpf)
			rig.Equal(t, "the command's export", printed, exported)
			printed, _ = w.command("payee", "erase", cpf)
			rig.Contains(t, printed, "Erased: 0 payments", "ends by 2032-01", "Rejected files and dead letters are not searched")
			rig.Equal(t, "lines", strings.Count(exported, "\n"), 2)
			rig.Contains(t, ask(http.StatusUnprocessableEntity, "erase", "123"), "expected a valid CPF")
			rig.Contains(t, ask(http.StatusOK, "erase", cpf), `"expired":0`, `"retained":1`, `"retainedUntil":"2032-01`)

			w.clock.Set("2032-02-01 10:00")
			rig.Await(t, "the erasure, once the answer is marked as delivered", func() (string, bool) {
				result := ask(http.StatusOK, "erase", cpf)
				return result, strings.Contains(result, `"expired":1`)
			})
			rig.Equal(t, "lines after it", strings.Count(ask(http.StatusOK, "export", cpf), "\n"), 1)
			rig.Contains(t, ask(http.StatusOK, "export", second.Payee.TaxID), second.Payee.Name)
			trail := w.Get("/export/actions.csv")
			rig.Contains(t, trail, "erased a payee's data", "/payees/export")
			rig.Equal(t, "the trail has the CPF", strings.Contains(trail, cpf) || strings.Contains(trail, first.Payee.TaxID), false)
			w.requireCounts("settled=2")
			w.Do(http.StatusGone, http.MethodGet, "/remittances/"+w.batch+"/original", nil)
			w.stop()
			rig.Equal(t, "traces", tracesIn(t, tracesOf(first), w.Data, w.folder), "")
			if database == "sqlite" {
				rig.Contains(t, tracesIn(t, tracesOf(second), w.Data), "CPF", "match key 3")
			}
		})
	}
}

func TestRetention_DropsTheHashesThatEarlierReleasesKept(t *testing.T) {
	t.Parallel()
	onFormat2(t, func(t *testing.T, old *rig.Format2) {
		w, traces := migratedFormat2(t, old), tracesOf(rig.Pix(1, format2Today))
		hashes := map[string][]byte{"exact": traces["exact"], "document": traces["document"]}
		w.stop()
		config := daemon.ReadConfig(w.Env)
		if config.JournalLocation().URL == "" {
			rig.Equal(t, "hashes after the upgrade", tracesIn(t, hashes, config.Data), "document, exact")
		}
		w.clock.Set("2027-06-01 10:00")
		w.restart("REMESSA_RETENTION_DAYS=100")
		w.log.Await(t, "personal data past retention was removed")
		w.send("held=1", withReference("new", rig.Boleto(2, "2027-06-01")))
		w.stop()
		rig.Equal(t, "hashes after retention", tracesIn(t, hashes, config.Data), "")
	})
}

func TestConsole_ErasesAPayee(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w, first, _ := paidByFile(t, "REMESSA_RETENTION_DAYS=0")
		w.clock.Set("2032-02-01 10:00")
		b := w.signInAs(l, rig.Token)
		b.open("/console/reconcile")
		b.press(l.Text("A payee's data"), l.Text("CPF, CNPJ or PIX key"))
		b.enter("payee", "123", l.Text("expected a valid CPF, CNPJ or PIX key, with +55 before a phone number")[1:])
		b.fill("payee", "")
		b.enter("payee", first.Payee.TaxID, l.Text("Past the retention period: %v.", l.Payments(1)))
		b.look("payee")
		b.press(l.Text("Erase %v", l.Payments(1)), l.Text("Erased: %v.", l.Payments(1)))
		b.press(l.Text("Find their payments"), l.Text("No payment has this payee's data."))
		b.press(l.Text("Find their payments"), l.Text("Rejected files and dead letters are not searched. They expire with the retention period, if one is set."))
	})
}

func TestExport_SaysWhoSentAndWhoSigned(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t, namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	id, _ := w.send("held=1", rig.Pix(1, today))
	rig.Contains(t, w.Get("/export/payments.csv"), ",submitter,submitterName,signers,signerNames\n", ",admin,admin,,\n")
	w.as("bia").Act(http.StatusOK, "/remittances/"+id+"/approve")
	rig.Contains(t, w.Get("/export/payments.csv"), ",admin,admin,bia,bia\n")
}

func TestDownloads_AreRefusedUnlessTheTrailHasThem(t *testing.T) {
	t.Parallel()
	database := rig.Database(t)
	w, _ := withFileAccount(t, "download", "REMESSA_DATABASE_URL="+database)
	order := rig.TED(1, today)
	id, _ := w.send("pending=1", order)
	_, file := w.closeOne()
	_, err := openJournal(t, database, "").ExecContext(t.Context(), `ALTER TABLE trail ADD CONSTRAINT unwritable CHECK (false) NOT VALID`)
	rig.Must(t, err)

	for _, path := range []string{"/remittances/" + id + "/original", "/export/payments.csv", "/console/batches/" + id + "/payments.csv"} {
		reply := w.Do(http.StatusServiceUnavailable, http.MethodGet, path, nil)
		rig.Equal(t, path+" is a file", reply.Header.Get("Content-Disposition"), "")
		rig.Equal(t, path+" has the payee", strings.Contains(reply.Body, order.Payee.Name), false)
	}
	// The transaction that hands a bank file over records it, so that file is not stranded.
	rig.Contains(t, w.Act(http.StatusOK, file+"/download"), order.Payee.Name)
	rig.Contains(t, strings.ToLower(w.Get("/console/trail")), "handed a file over")
}
