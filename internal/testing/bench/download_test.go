package bench

import (
	"io"
	"net/http"
	"path/filepath"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

// accountMembers describe the bank account that pays by file.
const accountMembers = `"payer": "` + rig.Payer + `", "payerName": "EMPRESA EXEMPLO LTDA",
	"bank": "237", "branch": "1234", "account": "56789-0", "agreement": "123456", "nextNsa": 11`

// byDownload pays a batch as a treasury does: a person makes the file, takes it to the bank, and brings back the retorno.
func (t *tour) byDownload() {
	t.Do(http.StatusCreated, http.MethodPut, "/accounts/main", []byte(`{`+accountMembers+`}`))
	file := cnabFile(t.b, rig.Header("237", 1), named(t.first(), t.size, rig.Today(), rig.TED))
	batch := t.submit("api-submit-to-account", file)
	t.get("console-account-waiting", "/console/accounts/main")

	var id string
	t.step("api-make-file", func() {
		made := rig.Decode[struct {
			Files []view.BankFile `json:"files"`
		}](t.b, t.Act(http.StatusOK, "/accounts/main/close"))
		rig.Equal(t.b, "files", len(made.Files), 1)
		id = string(made.Files[0].FileID)
	})
	t.get("api-bank-files", "/bank-files")
	t.get("console-bank-file", "/console/bank-files/"+id)
	t.run("cli-bank-files", "bank-files", "list")
	var remessa string
	t.step("api-download-file", func() { remessa = t.Act(http.StatusOK, "/bank-files/"+id+"/download") })
	t.get("console-account-sent", "/console/accounts/main")
	t.get("console-overview-sent", "/")

	bank := bankdouble.New(bankdouble.Switches{NoAcknowledgements: true})
	rig.Must(t.b, bank.Upload([]byte(remessa)))
	bank.Pay()
	retorno := write(t.b, func(w io.Writer) { _, _ = w.Write(bank.Retornos()[0]) })
	t.run("cli-give-retorno", "retornos", "main", retorno)
	rig.Equal(t.b, "settled", t.Batch(batch).Counts[payment.Settled], t.size)
	t.awaitReport(batch)
	t.run("cli-give-retorno-again", "retornos", "main", retorno)

	t.run("cli-read-remessa", "read", file)
	t.run("cli-read-retorno", "read", retorno)
	t.run("cli-read-retorno-as-json", "read", "--json", retorno)
	account := write(t.b, func(w io.Writer) { _, _ = io.WriteString(w, `{`+accountMembers+`}`) })
	t.run("cli-write-from-cnab", "write", file, "--account", account, "--out", filepath.Join(t.b.TempDir(), "out"))
	sheet := xlsxFile(t.b, t.first(), t.size)
	t.run("cli-write-from-xlsx", "write", sheet, "--account", account, "--out", filepath.Join(t.b.TempDir(), "out"))
}
