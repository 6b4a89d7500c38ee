package system

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

// A filePayer is a world with one account, whose files a person carries to a bank that pays a copy too.
type filePayer struct {
	*world
	bank    *bankdouble.Bank
	folders string
}

func newFilePayer(t *testing.T, env ...string) *filePayer {
	t.Helper()
	clock, folders := newClock(), t.TempDir()
	return &filePayer{
		world: newWorld(t, clock, append([]string{"REMESSA_RAIL=bankfile", "REMESSA_BANK_FOLDERS=" + folders}, env...)...),
		bank:  bankdouble.New(bankdouble.Switches{Now: clock.Now}), folders: folders,
	}
}

func (w *filePayer) saveMain(status, nsa int) string {
	w.t.Helper()
	return w.Do(status, http.MethodPut, "/accounts/main", fmt.Appendf(nil, `{"payer": %q, "payerName": "ACME LTDA", "bank": "033", "branch": "1234",
		"account": "13000123-4", "agreement": "004901234567", "nextNsa": %d, "channel": "download"}`, rig.Payer, nsa)).Body
}

func (w *filePayer) order(file []byte) string {
	w.t.Helper()
	id := rig.Decode[view.Batch](w.t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances?account=main", file).Body).BatchID
	rig.Await(w.t, "batch "+id+" to be split", func() (view.Batch, bool) {
		b := w.Batch(id)
		return b, b.Published == b.Total
	})
	return id
}

func (w *filePayer) makeFiles() []view.BankFile {
	w.t.Helper()
	return rig.Decode[struct {
		Files []view.BankFile `json:"files"`
	}](w.t, w.Act(http.StatusOK, "/accounts/main/close")).Files
}

func (w *filePayer) carry(files []view.BankFile) {
	w.t.Helper()
	for _, f := range files {
		rig.Must(w.t, w.bank.Upload([]byte(w.Act(http.StatusOK, fmt.Sprint("/bank-files/", f.FileID, "/download")))))
	}
}

func (w *filePayer) fetchRetornos() {
	w.t.Helper()
	for _, retorno := range w.bank.Retornos() {
		w.Do(http.StatusOK, http.MethodPost, "/accounts/main/retornos", retorno)
	}
}

func (w *filePayer) payAll() {
	w.t.Helper()
	w.carry(w.makeFiles())
	w.bank.Pay()
	w.fetchRetornos()
}

// awaitProposedNSA waits until the archive is read, and returns the next NSA that a person is to confirm.
func (w *filePayer) awaitProposedNSA() int {
	w.t.Helper()
	return rig.Await(w.t, "the account to propose an NSA", func() (view.BankAccount, bool) {
		a := rig.Decode[api.AccountList](w.t, w.Get("/accounts")).Accounts[0]
		return a, strings.Contains(a.Restored.String(), "to confirm it")
	}).NextNSA
}

// goOn confirms the NSA that the archive gave, and resumes.
func (w *filePayer) goOn() {
	w.t.Helper()
	w.saveMain(http.StatusOK, w.awaitProposedNSA())
	w.Act(http.StatusOK, "/resume")
}

func (w *filePayer) requireOrders(want int) {
	w.t.Helper()
	rig.Equal(w.t, "orders that the bank was given", len(w.bank.Orders()), want)
}

// withTwoDue returns a filePayer, and its batch of two payments that are in no file yet.
func withTwoDue(t *testing.T, env ...string) (*filePayer, string) {
	t.Helper()
	w := newFilePayer(t, env...)
	w.saveMain(http.StatusCreated, 11)
	return w, w.order(rig.Remessa(t, 1, rig.Pix(1, today), rig.Pix(2, today)))
}

func TestBankRestore_TheArchiveSaysWhatWasSentAndPaid(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		w, id := withTwoDue(t, env...)
		backup := w.backUp()
		w.bank.Switch(func(s *bankdouble.Switches) {
			s.Faulty = func(o bankdouble.Order) bool { return o.Upload == 1 && o.Destination == "p2@example.com" }
		})
		w.payAll()
		w.Act(http.StatusOK, pathOf(w.Payments(id)[1])+"/retry")
		w.carry(w.makeFiles())
		w.requireOrders(3)

		w.restore(backup)
		rig.Equal(t, "the next NSA", w.awaitProposedNSA(), 13)
		rig.Equal(t, "the payments", w.standing(id), "settled, pending")
		rig.Equal(t, "the retried one's attempt", w.Payments(id)[1].Attempt, 2)

		w.Act(http.StatusOK, "/resume")
		later := w.order(rig.Remessa(t, 2, rig.Pix(3, today)))
		rig.Contains(t, w.Act(http.StatusConflict, "/accounts/main/close"), "NSA")
		rig.Contains(t, w.saveMain(http.StatusConflict, 12), "the NSA 12")
		w.saveMain(http.StatusOK, 13)
		w.payAll()
		rig.Equal(t, "the payments", w.standing(id, later), "settled, settled, settled")
		w.requireOrders(4)
	})
}

