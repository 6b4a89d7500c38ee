package sheet_test

import (
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/testing/rig"
)

// checkAccounts reads rows, parted by "|", under headings that start at column D.
func checkAccounts(t *testing.T, headings string, cases map[string]string) {
	t.Helper()
	const payee = "\nAna;52998224725;1;"
	for rows, want := range cases {
		content := "Nome;CPF;Valor;" + headings + payee + strings.ReplaceAll(rows, "|", payee)
		rig.Equal(t, headings+": "+rows, reading(t, content, dated, destination), want)
	}
}

func TestCaixasOperation(t *testing.T) {
	const savings = "ted 104 0007 1300024680-2 savings"
	checkAccounts(t, "Banco;Agência;Operação;Conta;Tipo de conta", map[string]string{
		"104;7;013;24680-2;":          savings,
		"104;7;13;24.680-2;Poupança":  savings,
		"104;7;;013 24680-2;":         savings,
		"104;7;;013.00024680-2;":      savings,
		"104;7;;013-24680-2;":         savings,
		"104;7;;13/24680-2;":          savings,
		"104;7;013;013.00024680-2;":   savings,
		"104;7;1;680-2;":              "ted 104 0007 100000680-2 checking",
		"104;7;1288;000812345678-2;":  "ted 104 0007 812345678-2 savings",
		"104;7;;13.680-2;":            "ted 104 0007 13680-2",
		"104;7;TED;24680-2;":          "ted 104 0007 24680-2",
		"33;7;;13 024680-2;":          "ted 033 0007 13024680-2",
		"104;7;013;24680-2;Corrente":  "refused PD H2",
		"104;7;001;013.00024680-2;":   "refused AN G2",
		"104;7;001;013 24680-2;":      "refused AN G2",
		"104;7;777;24680-2;":          "refused AN G2",
		"104;7;;0007 013 00024680-2;": "refused AN G2",
		"1;7;51;24680-2;":             "refused PD F2",
		"104;7;Estorno;24680-2;":      "refused PD F2",
	})
}

func TestTheBankMustExist(t *testing.T) {
	checkAccounts(t, "Banco;ISPB;Agência;Conta", map[string]string{
		"999;;7;24680-2":                "refused AL D2",
		"999;87654321;7;24680-2":        "ted 999 87654321 0007 24680-2",
		"341;360305;7;24680-2":          "refused AL D2",
		";341;7;24680-2":                "refused AL E2",
		";208;7;24680-2":                "pix 00000208 0007 24680-2",
		"208;;7;24680-2":                "ted 208 0007 24680-2",
		"360305;;7;1-2|208;;7;1-2":      "pix 00360305 0007 1-2, refused AL D3",
		"208;;7;1-2|360305;;7;1-2":      "rejected AL D2",
		"341;;7;4321000024680-2":        "refused AN G2",
		"462;;7;432100002468013-2":      "ted 462 0007 432100002468013-2",
		"462;;7;43210000246801357913-2": "refused AN G2",
		"1;;43217;24680-2":              "refused AM F2",
		"1;;7;24680x":                   "ted 001 0007 24680-X",
	})
	checkAccounts(t, "Código do Banco/ISPB;Agência;Conta", map[string]string{
		"208;7;1-2": "refused AL D2", "0;7;1-2": "refused AL D2", "341;7;1-2": "ted 341 0007 1-2", "208 - BTG;7;1-2": "ted 208 0007 1-2",
	})
}

func TestAHeadingSaysWhereTheCheckDigitIs(t *testing.T) {
	checkAccounts(t, "Banco;Agência com dígito;Conta c/ DV", map[string]string{
		"1;43217;246802": "ted 001 4321-7 24680-2", "341;4321;24680-2": "ted 341 4321 24680-2",
	})
	checkAccounts(t, "banco_favorecido;Agência (sem dígito);Conta (sem dígito);Dígito da conta do favorecido", map[string]string{
		"341;7;24680;2": "ted 341 0007 24680-2", "341;7;24680;": "refused AN F2",
	})
}

func TestOrdinaryWaysToLayOutASheet(t *testing.T) {
	const pix, ted = "pix a@example.com", "ted 033 0007 24680-2"
	const table = "Nome;CPF;Valor;Chave\nAna;;1;a@example.com\n"
	for content, want := range map[string]string{
		"Nome;Documento;Valor;Banco;Agência;Conta\nAna;52998224725;1;33;7;24680-2":                          ted,
		"Documento;CPF;Valor;Chave\n4711;52998224725;1;a@example.com":                                       pix,
		"Documento;Valor;Chave\nNF 2027/4711;1;a@example.com":                                               pix,
		"Documento;Valor;Chave\n529.982.247-26;1;a@example.com":                                             "refused AT A2",
		"Nome;CPF;Dados bancários;;;Valor\n;;Banco;Agência;Conta;\nAna;52998224725;33;7;24680-2;1":          ted,
		"Valor;Chave;Banco;Agência;Conta\n1;a@example.com;-;–;--\n-;-;-;-;-":                                pix,
		`Nome;CPF;Valor;Banco;Agência;Conta` + "\n" + `="Ana";52998224725;1;="033";"=""0007""";="024680-2"`: ted,
		table + "\nLegenda;Só números\nObs.;;;Não use a chave de outra pessoa":                              pix,
		table + "Rui;;;":                "rejected AR C3",
		table + "\nRui;52998224725;;":   "rejected AR C4",
		table + "\nRui;;;r@example.com": "rejected AR C4",
	} {
		rig.Equal(t, content, reading(t, content, dated, destination), want)
	}
}

// Sheets were accepted when these columns were not read, and must keep their ids.
func TestLaterColumnsLeaveTheBatchID(t *testing.T) {
	const headings, row = "Nome;Valor;Banco;Agência;Conta", "\nAna;1;104;7;24680-2"
	later := inspect(t, headings+";Documento;Operação"+row+";52998224725;013", dated)
	rig.Equal(t, "accepted", later.Accepted, true)
	rig.Equal(t, "batch id", later.BatchID, inspect(t, headings+row, dated).BatchID)
}
