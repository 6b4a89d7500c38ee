package system

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
)

// download presses a button, and returns the file that the browser saves.
func (b *browser) download(label, name string) []byte {
	b.t.Helper()
	dir := b.t.TempDir()
	_, err := chromedp.Call(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	})
	rig.Must(b.t, err)
	b.press(label)
	return rig.Await(b.t, "the browser to save "+name, func() ([]byte, bool) {
		content, err := os.ReadFile(filepath.Join(dir, name))
		return content, err == nil && len(content) > 0
	})
}

func (b *browser) uploadRetornos(l locale.Locale, files ...[]byte) {
	b.t.Helper()
	var paths []string
	for _, content := range files {
		paths = append(paths, b.file(content))
	}
	b.open("/console/accounts/matriz", l.Text("Read them"))
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), paths))
	b.press(l.Text("Read them"), l.Text("What each file changed"))
}

func TestConsole_PaysThroughABankByFile(t *testing.T) {
	t.Parallel()
	inEachLanguage(t, func(t *testing.T, l locale.Locale) {
		w := newWorld(t, newClock(), "REMESSA_RAIL=bankfile", "REMESSA_PAYERS=")
		w.clock.Set(string(today) + " 14:30")
		bank, b := bankdouble.New(bankdouble.Switches{Now: w.clock.Now}), w.signInAs(l, rig.Token)

		b.press(l.Text("Accounts"), l.Text("Add an account"))
		b.press(l.Text("Add an account"), l.Text("Which bank has the account?"))
		b.look("account-bank")
		b.press("Itaú", "SISPAG", l.Text("Begin with one small payment of each kind."))
		for name, text := range map[string]string{"name": "matriz", "payer": "11.222.333/0001-81", "payerName": "Empresa Exemplo", "branch": "1234", "account": "56789"} {
			b.fill(name, text)
		}
		b.press(l.Text("Save"), l.Text("Account (conta)")+": ")
		b.look("account-refused")
		b.fill("account", "56789-0")
		b.press(l.Text("Save"), l.Text("No file has been made yet."))
		b.open("/console/accounts", l.Text("In use"))
		b.look("accounts")
		b.open("/console/accounts/matriz/settings")
		b.fill("cutOff", "15:00")
		b.press(l.Text("Save"), l.Text("No file has been made yet."))

		sheet := "Nome;CPF/CNPJ;Valor;Data;Banco;Agência;Conta\n"
		for i, row := range []string{"Lia Prado;%s;4.000,00", "Rui Matos;%s;4.100,00", "Eva Nunes;%s;4.300,00"} {
			sheet += fmt.Sprintf(row+";%s;260;0001;20000%d-1\n", rig.CPF(i+1), today, i)
		}
		b.upload(l, w.file([]byte(sheet)), l.Text("It is paid from account %v, in a file for its bank.", "matriz"))
		b.press(l.Text("Submit, and pay %s", "R$ 12.400,00"), l.Text("See the next step"))
		b.open("/", l.Text("%d payment, %v, is ready for %v|%d payments, %v, are ready for %v", 3, "R$ 12.400,00", "Itaú"),
			l.Text("%d payment will miss today's cut-off at %v unless its file is there by %v|%d payments will miss today's cut-off at %v unless their file is there by %v", 3, "Itaú", "15:00"))
		b.look("account-ready")

		// The first file never reaches the bank, so its payments go again in a second.
		take := func(name string) []byte {
			b.open("/", l.Text("Make the file"))
			b.press(l.Text("Make the file"), l.Text("Reason, for the history"))
			b.enter("reason", "folha", name, "R$ 12.400,00")
			b.look("bank-file")
			remessa := b.download(l.Text("Download the file"), name)
			b.sees(strings.Split(l.Text("Taken by %v on %v, and no answer yet: upload the retorno.", "admin", "<time>"), "<time>")...)
			return remessa
		}
		take("PAG341_56789_000001.REM")
		w.Do(http.StatusConflict, http.MethodPost, b.evaluate("location.pathname")+"/download", []byte("reason=twice"))
		b.press(l.Text("The bank never got it"), l.Text("Reason, for the history"))
		b.enter("reason", "sumiu", l.Text("never received"))
		b.look("bank-file-lost")
		id := w.Batches()[0].BatchID
		w.AwaitCounts(id, "refused=3")
		b.open("/console/batches/" + id + "/retry")
		b.enter("reason", "de novo", l.Text("Retry refused"))
		w.AwaitCounts(id, "pending=3")
		rig.Must(t, bank.Upload(take("PAG341_56789_000002.REM")))

		accepted := bank.Retornos()
		b.uploadRetornos(l, []byte("%PDF-1.7"), accepted[0][:500], accepted[0])
		b.sees(l.Text("Set aside, since it is not a CNAB file."), l.Text("Accepted by the bank")+": 3")
		rig.Equal(t, "files that were refused", b.evaluate(`document.querySelectorAll(".notice.bad [role=alert]").length`), "1")
		b.look("retornos")
		b.open("/", l.Text("%d payment, %v, is accepted, and waiting for authorisation at the bank or for its date.|%d payments, %v, are accepted, and waiting for authorisation at the bank or for their date.", 3, "R$ 12.400,00"))
		b.press("PAG341_56789_000002.REM", "Rui Matos")
		b.press("Rui Matos", l.Text("It is at the bank, so it cannot be cancelled here."), bank.Orders()[1].SeuNumero)
		rig.Equal(t, "buttons that cancel", b.evaluate(`document.querySelectorAll(".button.cancel").length`), "0")
		b.look("payment-at-bank")

		bank.Cancel(func(o bankdouble.Order) bool { return o.AmountCents == 410_000 })
		bank.Pay()
		var foreign bytes.Buffer
		rig.WriteRemessa(t, &foreign, rig.Header("341", 1), slices.Values([]cnab.Order{withAmount(77_700, rig.TED(9, today))}))
		rig.Must(t, bank.Upload(foreign.Bytes()))
		b.uploadRetornos(l, append(bank.Retornos(), accepted[0])...)
		b.sees(l.Text("It was read before, so nothing changed."), l.Text("%d matches no payment.|%d match no payment.", 1), "R$ 777,00")
		b.look("retornos-paid")
		w.AwaitCounts(id, "settled=2 cancelled=1")
		b.press(l.Text("Back to the account"), l.Text("No payment is ready for a file, or waiting for the bank."), "R$ 777,00")
		b.look("account")
	})
}
