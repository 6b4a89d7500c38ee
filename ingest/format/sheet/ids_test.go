package sheet_test

import (
	"fmt"
	"testing"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/internal/testing/rig"
)

// The ids are those that the release of format 2 gave to the batch and its last payment. Rails remember them,
// so they must hold in a journal that has never seen the file, however its cells are read today.
func TestIDsAreThoseOfFormat2(t *testing.T) {
	for _, c := range []struct{ name, want, content string }{
		{"a key without hyphens", "sheet-3b40d783cb3fe8072920 969198e3-e7ab-87cc-a9ab-70c92a9a9196",
			"Nome;Valor;Chave\nIara;10;iara@example.com\nOtto;20;7d9f0335a1b84c0e9f3a5b6c7d8e9f01\n"},
		{"phones without a plus", "sheet-9b57a123a408f38ff37e bf43b65b-dc97-89ac-bba2-b66838b543bf",
			"Nome;Valor;Chave\nIara;10;5521988887777\nOtto;20;21 98888-7776\nLia;30;lia@example.com\n"},
		{"dashes for blanks", "sheet-3adbbcea29c4bfd03792 a3e77657-cb0b-84da-a0f6-22244774e7a3",
			"Nome;CPF;Valor;Banco;Agência;Conta;Chave;Referência\nIara;52998224725;10;-;-;-;iara@example.com;-\nOtto;11144477735;20;237;1234;56789-0;-;A\n"},
		{"a formula that keeps zeros", "sheet-dd79d891f3ca72d4c358 d4a7a89a-6075-86ac-afc8-eeb57caaa7d4",
			"Nome;CPF;Valor;Banco;Agência;Conta;Referência\nIara;52998224725;10;237;\"=\"\"0123\"\"\";56789-0;\"=\"\"007\"\"\"\nOtto;11144477735;20;237;1234;56789-0;A\n"},
		{"an account with its digit", "sheet-b7d33325a08eea427424 511b69e1-c6ac-8e19-91b3-296260681b51",
			"Nome;CPF;Valor;Banco;Agência;Conta com dígito\nIara;52998224725;10;237;1234;432109\n"},
		{"a letter for a digit", "sheet-f395db4a41a355d2e05a 4b452db2-bacf-8c09-9383-063e902c454b",
			"Nome;CPF;Valor;Banco;Agência;Conta\nIara;52998224725;10;001;1234;43210X\n"},
		{"an operação in the account", "sheet-dfd75be2e32fd62d8b89 335117fa-1d94-8b83-b2b7-f1f18f165133",
			"Nome;CPF;Valor;Banco;Agência;Conta\nIara;52998224725;10;104;1234;013 43210-9\n"},
		{"a bank that is not listed", "sheet-bf478b39dc798bd6c3e6 f3c941f3-d114-824f-aaed-55b7c143c9f3",
			"Nome;CPF;Valor;Banco;Agência;Conta\nIara;52998224725;10;999;1234;43210-9\nOtto;11144477735;20;237;1234;56789-0\n"},
		{"an account that is too long", "sheet-40c3864ffe2ef17e29ae c6475a98-005d-88d0-a4f9-6a8a505b47c6",
			"Nome;CPF;Valor;Banco;Agência;Conta\nIara;52998224725;10;237;1234;1234567890123456-7\n"},
		{"a column that was not read", "sheet-90fc3e41fa164fe766c3 e2e8d9dc-aad5-875c-9202-19903fd8e8e2",
			"Nome;Documento;Valor;Chave\nIara;52998224725;10;iara@example.com\n"},
		{"a status that changes nothing", "sheet-90fc3e41fa164fe766c3 e2e8d9dc-aad5-875c-9202-19903fd8e8e2",
			"Nome;Valor;Chave;Status\nIara;10;iara@example.com;pendente\n"},
		{"a tax among other payments", "sheet-05cb47a7a9012741e34f 91376412-29ee-8458-88ea-5b2bae663791",
			"Nome;Valor;Chave;Forma\nIara;10;iara@example.com;\nReceita;20;;DARF\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := inspect(t, c.content, ingest.Policy{Given: format.Given{Date: "2027-01-05"}})
			rig.Equal(t, report.Text("")+"the ids", fmt.Sprint(report.BatchID, " ", report.Batch(day).Key.PaymentID(report.Total)), c.want)
		})
	}
}

func TestANumberFormatKeepsTheIDsOfFormat2(t *testing.T) {
	b := newBook(t)
	b.row(1, "Nome", "Valor", "Chave PIX", "Tipo de chave", "CPF", "Banco", "Agência", "Conta", "Referência")
	b.row(2, "Iara", 10, "", "", "52998224725", 1)
	b.row(3, "Otto", 20, "", "Telefone")
	b.set("G2", 123, "0000")
	b.set("H2", 43210, `0"-X"`)
	b.set("I2", 46357, "mm/yyyy")
	b.set("C3", 21988887777, `\(00\)\ 00000\-0000`)
	b.set("E3", 11144477735, `000\.000\.000\-00`)
	b.set("I3", "77", `"NF "@`)
	report := inspect(t, b.saved(), ingest.Policy{Given: format.Given{Date: "2027-01-05"}})
	rig.Equal(t, "refused", report.Refused, 0)
	rig.Equal(t, "the batch's id", report.BatchID, "sheet-5ecbf386d65570b751b3")
}
