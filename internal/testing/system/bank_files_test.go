package system

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

// withFileAccount returns a world that pays by file from one account, bradesco, and that account's folder.
func withFileAccount(t *testing.T, channel string, env ...string) (*world, string) {
	t.Helper()
	banks, payer := t.TempDir(), rig.Header("237", 1).Payer
	w := newWorld(t, newClock(), append(env, "REMESSA_RAIL=bankfile", "REMESSA_BANK_FOLDERS="+banks)...)
	w.Do(http.StatusCreated, http.MethodPut, "/accounts/bradesco", fmt.Appendf(nil,
		`{"payer": %q, "payerName": "ACME LTDA", "bank": "237", "branch": %q, "account": %q, "agreement": "123456", "nextNsa": 11, "channel": %q}`,
		rig.Payer, payer.Branch, payer.Account, channel))
	return w, filepath.Join(banks, "bradesco")
}

// closeOne makes the account's one file, and returns it with its path.
func (w *world) closeOne(members ...string) (view.BankFile, string) {
	w.t.Helper()
	files := rig.Decode[api.ClosedFiles](w.t, w.Act(http.StatusOK, "/accounts/bradesco/close", members...)).Files
	rig.Equal(w.t, "files", len(files), 1)
	return files[0], "/bank-files/" + string(files[0].FileID)
}

// tryEveryFileRoute is for a world whose batches need approval.
func (w *world) tryEveryFileRoute() {
	w.t.Helper()
	id, payments := w.send("held=1", rig.TED(1, today))
	w.as("bia").Act(http.StatusOK, "/remittances/"+id+"/approve")
	_, path := w.closeOne()
	w.Act(http.StatusOK, path+"/void")
	_, path = w.closeOne()
	w.Act(http.StatusOK, path+"/download")
	w.payment(payments[0])
	w.Act(http.StatusOK, path+"/again")
	w.as("bia").Act(http.StatusOK, path+"/approve-again")
	w.Act(http.StatusOK, path+"/download")
	w.Act(http.StatusOK, path+"/not-received")
	w.as("bia").Act(http.StatusConflict, path+"/approve-again")
	w.as("bia").Act(http.StatusOK, path+"/approve-not-received")
	w.Get(path)
	w.Get("/bank-files")
}

func TestBankFiles_AreDownloadedOnce(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		w, _ := withFileAccount(t, "download", env...)
		_, payments := w.send("pending=3 scheduled=2", rig.Transfer(1, today), rig.TED(2, today), rig.Transfer(3, today), rig.Transfer(4, tomorrow), rig.TED(5, "2027-01-08"))
		w.Act(http.StatusOK, pathOf(payments[2])+"/cancel")

		w.Act(http.StatusOK, "/pause")
		w.Act(http.StatusConflict, "/accounts/bradesco/close")
		w.Act(http.StatusOK, "/resume")
		w.Act(http.StatusUnprocessableEntity, "/accounts/bradesco/close", `"through":"soon"`)
		f, path := w.closeOne()
		rig.Equal(t, "payments", f.Total, 3)
		rig.Equal(t, "a second close", w.Act(http.StatusOK, "/accounts/bradesco/close")[:11], `{"files":[]`)

		content := w.Act(http.StatusOK, path+"/download")
		rig.Contains(t, w.Act(http.StatusConflict, path+"/download"), "taken by", "2027-01-05 10:0")
		rig.Equal(t, "the bytes again", w.Act(http.StatusOK, path+"/download", `"again":true`), content)
		rig.Contains(t, w.Do(http.StatusUnprocessableEntity, http.MethodPost, "/remittances", []byte(content)).Body, "made this file for the bank")
		bank := bankdouble.New(bankdouble.Switches{})
		rig.Must(t, bank.Upload([]byte(content)))
		rig.Equal(t, "the seu número", bank.Orders()[0].SeuNumero, w.payment(payments[0]).BankOrder.SeuNumero)

		rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[0])+"/cancel", `"voidFile":true`), "internet banking")
		w.Act(http.StatusConflict, path+"/void")
		w.Act(http.StatusNotFound, "/bank-files/none/download")

		later, _ := w.closeOne(`"through":"2027-01-08"`)
		rig.Equal(t, "the next NSA", later.NSA, 12)
		page := rig.Decode[api.BankFileList](t, w.Get("/bank-files?account=bradesco&limit=1"))
		rest := rig.Decode[api.BankFileList](t, w.Get("/bank-files?after="+*page.Next))
		rig.Equal(t, "the pages", [2]payment.FileID{page.Files[0].FileID, rest.Files[0].FileID}, [2]payment.FileID{later.FileID, f.FileID})
	})
}

