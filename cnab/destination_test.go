package cnab_test

import (
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// rig.Payer's head office, and a branch of the same firm.
const firm, firmBranch = "11222333000181", "11222333000262"

func blanks(n int) string { return strings.Repeat(" ", n) }

// bareAccount is a PIX by bank details that states no ISPB and no account type.
func bareAccount(t *testing.T, bank string) file {
	t.Helper()
	o := rig.PixByAccount(1, day)
	o.Payee.ISPB, o.Payee.AccountType = "", ""
	return write(t, bank, o)
}

func TestFreeTextIsNoPartOfADestination(t *testing.T) {
	const untouched = "Bank:260 ISPB: Branch:0001 Account:200001-1 AccountType:}"
	block := "000" + rig.CPF(1) + "1823612003"
	var quirks []quirk
	for _, bank := range banks {
		if bank == "341" {
			continue
		}
		for name, f := range map[string]file{"PIX": bareAccount(t, bank), "TED": write(t, bank, rig.TED(1, day))} {
			for _, text := range []string{
				"PEDIDO COMPRA 20270104", "PEDIDO COMPRA 2027010403", "ALUGUEL SALA 7 PARCELA03",
				"11/2026 ALUGUEL", "1100", "00010000000109" + "1823612003", block[:22] + "09", " " + block,
			} {
				quirks = append(quirks, quirk{bank + " " + name + " " + text, f.put(3, 178, text), "include", untouched})
			}
		}
		quirks = append(quirks,
			quirk{bank + " text in B", bareAccount(t, bank).put(4, 68, "PEDIDO COMPRA 2027010403").put(4, 128, "03 CAIXAS"), "include", untouched},
			quirk{bank + " text to the end of B", bareAccount(t, bank).put(4, 219, "NOTA FISCAL N 20260817"), "include", untouched},
			quirk{bank + " a message from 63", write(t, bank, rig.Pix(1, day)).put(4, 63, "FRETE"), "include", "R1    {"},
			quirk{bank + " a key one column early", write(t, bank, rig.Pix(1, day)).put(4, 127, "p1@example.com "), "PM", ""},
		)
	}
	check(t, append(quirks,
		quirk{"a whole block at Sicoob", bareAccount(t, "756").put(3, 178, block), "include", untouched},
		quirk{"a whole block in a TED", write(t, "237", rig.TED(1, day)).put(3, 178, block), "include", untouched},
		quirk{"a message that fills its field", write(t, "237", rig.Pix(1, day)).put(4, 68, strings.Repeat("NF 123", 10)), "include", "PixKey:p1@"},
	))
}

func TestAccountsAreInTheirColumns(t *testing.T) {
	own := rig.Transfer(1, day)
	own.Payee.Bank = "341"
	itau, itauTED := write(t, "341", own), write(t, "341", rig.TED(1, day))
	quirks := []quirk{
		{"Itaú's own", itau.put(3, 24, "04321 000000098765 4"), "include", "Branch:4321 Account:98765-4"},
		{"padded with blanks", itau.put(3, 24, " 4321        98765 4"), "include", "Branch:4321 Account:98765-4"},
		{"one run from the left", itau.put(3, 24, "4321987654"+blanks(10)), "AN", ""},
		{"one run from the right", itau.put(3, 24, "00000000004321987654"), "AM", ""},
		{"zeros after the account", itau.put(3, 24, "04321 987650000000 4"), "AN", "up to 6 digits"},
		{"the digit inside the branch", itau.put(3, 24, "43210 000000098765 4"), "AM", "up to 4 digits"},
		{"a branch digit", itauTED.put(3, 29, "7"), "AM", "no branch digit"},
		{"the digit at 42", itauTED.put(3, 42, "4 "), "AN", "column 43"},
		{"two digits", itauTED.put(3, 42, "45"), "include", "Account:200001-45"},
		{"two digits at Itaú itself", itau.put(3, 42, "45"), "AN", ""},
		{"a hyphen before the digit", itau.put(3, 24, "04321-000000098765-4"), "include", "Branch:4321 Account:98765-4"},
		{"a payment account", itauTED.put(3, 24, "00001234567890123456").put(3, 105, "18236120PG").put(3, 150, "00007"),
			"include", "ISPB:18236120 Branch:0007 Account:1234567890123456 AccountType:payment"},
		{"Itaú's ISPB in B", itauTED.put(3, 21, "000").put(4, 233, "18236120"), "include", "ISPB:18236120"},
		{"a payment account after its branch", itauTED.put(3, 24, "01234000000005678900").put(3, 105, "18236120PG"), "AN", "150-154"},
		{"a branch with its digit inside", write(t, "237", rig.TED(1, day)).put(3, 24, "43217 "), "AM", "up to 4 digits"},
		{"BB's X at 43", itauTED.put(3, 21, "001").put(3, 43, "X"), "include", "Account:200001-X"},
		{"BB's second digit", write(t, "001", rig.TED(1, day)).put(3, 43, "8"), "include", "Account:200001-18"},
	}
	for _, bank := range banks {
		ted := write(t, bank, rig.TED(1, day))
		quirks = append(quirks,
			quirk{bank + " branch on the left", ted.put(3, 24, "4321 "), "AM", ""},
			quirk{bank + " account on the left", ted.put(3, 30, "987654"+blanks(8)), "AN", ""},
			quirk{bank + " the account a column late", ted.put(3, 30, " 00000009876"), "AN", ""},
			quirk{bank + " the name a column early", ted.put(3, 42, " PAULA "), "AN", ""},
			quirk{bank + " hyphens for no digit", ted.put(3, 29, "-").put(3, 42, "- "), "include", "Branch:0001 Account:200001 "},
			quirk{bank + " a hyphen in both columns", ted.put(3, 42, "--"), "include", "Account:200001 "},
			quirk{bank + " a CPF, then zeros", ted.put(4, 19, rig.CPF(1)+"000"), "include", "TaxID:" + rig.CPF(1)},
			quirk{bank + " a CPF, then other digits", ted.put(4, 19, rig.CPF(1)+"001"), "AT", ""},
		)
	}
	check(t, append(quirks,
		quirk{"a CPF, then zeros, in Itaú's A", itau.without(4).recounted().put(3, 204, rig.CPF(1)+"000"), "include", "TaxID:" + rig.CPF(1)}))
}

func TestACPFThenZerosIsNotTakenForACNPJ(t *testing.T) {
	for n := 1_000; n < 2_000; n++ {
		cpf := rig.CPF(n)
		got, _ := read(t, write(t, "341", rig.TED(1, day)).without(4).recounted().put(3, 204, cpf+"000").String())
		// Digits that are also a CNPJ with a low branch number are read as that.
		if _, isCNPJ := cnab.ParseTaxID(cpf + "000"); !isCNPJ || cpf[8:10] != "00" {
			rig.Equal(t, "document", got[0].Payee.TaxID, cpf)
		}
	}
}

func TestTheAccountTypeIsKept(t *testing.T) {
	const savings = "AccountType:savings"
	block := "000" + rig.CPF(1) + "1823612003"
	sicoob, bb := bareAccount(t, "756"), write(t, "001", rig.TED(1, day))
	accented := "MANUTENCAO DO PORTAO GARAGEM ÁREA Ç   " // 38 characters, 40 bytes
	quirks := []quirk{
		{"Sicoob's A", sicoob.put(3, 178, "PEDIDO COMPRA 20270104").put(3, 216, "03"), "include", "ISPB: Branch:0001 Account:200001-1 " + savings},
		{"Sicoob's A, padded by bytes", sicoob.put(3, 178, accented[2:]+"03"), "include", savings},
		{"Sicoob's A against B", sicoob.put(3, 216, "03").put(4, 128, "01"), "PD", ""},
		{"BB's 11", bb.put(3, 178, "11"), "include", savings},
		{"BB's 11, padded with zeros", bb.put(3, 178, "11"+strings.Repeat("0", 38)), "include", savings},
		{"11 elsewhere", write(t, "237", rig.TED(1, day)).put(3, 178, "11"), "include", "AccountType:}"},
		{"Inter's TED", write(t, "077", rig.TED(1, day)).put(3, 200, "03"), "include", savings},
		{"Sicredi's block", bareAccount(t, "748").put(3, 21, "000").put(4, 68, block), "include", "Bank: ISPB:18236120 Branch:0001 Account:200001-1 " + savings},
		{"Sicredi's block, cut", bareAccount(t, "748").put(3, 21, "000").put(4, 68, block[:22]), "AL", ""},
		{"a block with no B", bareAccount(t, "237").without(4).recounted().put(3, 178, block), "include", savings},
		{"a block whose document is in B", bareAccount(t, "237").put(3, 192, block[14:]), "include", "ISPB:18236120 Branch:0001 Account:200001-1 " + savings},
		{"a word that ends in PP", bareAccount(t, "033").put(3, 219, "ACME EPP"), "include", "AccountType:}"},
		{"a block of another", bareAccount(t, "237").put(3, 178, firm+block[14:]), "AT", "the payee's document"},
		{"PP in a PIX", bareAccount(t, "033").put(3, 225, "PP"), "include", savings},
		{"Caixa's 2 in a PIX", bareAccount(t, "104").put(3, 93, "2"), "include", savings},
	}
	for _, bank := range banks {
		quirks = append(quirks, quirk{bank + " in B", bareAccount(t, bank).put(4, 15, "05").put(4, 128, "03"), "include", savings})
	}
	check(t, quirks)
}

func TestAKeyThatIsADocumentMustBeThePayees(t *testing.T) {
	pay := func(bank string, kind rig.Kind, taxID, key string) file {
		o := kind(1, day)
		o.Payee.TaxID = taxID
		if o.QRCode != "" {
			o.QRCode = key
		} else {
			o.Payee.PixKey = key
		}
		return write(t, bank, o)
	}
	var quirks []quirk
	for _, bank := range banks {
		for name, kind := range map[string]rig.Kind{" key": rig.Pix, " QR code": rig.PixQR} {
			soleTrader := "PF"
			if bank == "341" {
				soleTrader = "include"
			}
			quirks = append(quirks,
				quirk{bank + name + " of a person", pay(bank, kind, firm, rig.CPF(2)), "PF", firm},
				quirk{bank + name + " of another person", pay(bank, kind, rig.CPF(1), rig.CPF(2)), "PF", ""},
				quirk{bank + name + " of another firm", pay(bank, kind, firm, "12ABC34501DE35"), "PF", ""},
				quirk{bank + name + " of a firm", pay(bank, kind, rig.CPF(1), firm), soleTrader, ""},
				quirk{bank + name + " of a branch", pay(bank, kind, firm, firmBranch), "include", firmBranch},
				quirk{bank + name + " with no document", pay(bank, kind, "", rig.CPF(2)), "include", rig.CPF(2)},
			)
		}
	}
	check(t, append(quirks, quirk{"Itaú, asked to check the holder", pay("341", rig.Pix, rig.CPF(1), firm).put(3, 15, "001"), "PF", ""}))
}

func TestATaxIsOfItsLotsKind(t *testing.T) {
	darf := write(t, "001", rig.DARF(1, day))
	check(t, []quirk{
		{"a DARF in a GPS lot", darf.put(2, 12, "17"), "AD", `columns 133-134 (tax code): found "16"`},
		{"a DARF in a vehicle's lot", darf.put(2, 12, "25"), "AD", "133-134"},
		{"at Itaú", write(t, "341", rig.DARF(1, day)).put(2, 12, "17"), "AD", "18-19"},
		{"no kind in the record", darf.put(3, 133, "  "), "include", "Kind:darf"},
	})
}

func TestTextThatEndsWhereTheAccountTypeIs(t *testing.T) {
	const none, savings = "AccountType:}", "AccountType:savings"
	const text = "ALUGUEL DA SALA SETE DO CENTRO PARCEL "
	sicoob, caixa := bareAccount(t, "756"), write(t, "104", rig.TED(1, day))
	check(t, []quirk{
		{"Sicoob's text ends in 03", sicoob.put(3, 178, text+"03"), "PD", "the end of the text"},
		{"Sicoob's text ends in 01", sicoob.put(3, 178, text+"01"), "include", none},
		{"B has the type", sicoob.put(3, 178, text+"03").put(4, 128, "01"), "include", "AccountType:checking"},
		{"zeros, then Sicoob's type", sicoob.put(3, 178, strings.Repeat("0", 38)+"03"), "include", savings},
		{"a seu número ends in 2", caixa.put(3, 74, "FOLHA-2027-01-000012"), "include", none},
		{"a seu número is 2", caixa.put(3, 74, "00000000000000000002"), "include", none},
		{"zeros, then Caixa's type", caixa.put(3, 74, "00001700000000000002"), "include", savings},
	})
}

func TestTheBankIsAParticipant(t *testing.T) {
	ted, pix := write(t, "237", rig.TED(1, day)), write(t, "237", rig.PixByAccount(1, day))
	quirks := []quirk{
		{"a newer bank, by its ISPB", ted.put(3, 21, "999").put(4, 233, "87654321"), "include", "Bank:999 ISPB:87654321"},
		{"a code and another's ISPB", pix.put(3, 21, "341"), "AL", "whose ISPB is 18236120"},
		{"a code as an ISPB", ted.put(3, 21, "000").put(4, 233, "00000341"), "AL", "none has the ISPB"},
		{"14 digits at Itaú", write(t, "001", rig.TED(1, day)).put(3, 21, "341").put(3, 30, "43210009876543"), "AN", "up to 13 digits"},
	}
	for _, bank := range banks {
		quirks = append(quirks,
			quirk{bank + " TED to 999", write(t, bank, rig.TED(1, day)).put(3, 21, "999"), "AL", "Banco Central's list"},
			quirk{bank + " PIX to 999", bareAccount(t, bank).put(3, 21, "999"), "AL", "Banco Central's list"})
	}
	check(t, quirks)
}
