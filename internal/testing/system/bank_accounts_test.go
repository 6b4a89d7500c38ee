package system

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

const accountPayer = "11222333000181"

// saveAccount saves an account at Itaú (341) or Santander (033), whose files wait for a person. Members replace its own.
func (w *world) saveAccount(want int, name, payer, bank string, members ...string) string {
	w.t.Helper()
	settings := map[string]string{"payer": `"` + payer + `"`, "payerName": `"ACME LTDA"`, "bank": `"` + bank + `"`,
		"branch": `"4321"`, "account": `"54321-7"`, "nextNsa": "11"}
	if bank == "033" {
		settings["account"], settings["agreement"] = `"13000123-4"`, `"004901234567"`
	}
	for _, member := range members {
		key, value, _ := strings.Cut(member, "=")
		settings[key] = value
	}
	var body []string
	for key, value := range settings {
		body = append(body, fmt.Sprintf("%q: %s", key, value))
	}
	return w.Do(want, http.MethodPut, "/accounts/"+name, []byte("{"+strings.Join(body, ",")+"}")).Body
}

// pixBatch is a JSON batch of one PIX, to a payee who depends on the id. Its payer, and more members of the payment, are JSON or empty.
func pixBatch(id, payer, members string) []byte {
	if payer != "" {
		payer = `"payer": ` + payer + `,`
	}
	return fmt.Appendf(nil, `{"batchId": %q, %s "payments": [{%s "method": "pix", "amountCents": 1000,
		"payee": {"name": "Ana Lima", "taxId": %q, "pixKey": "%s@example.com"}}]}`, id, payer, members, rig.CPF(int(id[0])), id)
}

func (w *world) postBatch(query string, batch []byte) view.Batch {
	w.t.Helper()
	return w.Batch(rig.Decode[upload.Receipt](w.t, w.Do(http.StatusAccepted, http.MethodPost, "/remittances?"+query, batch).Body).BatchID)
}

func TestAccounts_AreSavedAndChecked(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		w := newWorld(t, newClock(), env...)
		rig.Contains(t, w.saveAccount(http.StatusCreated, "main", "11.222.333/0001-81", "033"), accountPayer, `"download"`)
		w.saveAccount(http.StatusOK, "main", accountPayer, "033", `branch="1234"`)
		rig.Contains(t, w.saveAccount(http.StatusConflict, "twin", accountPayer, "033", `branch="01234"`), "account main is the same")
		for member, why := range map[string]string{
			`bank="104"`: "only for 001", `account="123"`: "account: the account needs", `nextNsa=0`: "nextNsa: the account needs", `customer="nobody"`: "customer: expected",
		} {
			rig.Contains(t, w.saveAccount(http.StatusUnprocessableEntity, "other", accountPayer, "341", member), why)
		}
		w.Do(http.StatusNotFound, http.MethodGet, "/accounts/other", nil)

		w.postBatch("", pixBatch("a", "", ""))
		rig.Contains(t, w.saveAccount(http.StatusConflict, "main", accountPayer, "341"), "under a new name")

		rig.Contains(t, w.Act(http.StatusOK, "/accounts/main/pause"), "pausedBy")
		rig.Contains(t, w.saveAccount(http.StatusOK, "main", accountPayer, "033", `branch="1234"`, "daysAhead=3"), "pausedBy")
		preview := w.Do(http.StatusOK, http.MethodPost, "/remittances/preview", pixBatch("b", "", "")).Body
		rig.Equal(t, "the preview knows of the pause", rig.Decode[view.Preview](t, preview).Paused, true)
		rig.Equal(t, "paused", rig.Decode[view.BankAccount](t, w.Act(http.StatusOK, "/accounts/main/resume")).Paused, false)
		rig.Contains(t, w.Get("/export/actions.csv"), "saved an account", "paused an account", "resumed an account")
	})
}