func TestBankFiles_LeaveThroughTheFolder(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		w, folder := withFileAccount(t, "folder", env...)
		w.Submit(rig.Remessa(t, 1, rig.Transfer(1, today), rig.TED(2, today), rig.Boleto(3, tomorrow), rig.TED(4, "2027-01-07")))
		client := &bankdouble.Client{Bank: bankdouble.New(bankdouble.Switches{}), Folder: folder}
		awaitOrders := func(n int) {
			rig.Await(t, "the bank's orders", func() (int, bool) {
				rig.Must(t, client.Collect())
				return len(client.Bank.Orders()), len(client.Bank.Orders()) == n
			})
		}
		awaitOrders(3)
		rig.Equal(t, "files", client.Bank.Uploads(), 1)
		f := rig.Decode[api.BankFileList](t, w.Get("/bank-files")).Files[0]
		rig.Contains(t, w.Act(http.StatusConflict, "/bank-files/"+string(f.FileID)+"/download", `"again":true`), "through its folder")
		w.clock.Set(string(tomorrow) + " 09:00")
		awaitOrders(4)
	})
}

func TestBankFiles_ACancelOffersToVoid(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		w, _ := withFileAccount(t, "download", env...)
		id, payments := w.send("pending=3", rig.TED(1, today), rig.TED(2, today), rig.TED(3, today))
		first, path := w.closeOne()
		w.Act(http.StatusConflict, pathOf(payments[0])+"/resolve", `"paid":false`)
		rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[0])+"/cancel"), "voidFile", string(first.FileID))
		w.Act(http.StatusOK, pathOf(payments[0])+"/cancel", `"voidFile":true`)
		rig.Contains(t, w.Act(http.StatusConflict, path+"/download"), "voided")

		second, _ := w.closeOne()
		rig.Equal(t, "payments and NSA", [2]int{second.Total, second.NSA}, [2]int{2, 11})
		rig.Contains(t, w.Act(http.StatusOK, "/remittances/"+id+"/cancel"), "filesToVoid", string(second.FileID))
		output, status := w.command("cancel", id, "--void-file", "--reason", "a test")
		rig.Equal(t, output, status, 0)
		w.AwaitCounts(id, "cancelled=3")
	})
}

func TestBankFiles_AReplaceOffersToVoid(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		w, _ := withFileAccount(t, "download", env...)
		old, _ := w.send("pending=1", rig.TED(1, today))
		w.closeOne()
		_, payments := w.send("held=1", withAmount(77_700, rig.TED(1, today)))
		rig.Contains(t, w.Act(http.StatusConflict, pathOf(payments[0])+"/replace"), "voidFile")
		w.Act(http.StatusOK, pathOf(payments[0])+"/replace", `"voidFile":true`)
		w.AwaitCounts(old, "cancelled=1")
		f, _ := w.closeOne()
		rig.Equal(t, "the amount", f.AmountCents, 77_700)
	})
}

