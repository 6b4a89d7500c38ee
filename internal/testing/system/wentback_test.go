package system

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// copyData copies the data folder as a snapshot of the disk would, and returns the setting that starts a daemon on the copy.
func (w *world) copyData() string {
	w.t.Helper()
	w.stop()
	copied := filepath.Join(w.t.TempDir(), "data")
	rig.Must(w.t, os.CopyFS(copied, os.DirFS(w.Data)))
	w.restart()
	return "REMESSA_DATA=" + copied
}

func (w *world) removeNotes() {
	w.t.Helper()
	for _, name := range rig.List(w.Outbox, ".", "-note") {
		rig.Must(w.t, os.Remove(filepath.Join(w.Outbox, name)))
	}
}

func TestWentBack_ADataFolderThatIsCopiedBackBootsAsRestored(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	id, payments := w.send("scheduled=2", payroll(2, tomorrow)...)
	snapshot := w.copyData()
	w.Act(http.StatusOK, pathOf(payments[1])+"/cancel")
	w.clock.Set("2027-01-06 09:00")
	w.AwaitCounts(id, "settled=1 cancelled=1")

	w.restore(snapshot)
	rig.Contains(t, w.Get("/health"), "paused after a restore")
	w.resumeAndDrain()
	w.restart()
	rig.Equal(t, "paused by a later boot", strings.Contains(w.Get("/status"), "restored from a backup"), false)
	rig.Equal(t, "payments", w.standing(id), "settled, held restore")
	bank.RequirePaidOnce(t, 1)
}

func TestWentBack_ANewJournalBesideOldFoldersTakesAnExplicitStep(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*world){"with a note": func(*world) {}, "from a release that kept none": (*world).removeNotes} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t)
			id, _ := w.send("settled=1", rig.Pix(1, today))
			w.AwaitAnswer(id, ".report.json", 1)
			w.stop()
			prepare(w)
			rig.Must(t, os.RemoveAll(w.Data))
			for range 2 { // The first refusal must leave nothing that lets the second boot through.
				output, status := rig.Run(t, rig.Binary(t), w.Env, "serve")
				rig.Contains(t, fmt.Sprint(status, " ", output), "2 ", "would pay its batches again", "remessa afresh")
			}

			w.expect(0, "afresh", "may now start")
			w.restart()
			w.send("settled=1", rig.Pix(2, today))
			bank.RequirePaidOnce(t, 2)
		})
	}
}

func TestWentBack_AfreshDoesNotHideARestore(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	snapshot := w.copyData()
	w.send("settled=1", rig.Pix(1, today))
	w.stop()
	w.Env = append(w.Env, snapshot)
	w.expect(0, "afresh")
	w.restart()
	rig.Contains(t, w.Get("/health"), "paused after a restore")
}

func TestWentBack_ASandboxAndRealMoneyShareAnOutbox(t *testing.T) {
	t.Parallel()
	w, bank := newWorld(t, newClock()), rig.NewBank(t)
	id, _ := w.send("settled=1", rig.Pix(1, today))
	w.AwaitAnswer(id, ".report.json", 1)
	w.restart(append(bank.Env(), "REMESSA_DATA="+t.TempDir())...)
	w.send("settled=1", rig.Pix(1, today))
	w.restart("REMESSA_RAIL=sandbox", "REMESSA_RAIL_URL=", "REMESSA_DATA="+w.Data)
	w.send("settled=1", rig.Pix(2, today))
}

func TestRestore_BringsBackNoTokenAndLosesNoControl(t *testing.T) {
	t.Parallel()
	for _, noted := range []bool{true, false} {
		t.Run(fmt.Sprint("with a note: ", noted), func(t *testing.T) {
			t.Parallel()
			w, _ := withBank(t)
			steady, revoked := w.AddCustomer("steady", rig.CNPJ(0)), w.AddToken("steady", "leaked", "operate")
			changes := map[string]func(){
				"paused":    func() { w.Act(http.StatusOK, "/customers/paused/pause") },
				"threshold": func() { w.SaveCustomer(http.StatusOK, "threshold", rig.CNPJ(2), `"approvalAboveCents": 1`) },
				"disabled":  func() { w.SaveCustomer(http.StatusOK, "disabled", rig.CNPJ(3), `"disabled": true`) },
				"webhook":   func() { w.SaveCustomer(http.StatusOK, "webhook", rig.CNPJ(4), `"webhookUrl": "https://erp.invalid/"`) },
			}
			for i, name := range []string{"paused", "threshold", "disabled", "webhook"} {
				w.SaveCustomer(http.StatusCreated, name, rig.CNPJ(i+1))
			}
			w.AddToken("threshold", "director", "approve")
			session, own := sessionOf(w.Client), w.AddToken("", "leaked", "operate")
			backup := w.backUp()
			w.Do(http.StatusNoContent, http.MethodDelete, "/tokens/leaked", nil)
			w.Do(http.StatusNoContent, http.MethodDelete, "/customers/steady/tokens/leaked", nil)
			for _, change := range changes {
				change()
			}
			w.stop()
			if !noted {
				w.removeNotes()
			}

			w.restore(backup)
			steady.URL, revoked.URL, own.URL = w.URL, w.URL, w.URL
			own.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil)
			revoked.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil)
			rig.Client{T: t, URL: w.URL}.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil, session...)
			for name := range changes {
				rig.Contains(t, w.Get("/customers/"+name), `"disabled":true`, `"paused":true`)
			}
			if noted {
				steady.Get("/status")
			} else {
				steady.Do(http.StatusUnauthorized, http.MethodGet, "/status", nil)
				rig.Contains(t, w.Get("/customers/steady"), `"disabled":true`)
			}
		})
	}
}