func TestAccounts_ABatchFindsItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_RAIL=bankfile", "REMESSA_PAYERS=")
	rejection := func(query string, batch []byte) string {
		return w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances?"+query, batch).Body
	}
	naming := func(bank, branch, number string) string {
		return fmt.Sprintf(`{"taxId": %q, "bank": %q, "branch": %q, "account": %q}`, accountPayer, bank, branch, number)
	}
	rig.Contains(t, rejection("", pixBatch("a", "", "")), "has no bank account")

	w.saveAccount(http.StatusCreated, "itau", accountPayer, "341")
	only := w.postBatch("", pixBatch("a", "", ""))
	rig.Equal(t, "the only one", fmt.Sprint(only.Account, " ", only.Payer), "itau "+accountPayer)
	rig.Contains(t, rejection("", pixBatch("b", `{"taxId": "`+rig.CNPJ(7)+`"}`, "")), "has no bank account")

	w.saveAccount(http.StatusCreated, "santander", accountPayer, "033")
	rig.Equal(t, "a replay, though it is now ambiguous", w.postBatch("", pixBatch("a", "", "")).Account, "itau")
	rig.Contains(t, rejection("", pixBatch("b", "", "")), "does not say which", "itau (bank 341", "santander (bank 033")
	rig.Contains(t, rejection("", pixBatch("b", naming("341", "4321", "11111-1"), "")), "not one of the payer's", "itau (", "santander (")
	rig.Contains(t, rejection("account=caixa", pixBatch("b", "", "")), "has no account", "itau (")
	rig.Equal(t, "named", w.postBatch("", pixBatch("b", naming("033", "04321", "013000123-4"), "")).Account, "santander")
	rig.Equal(t, "given", w.postBatch("account=itau", pixBatch("c", naming("033", "4321", "13000123-4"), "")).Account, "itau")

	w.Drop("d.json", pixBatch("d", "", ""))
	rig.Contains(t, w.AwaitAnswer("d", ".txt", 1), "does not say which")
}

func TestAccounts_ACustomerHasItsPayers(t *testing.T) {
	t.Parallel()
	w, _ := withBank(t)
	acme := w.AddCustomer("acme", rig.CNPJ(7))
	w.saveAccount(http.StatusCreated, "own", accountPayer, "033")
	w.saveAccount(http.StatusCreated, "acme-itau", rig.CNPJ(7), "341", `customer="acme"`)
	listed := rig.Decode[api.AccountList](t, acme.Get("/accounts")).Accounts
	rig.Equal(t, "its accounts", len(listed), 1)
	rig.Equal(t, "whose", listed[0].Customer, "acme")
	acme.Do(http.StatusNotFound, http.MethodGet, "/accounts/own", nil)
	acme.Do(http.StatusForbidden, http.MethodPut, "/accounts/acme-itau", []byte("{}"))
	refusal := acme.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances?account=own", pixBatch("a", "", "")).Body
	rig.Equal(t, "shows the other's", strings.Contains(refusal, "13000123"), false)
	rig.Equal(t, "account", acme.Batch(acme.Submit(pixBatch("a", "", ""))).Account, "acme-itau")
}

func TestAccounts_WhatTheBankCannotCarryIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	w.saveAccount(http.StatusCreated, "itau", accountPayer, "341")
	batch := []byte(`{"batchId": "a", "payments": [{"method": "transfer", "amountCents": 1000,
		"payee": {"name": "Ana Lima", "taxId": "` + rig.CPF(1) + `", "branch": "1234", "account": "123456789012-3"}}]}`)
	rig.Contains(t, w.Do(http.StatusOK, http.MethodPost, "/remittances/preview", batch).Body, "cannot take it by file")
	w.AwaitCounts(w.Submit(batch), "refused=1")
}

func TestAccounts_SalariesAreMarkedWithoutChangingIDs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	marks := func(b view.Batch) (marks string) {
		for _, p := range w.Payments(b.BatchID) {
			marks += fmt.Sprint(p.Payroll, " ")
		}
		return marks
	}
	rig.Equal(t, "for a rail", marks(w.postBatch("payroll=true", pixBatch("rail", "", ""))), "false ")
	w.saveAccount(http.StatusCreated, "itau", accountPayer, "341")
	rig.Equal(t, "a member", marks(w.postBatch("", pixBatch("a", "", `"payroll": true,`))), "true ")
	rig.Equal(t, "the same batch without it", marks(w.postBatch("", pixBatch("a", "", ""))), "true ")
	rig.Equal(t, "at upload", marks(w.postBatch("payroll=true", pixBatch("b", "", ""))), "true ")
	rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", pixBatch("c", "", `"payroll": "yes",`)).Body, "true or false")

	sheet := w.postBatch("date="+string(today), []byte("Nome;Valor;Chave PIX;Folha\nAna;10,00;ana@example.com;Sim\nBia;20,00;bia@example.com;não\n"))
	rig.Equal(t, "a column", marks(sheet), "true false ")
	rig.Equal(t, "notes", len(sheet.Notes), 0)
	plain := w.postBatch("date="+string(today), []byte("Nome;Valor;Chave PIX\nAna;10,00;ana@example.com\nBia;20,00;bia@example.com\n"))
	rig.Equal(t, "the id without the column", plain.BatchID, sheet.BatchID)
}