func TestBankFiles_NotReceivedNeedsApprovalIfTheBatchDid(t *testing.T) {
	t.Parallel()
	w, _ := withFileAccount(t, "download", namedTokens, "REMESSA_APPROVAL_ABOVE_CENTS=1")
	id, payments := w.send("held=1", rig.TED(1, today))
	w.as("bia").Act(http.StatusOK, "/remittances/"+id+"/approve")
	_, path := w.closeOne()
	w.as("bia").Act(http.StatusForbidden, path+"/download")
	w.Act(http.StatusOK, path+"/download")
	first := w.payment(payments[0]).BankOrder.SeuNumero

	rig.Contains(t, w.Act(http.StatusConflict, path+"/download", `"again":true`), "approval")
	w.Act(http.StatusForbidden, path+"/approve-again")
	w.as("bia").Act(http.StatusOK, path+"/approve-again")
	w.Act(http.StatusOK, path+"/download")

	w.Act(http.StatusOK, path+"/not-received")
	w.AwaitCounts(id, "pending=1")
	rig.Contains(t, w.as("bia").Act(http.StatusConflict, path+"/approve-again"), "not the request", "never got")
	output, status := w.command("bank-files", "approve-not-received", strings.TrimPrefix(path, "/bank-files/"), "--shown", "stale", "--reason", "a test")
	rig.Equal(t, "the requester's own approval succeeds", status == 0, false)
	rig.Contains(t, output, "role")
	w.as("bia").Act(http.StatusOK, path+"/approve-not-received")
	w.AwaitCounts(id, "refused=1")
	w.Act(http.StatusConflict, path+"/download", `"again":true`)
	w.Act(http.StatusOK, pathOf(payments[0])+"/retry")
	w.closeOne()
	rig.Equal(t, "the new attempt has the old seu número", w.payment(payments[0]).BankOrder.SeuNumero == first, false)
}

func TestBankFiles_ThatTheBankAnsweredWereReceived(t *testing.T) {
	t.Parallel()
	w, _ := withFileAccount(t, "download")
	w.send("pending=1", rig.TED(1, today))
	w.expect(0, "status", "Ready for a file: 1 payment", "remessa bank-files close bradesco")
	output, status := w.command("bank-files", "close", "bradesco", "--reason", "a test", "--json")
	rig.Equal(t, output, status, 0)
	id, saved := string(rig.Decode[api.ClosedFiles](t, output).Files[0].FileID), filepath.Join(t.TempDir(), "taken.rem")
	w.expect(0, "bank-files close bradesco --reason twice", "no payment is ready")
	w.expect(0, "status", "remessa bank-files download "+id)
	output, status = w.command("bank-files", "download", id, saved, "--reason", "a test")
	rig.Equal(t, output, status, 0)
	output, _ = w.command("bank-files", "download", id, saved, "--reason", "a test")
	rig.Contains(t, output, "is already here, and the file was taken by")
	w.expect(0, "status", "has no answer for 1 payment", "remessa retornos bradesco")

	bank := bankdouble.New(bankdouble.Switches{})
	rig.Must(t, bank.Upload(rig.Read(t, saved)))
	w.Do(http.StatusOK, http.MethodPost, "/accounts/bradesco/retornos", bank.Retornos()[0])
	w.expect(0, "status", "the bank has accepted 1 payment")
	for _, action := range []string{"not-received", "again"} {
		output, status = w.command("bank-files", action, id, "--reason", "a test")
		rig.Equal(t, output, status, exitProblems)
		rig.Contains(t, output, "the bank did get it")
	}
}

func TestBankFiles_AnOldFileThatTurnsUpStopsTheNewOne(t *testing.T) {
	t.Parallel()
	onBothJournals(t, func(t *testing.T, env ...string) {
		w, _ := withFileAccount(t, "download", env...)
		id, payments := w.send("pending=1", rig.TED(1, today))
		_, old := w.closeOne()
		bank := bankdouble.New(bankdouble.Switches{})
		rig.Must(t, bank.Upload([]byte(w.Act(http.StatusOK, old+"/download"))))
		w.Act(http.StatusOK, old+"/not-received")
		w.Act(http.StatusOK, pathOf(payments[0])+"/retry")
		_, next := w.closeOne()

		w.Do(http.StatusOK, http.MethodPost, "/accounts/bradesco/retornos", bank.Retornos()[0])
		w.Act(http.StatusConflict, next+"/download")
		w.Act(http.StatusOK, next+"/void")
		w.AwaitCounts(id, "held=1")
		rig.Contains(t, w.Act(http.StatusOK, "/accounts/bradesco/close"), `"files":[]`)

		bank.Pay()
		w.Do(http.StatusOK, http.MethodPost, "/accounts/bradesco/retornos", bank.Retornos()[0])
		w.AwaitCounts(id, "settled=1")
	})
}