func TestRestore_NothingCancelsWhatMayBePaidUnderAnotherID(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	backup := w.backUp()
	w.send("settled=2", payroll(2, today)...)

	w.restore(backup)
	id, payments := w.send("held=2", payroll(2, today)...) // It has another NSA, and so other ids.
	w.send("refused=1", instruction(cnab.Cancel, rig.Pix(1, today)))
	w.send("held=1", withAmount(5_000, rig.Pix(2, today)))
	w.Act(http.StatusConflict, pathOf(w.Payments(w.Batches()[0].BatchID)[0])+"/replace")
	rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[1])+"/cancel"), "statement")
	rig.Contains(t, w.Act(http.StatusConflict, "/remittances/"+id+"/cancel"), "statement")
	w.AwaitCounts(id, "held=2")
	w.Act(http.StatusOK, pathOf(payments[1])+"/cancel", `"statementChecked":true`)
	bank.RequirePaidOnce(t, 2)
}

func TestRestore_CancellingOneUnverifiedPaymentNeedsTheStatement(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	id, payments := w.send("scheduled=1", rig.Pix(1, tomorrow))
	backup := w.backUp()
	w.clock.Set("2027-01-06 09:00")
	w.AwaitCounts(id, "settled=1")

	w.restore(backup)
	rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[0])+"/cancel"), "statement")
}

func TestCustomers_TheFormerOwnerOfAPayerCannotPayItsBatchesAgain(t *testing.T) {
	t.Parallel()
	for name, file := range map[string]string{
		"JSON": `{"batchId": "folha", "payments": [{"method": "pix", "amountCents": 100, "payee": {"name": "Ana", "pixKey": "ana@example.com"}}]}`,
		"CSV":  "nome;chave pix;valor;data\nAna;ana@example.com;1,00;05/01/2027\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, bank := withBank(t)
			acme := w.AddCustomer("acme", rig.CNPJ(1))
			acme.AwaitCounts(acme.Submit([]byte(file)), "settled=1")
			w.setPayers(http.StatusOK, "acme", false, rig.CNPJ(2))
			w.AddCustomer("beta", rig.CNPJ(1))
			rig.Contains(t, acme.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", []byte(file)).Body, "not paid again")

			w.setPayers(http.StatusOK, "beta", true)
			w.setPayers(http.StatusOK, "acme", false, rig.CNPJ(1))
			rig.Contains(t, acme.Do(http.StatusAccepted, http.MethodPost, "/remittances", []byte(file)).Body, `"replayed":true`)
			bank.RequirePaidOnce(t, 1)
		})
	}
}

func TestWentBack_ASandboxStartsOverWhenItsDataFolderIsDeleted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	for range 2 {
		id, _ := w.send("settled=1", rig.Pix(1, today))
		w.AwaitAnswer(id, ".report.json", 1)
		w.stop()
		rig.Must(t, os.RemoveAll(w.Data))
		w.restart()
		rig.Equal(t, "batches", len(w.Batches()), 0)
	}
}

func TestRestore_StartsOnlyWithTheRailOfTheBackup(t *testing.T) {
	t.Parallel()
	w, bank := withLookUp(t)
	id, _ := w.send("scheduled=1", rig.Pix(1, tomorrow))
	backup := w.backUp() // No payment in it has been sent, so none names a rail.
	w.clock.Set("2027-01-06 09:00")
	w.AwaitCounts(id, "settled=1")
	w.stop()

	other := rig.NewBank(t)
	for range 2 { // The first refusal must not record the other rail as the last one.
		output, status := rig.Run(t, rig.Binary(t), slices.Concat(w.Env, other.Env(), []string{other.LookUpEnv(), backup}), "serve")
		rig.Contains(t, fmt.Sprint(status, " ", output), "2 ", "knows what was paid since the backup", "REMESSA_RAIL_FORMERLY")
	}

	w.restore(backup)
	w.AwaitCounts(id, "settled=1")
	bank.RequirePaidOnce(t, 1)
	other.RequirePaidOnce(t, 0)
}

// Each change is the only one after the backup, since any other would bring the note up to date for it.
func TestRestore_NoticesALoneChangeToATokenASecretOrThePolicy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*world)
		status int
	}{
		"none":             {func(*world) {}, http.StatusOK},
		"a revoked token":  {func(w *world) { w.Do(http.StatusNoContent, http.MethodDelete, "/customers/acme/tokens/erp", nil) }, http.StatusUnauthorized},
		"a webhook secret": {func(w *world) { w.Do(http.StatusOK, http.MethodPost, "/customers/acme/webhook-secret", nil) }, http.StatusForbidden},
		"the policy":       {func(w *world) { w.expect(0, "policy --approval-above-cents 50") }, http.StatusOK},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, _ := withBank(t, namedTokens)
			w.SaveCustomer(http.StatusCreated, "acme", rig.CNPJ(1))
			erp, backup := w.AddToken("acme", "erp", "operate"), w.backUp()
			c.change(w)
			w.restore(backup)
			erp.URL = w.URL
			erp.Do(c.status, http.MethodGet, "/status", nil)
			rig.Equal(t, "the policy is in doubt", strings.Contains(w.Get("/export/actions.csv"), "the approval policy may have changed"), name == "the policy")
		})
	}
}
