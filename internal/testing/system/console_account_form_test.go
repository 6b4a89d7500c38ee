package system

import (
	"html"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/bankdouble"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/internal/web/view"
)

var inputField = regexp.MustCompile(`<input (?:type="(\w+)" )?name="(\w+)" value="([^"]*)"([^>]*)>`)

// fillForm returns what a browser would post from a page, after a person has typed in some of its fields.
func fillForm(t *testing.T, page string, typed map[string]string) url.Values {
	t.Helper()
	form, shown := url.Values{}, map[string]bool{}
	for _, input := range inputField.FindAllStringSubmatch(page, -1) {
		kind, name, value, rest := input[1], input[2], html.UnescapeString(input[3]), input[4]
		if kind != "radio" || strings.Contains(rest, "checked") {
			form.Set(name, value)
		}
		shown[name] = kind != "hidden"
	}
	for name, text := range typed {
		rig.Equal(t, "the form asks for "+name, shown[name], true)
		form.Set(name, text)
	}
	return form
}

func TestConsole_AddsAFolderAccountAtEachBank(t *testing.T) {
	t.Parallel()
	for bank, c := range map[string]struct{ account, agreement, nsa, fileName string }{
		"001": {"12345-x", "123456789", "1", "PAG001_12345_000001.REM"},
		"033": {"13000123-4", "004901234567", "11", "PAG033_13000123_000011.REM"},
		"237": {"1234567-8", "123456", "5", "PAG237_1234567_000005.REM"},
		"341": {"12345-6", "", "", "PAG341_12345_000001.REM"},
		"756": {"12345-6", "98765", "3", "PAG756_12345_000003.REM"},
	} {
		t.Run(bank, func(t *testing.T) {
			t.Parallel()
			w := newFilePayer(t)
			typed := map[string]string{
				"name": "main", "payer": "11.222.333/0001-81", "payerName": "Pão & Cia", "branch": "1234", "account": "12345", "channel": "folder",
			}
			if c.agreement != "" {
				typed["agreement"], typed["nextNsa"] = c.agreement, c.nsa
			}
			const add, change = "/console/new-account", "/console/accounts/main/settings"
			refused := w.PostForm(http.StatusUnprocessableEntity, add, fillForm(t, w.Get(add+"?bank="+bank), typed)).Body
			rig.Contains(t, refused, "Account (conta): ")
			w.PostForm(http.StatusSeeOther, add, fillForm(t, refused, map[string]string{"account": c.account}))

			saved := w.Get("/accounts/main")
			w.PostForm(http.StatusSeeOther, change, fillForm(t, w.Get(change), nil))
			rig.Equal(t, "the account, saved again unchanged", w.Get("/accounts/main"), saved)
			rig.Equal(t, "the payer's name", rig.Decode[view.BankAccount](t, saved).PayerName, "Pão & Cia")

			id := w.order(rig.Remessa(t, 1, withAmount(10_000, rig.TED(1, today)), withAmount(20_050, rig.TED(2, today)), rig.Boleto(3, today)))
			w.makeFiles()
			client := bankdouble.Client{Bank: w.bank, Folder: filepath.Join(w.folders, "main")}
			rig.Equal(t, "the file in out", rig.Await(t, "a file to leave", func() (string, bool) {
				names := rig.List(filepath.Join(client.Folder, "out"), "", "")
				return strings.Join(names, " "), len(names) > 0
			}), c.fileName)
			rig.Must(t, client.Collect())
			w.bank.Pay()
			rig.Must(t, client.Deliver())
			w.AwaitCounts(id, "settled=3")
			w.requireOrders(3)
			page := w.Get("/console/bank-files/" + string(w.Payments(id)[0].BankOrder.FileID))
			rig.Contains(t, page, "<small>3 payments</small>", "R$ 300,50 <small>2 payments</small>", "<small>1 payment</small>")
		})
	}
}