func TestBankRestore_ItauGoesOnFromItsLastFile(t *testing.T) {
	t.Parallel()
	w := newFilePayer(t)
	// Neither the header nor this name has the file's number.
	save := func(status, nsa int) string {
		return w.Do(status, http.MethodPut, "/accounts/main", fmt.Appendf(nil, `{"payer": %q, "payerName": "ACME LTDA", "bank": "341",
			"branch": "1234", "account": "56789-0", "nextNsa": %d, "fileName": "{date}-{time}.REM"}`, rig.Payer, nsa)).Body
	}
	save(http.StatusCreated, 1)
	backup := w.backUp()
	save(http.StatusOK, 7)
	w.order(rig.Remessa(t, 1, rig.Pix(1, today), rig.TED(2, today))) // Itaú takes PIX in a file of its own.
	w.payAll()

	w.restore(backup)
	rig.Equal(t, "the next NSA", w.awaitProposedNSA(), 9)
	rig.Contains(t, save(http.StatusConflict, 8), "the NSA 8")
}

func TestBankRestore_ABatchSentAgainIsNotPaidAgain(t *testing.T) {
	t.Parallel()
	for name, resumeFirst := range map[string]bool{"before sending is resumed": false, "after": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newFilePayer(t)
			backup := w.backUp() // It lacks the account too.
			w.saveMain(http.StatusCreated, 11)
			file := rig.Remessa(t, 1, rig.Pix(1, today), rig.TED(2, today), rig.Boleto(3, today))
			w.order(file)
			w.payAll()

			w.clock.Set("2027-01-06 09:00")
			w.restore(backup)
			w.saveMain(http.StatusCreated, 11)
			w.awaitProposedNSA()
			if resumeFirst {
				w.goOn()
			}
			id := w.order(file)
			if !resumeFirst {
				w.goOn()
			}
			w.payAll()
			rig.Equal(t, "the payments", w.standing(id), "settled, settled, settled")
			w.requireOrders(3)
		})
	}
}

func TestBankRestore_TheArchiveGuardsAgainstAnotherExport(t *testing.T) {
	t.Parallel()
	w := newFilePayer(t)
	w.saveMain(http.StatusCreated, 11)
	backup := w.backUp()
	orders := []cnab.Order{rig.Pix(1, today), rig.TED(2, today), rig.Boleto(3, today)}
	w.order(rig.Remessa(t, 1, orders...))
	w.payAll()

	w.restore(backup)
	w.goOn()
	id := w.order(rig.Remessa(t, 2, append(orders, rig.Pix(4, today))...))
	w.payAll()
	rig.Equal(t, "the payments", w.standing(id), "held repeat, held repeat, held repeat, settled")
	w.requireOrders(4)
}