func TestAccounts_Commands(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock())
	run := func(line string) string {
		output, status := w.command(strings.Fields(line)...)
		rig.Equal(t, line+": "+output, status, 0)
		return output
	}
	run("accounts save itau --payer " + accountPayer + " --payer-name ACME --bank 341 --branch 4321 --account 54321-7 --next-nsa 1")
	run("accounts save itau --next-nsa 77")
	run("accounts pause itau --reason checking")
	rig.Contains(t, run("accounts"), "54321-7", "77", "paused by")
	rig.Contains(t, run("accounts resume itau --reason checked"), "open")
}

// closeAccount makes an account's files, and returns their NSAs.
func (w *world) closeAccount(name string) (nsas []int) {
	w.t.Helper()
	for _, f := range rig.Decode[struct {
		Files []view.BankFile `json:"files"`
	}](w.t, w.Act(http.StatusOK, "/accounts/"+name+"/close")).Files {
		nsas = append(nsas, f.NSA)
	}
	return nsas
}

func TestAccounts_OneBanksTroubleDelaysNoOther(t *testing.T) {
	t.Parallel()
	w, bank := withBank(t)
	bank.Intercept(answering(http.StatusUnauthorized, ""))
	isStopped := func(p view.Payment) bool { return p.WaitsFor == payment.WaitRailPaused }
	_, stuck := w.send("pending=1", rig.Pix(1, today))
	w.awaitPayment(stuck[0], "stopped by the rail's fault", isStopped)

	w.saveAccount(http.StatusCreated, "paused", rig.CNPJ(7), "341", `channel="folder"`)
	w.saveAccount(http.StatusCreated, "open", rig.CNPJ(7), "033", `channel="folder"`)
	w.Act(http.StatusOK, "/accounts/paused/pause")
	waiting := w.Payments(w.postBatch("account=paused", pixBatch("a", "", "")).BatchID)[0]
	leaving := w.Payments(w.postBatch("account=open", pixBatch("b", "", "")).BatchID)[0]
	isSent := func(p view.Payment) bool { return p.Sent }
	w.awaitPayment(leaving, "in a file", isSent)
	rig.Equal(t, "the paused account's is sent", w.payment(waiting).Sent, false)

	w.Act(http.StatusOK, "/accounts/paused/resume")
	w.awaitPayment(waiting, "in a file", isSent)
	rig.Equal(t, "keys that the rail was called with", len(bank.Calls()), 1)
}

func TestAccounts_EachHasItsOwnHours(t *testing.T) {
	t.Parallel()
	w := newWorld(t, newClock(), "REMESSA_RAIL=bankfile")
	w.saveAccount(http.StatusCreated, "early", accountPayer, "033", `hours={"cutOff": "09:00"}`)
	w.saveAccount(http.StatusCreated, "late", accountPayer, "341", `hours={"cutOff": "17:00"}`)
	for n, want := range []struct{ name, day string }{{"early", "06012027"}, {"late", "05012027"}} {
		w.postBatch("account="+want.name, rig.Remessa(t, n+1, rig.TED(n+1, today)))
		w.closeAccount(want.name)
		id := rig.Decode[struct {
			Files []view.BankFile `json:"files"`
		}](t, w.Get("/bank-files?account="+want.name)).Files[0].FileID
		segmentA := strings.Split(w.Act(http.StatusOK, "/bank-files/"+string(id)+"/download"), "\n")[2]
		rig.Equal(t, "the day paid from "+want.name, segmentA[93:101], want.day)
	}
}

func TestAccounts_AnNSAIsNotUsedTwice(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		w := newWorld(t, newClock(), append(env, "REMESSA_RAIL=bankfile")...)
		save := func(want, nsa, payrollNSA int) string {
			return w.saveAccount(want, "main", accountPayer, "237", `branch="1234-5"`, `agreement="123456"`, `payrollAgreement="654321"`,
				fmt.Sprint("nextNsa=", nsa), fmt.Sprint("nextPayrollNsa=", payrollNSA))
		}
		save(http.StatusCreated, 11, 40)
		w.postBatch("", pixBatch("a", "", ""))
		w.postBatch("payroll=true", []byte(`{"batchId": "b", "payments": [{"method": "transfer", "amountCents": 2000,
			"payee": {"name": "Bia Reis", "taxId": "`+rig.CPF(2)+`", "branch": "0123-4", "account": "45678-9"}}]}`))
		rig.Equal(t, "each agreement counts its own", fmt.Sprint(w.closeAccount("main")), "[11 40]")
		rig.Contains(t, save(http.StatusConflict, 11, 41), "NSA 11")
		rig.Contains(t, save(http.StatusConflict, 12, 7), "NSA 40")
		save(http.StatusOK, 50, 41)
		save(http.StatusOK, 12, 41)
	})
}