func TestBankRestore_AbsenceFromTheArchiveProvesNothing(t *testing.T) {
	t.Parallel()
	for _, lost := range []string{"main/archive", "main"} {
		t.Run(lost, func(t *testing.T) {
			t.Parallel()
			// This rail would say that it has never seen the payments.
			rail := rig.NewBank(t)
			w := newFilePayer(t, append(rail.Env(), rail.LookUpEnv())...)
			w.saveMain(http.StatusCreated, 11)
			w.order(rig.Remessa(t, 1, rig.Pix(9, today)))
			w.payAll()
			id := w.order(rig.Remessa(t, 2, rig.Pix(1, today), rig.Pix(2, today)))
			backup := w.backUp()
			w.payAll()

			w.stop()
			rig.Must(t, os.RemoveAll(filepath.Join(w.folders, lost)))
			w.restore(backup)
			w.saveMain(http.StatusOK, 13)
			w.Act(http.StatusOK, "/resume")
			rig.Equal(t, "the payments", w.standing(id), "held restore unverified, held restore unverified")
			rig.Contains(t, w.Act(http.StatusConflict, "/remittances/"+id+"/release"), "statementChecked")
			rig.Contains(t, w.Act(http.StatusConflict, pathOf(w.Payments(id)[0])+"/release"), "statementChecked")
			rig.Await(t, "the account to go on", func() (string, bool) {
				accounts := w.Get("/accounts")
				return accounts, !strings.Contains(accounts, "restored")
			})
			w.payAll()
			w.requireOrders(3)
		})
	}
}

func TestBankRestore_AFileThatWaitedAtTheBackupDoesNotLeaveAgain(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		w, id := withTwoDue(t, env...)
		files := w.makeFiles()
		backup := w.backUp()
		w.carry(files)

		w.restore(backup)
		path := fmt.Sprint("/bank-files/", files[0].FileID)
		w.Act(http.StatusConflict, path+"/void")
		w.goOn()
		w.Act(http.StatusConflict, path+"/void")
		w.Act(http.StatusConflict, path+"/download")
		rig.Equal(t, "the payments", w.standing(id), "pending, pending")
		w.payAll()
		rig.Equal(t, "the payments", w.standing(id), "settled, settled")
		w.requireOrders(2)
	})
}

func TestBankAlerts_AWaitingFileASilentBankAndACopy(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		endpoint := rig.NewEndpoint(t)
		w := newFilePayer(t, append(env, endpoint.Env()...)...)
		awaitMetric := func(line string) {
			t.Helper()
			rig.Await(t, line, func() (string, bool) {
				metrics := w.Get("/metrics")
				return metrics, strings.Contains(metrics, "\nremessa_"+line+"\n")
			})
		}
		awaitNeed := func(need string) {
			t.Helper()
			rig.Await(t, "an event that needs "+need, func() (string, bool) {
				events := w.Get("/events")
				return events, strings.Contains(events, `"needs":"`+need+`"`)
			})
		}
		w.saveMain(http.StatusCreated, 11)
		w.order(rig.Remessa(t, 1, rig.TED(1, today)))
		file := w.makeFiles()[0]
		awaitMetric(`bank_files_waiting{account="main"} 1`)
		w.clock.Set("2027-01-05 10:20")
		rig.Equal(t, "the file that waits", endpoint.Await(outbound.BankFileWaiting, 1).Data.FileID, file.FileID)

		remessa := []byte(w.Act(http.StatusOK, fmt.Sprint("/bank-files/", file.FileID, "/download")))
		awaitMetric(`oldest_waiting_bank_file_age_seconds{account="main"} 0`)
		awaitMetric(`oldest_unfinished_payment_age_seconds 0`)
		awaitMetric(`bank_payments_unanswered{account="main"} 0`)
		w.clock.Set("2027-01-06 12:01")
		awaitMetric(`bank_payments_unanswered{account="main"} 1`)
		awaitNeed("bank-silent")

		w.bank.Switch(func(s *bankdouble.Switches) { s.Copies = bankdouble.KeepCopies })
		rig.Must(t, w.bank.Upload(remessa))
		rig.Must(t, w.bank.Upload(remessa))
		w.fetchRetornos()
		awaitMetric(`bank_copies{account="main"} 1`)
		awaitNeed("copy-at-bank")
	})
}
