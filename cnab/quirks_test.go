package cnab_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

type quirk struct {
	name    string
	file    file
	verdict string
	// has is text in the first order, as %+v prints it, or in the problems.
	has string
}

func check(t *testing.T, quirks []quirk) {
	t.Helper()
	for _, q := range quirks {
		t.Run(q.name, func(t *testing.T) {
			orders, summary := read(t, q.file.String())
			seen := fmt.Sprint(summary.Problems.List)
			if summary.Accepted() {
				o := orders[0]
				seen = fmt.Sprintf("%+v %+v %v", []any{o.Method, o.AmountCents, o.Reference, o.Barcode, o.QRCode, o.TxID, o.Payee}, o.Tax, o.Problems)
			}
			rig.Equal(t, seen, verdict(orders, summary), q.verdict)
			rig.Contains(t, seen, q.has)
		})
	}
}

// In each file the lines are: header, lot header, the payment's segments from
// line 3, lot trailer, file trailer.

func TestQuirks_Lines(t *testing.T) {
	ted, pix := write(t, "237", rig.TED(1, day)), write(t, "341", rig.Pix(1, day))
	dropped := slices.Clone(ted)
	dropped[2] = ted[2][:50] + ted[2][51:]
	shiftedKey := slices.Clone(pix)
	shiftedKey[3] = pix[3][:50] + pix[3][51:]
	check(t, []quirk{
		{"lower case", ted.put(3, 44, "pessoa"), "include", "Name:pessoa EXEMPLO"},
		{"a no-break space", ted.put(3, 50, "\xa0"), "include", "Name:PESSOA EXEMPLO"},
		{"trimmed", ted.each(trimmed), "include noted", "ted 1001 R1"},
		{"two more blanks", ted.each(func(s string) string { return s + "  " }), "include noted", "ted 1001 R1"},
		{"two more digits", ted.put(3, 241, "12"), "rejected HI line 3", "the line has 242 columns"},
		{"a column lost before the amount", dropped, "rejected AR line 3", "the line has 239 columns"},
		{"a column lost before a key", shiftedKey, "PM noted", "the line has 239 columns"},
		{"a control byte", ted.put(3, 50, "\x07"), "rejected HI line 3", "line 3, columns 50 (text): found the control character 0x07"},
		{"a tab", ted.put(4, 100, "\t"), "rejected HI line 4", "0x09"},
		{"one very long line", file{ted[0] + strings.Repeat("9 ", 5000)}, "rejected HI line 1", "longer than 4096 bytes"},
	})
}

func TestQuirks_Structure(t *testing.T) {
	ted := write(t, "237", rig.TED(1, day))
	two := write(t, "237", rig.TED(1, day), rig.Pix(2, day))
	emptyLot := slices.Insert(slices.Clone(ted), 5, ted[1], ted[4]).lines(6, 7, 4, "0002").
		put(7, 18, "000002"+strings.Repeat("0", 18)).put(8, 18, "000002000008")
	check(t, []quirk{
		{"sum left at zero", ted.put(5, 38, "0000"), "rejected TA line 5", "expected 000000000000001001"},
		{"sum in reais", ted.put(5, 38, "0010"), "rejected TA line 5", "lot sum"},
		{"lot count", ted.put(5, 18, "000005"), "rejected TA line 5", `found "000005", expected 000004`},
		{"both counts", ted.put(5, 18, "000003").put(6, 24, "000005"), "rejected TA line 5", `(file record count): found "000005", expected 000006`},
		{"file lot count", ted.put(6, 18, "000002"), "rejected TA line 6", "file lot count"},
		{"last lot's number as the count", ted.lines(2, 5, 4, "0003").put(6, 18, "000003"), "include noted", ""},
		{"count not numeric", ted.put(5, 18, "4     "), "rejected TA line 5", ""},
		{"sum not numeric", ted.put(5, 38, "10,0"), "rejected TA line 5", ""},
		{"no lot trailer", ted.without(5), "rejected HH line 5", "the trailer of lot 1"},
		{"no file trailer", ted.without(6), "rejected H1 line 5", "stops short"},
		{"lots out of order", two.lines(2, 5, 4, "0009"), "include include", ""},
		{"a lot number twice", two.lines(6, 9, 4, "0001"), "rejected HG line 6", ""},
		{"lot number changes", ted.put(4, 4, "0002"), "rejected HG line 4", ""},
		{"B repeats the sequence", ted.put(4, 9, "00001"), "include", ""},
		{"irregular sequence", ted.put(3, 9, "00007"), "include noted", ""},
		{"two files joined", slices.Concat(ted, ted), "rejected HI line 7", "joined"},
		{"no file header", ted.without(1), "rejected HJ line 1", "a file header"},
		{"no lot header", ted.without(2), "rejected HH line 2", "a lot header"},
		{"unknown record type", ted.put(4, 8, "7"), "rejected HJ line 4", ""},
		{"an empty lot", emptyLot, "include noted", ""},
		{"no payments", ted.without(3).without(3).put(3, 38, "0000").recounted(), "rejected HI line 4", "no payments"},
		{"another bank", ted.put(4, 1, "341"), "rejected AA line 4", ""},
		{"143 neither 1 nor 2", ted.put(1, 143, "0"), "rejected HK line 1", ""},
		{"trailer not 9999", ted.put(6, 4, "0000"), "include noted", ""},
		{"operation not C", ted.put(2, 9, "F"), "rejected AB line 2", ""},
		{"NSA zero", ted.put(1, 158, "000000"), "include", ""},
		{"NSA blank", ted.put(1, 158, "      "), "include noted", ""},
		{"no file date", ted.put(1, 144, "00000000"), "include noted", ""},
		{"payer's digits wrong", ted.put(1, 32, "2"), "rejected AE line 1", ""},
		{"payer blank in the lot", ted.put(2, 19, "              "), "rejected AE line 2", ""},
		{"payer of the wrong type", ted.put(1, 18, "1"), "rejected AE line 1", ""},
		{"BB's test mark", write(t, "001", rig.TED(1, day)).put(1, 51, "TS"), "rejected HI line 1", "marked as a test"},
		{"Caixa's test mark", write(t, "104", rig.TED(1, day)).put(1, 41, "T"), "rejected HI line 1", "marked as a test"},
	})
}

func TestQuirks_Segments(t *testing.T) {
	ted, boleto, bill := write(t, "237", rig.TED(1, day)), write(t, "237", rig.Boleto(1, day)), write(t, "033", rig.Utility(1, day))
	itauTED, itauBill := write(t, "341", rig.TED(1, day)), write(t, "341", rig.Utility(1, day))
	bank529 := rig.Boleto(1, day)
	bank529.Barcode = "52998169200000150001234567890123456789012345"
	barcode := rig.Utility(1, day).Barcode
	check(t, []quirk{
		{"A with no B at Itaú", itauTED.without(4).recounted(), "include", "TaxID:" + rig.CPF(1)},
		{"a TED with no B elsewhere", write(t, "033", rig.TED(1, day)).without(4).recounted(), "AT", "a segment B"},
		{"a credit with no B", write(t, "237", rig.Transfer(1, day)).without(4).recounted(), "include", "transfer"},
		{"a credit to another bank", ted.put(2, 12, "01"), "include", "ted"},
		{"J with no J-52", boleto.without(4).recounted(), "include", "boleto"},
		{"B after J-52", boleto.with(4, "B").recounted(), "include", "TaxID:" + rig.CPF(1)},
		{"B after N", write(t, "033", rig.DARF(1, day)).with(3, "B   000000000000000").recounted(), "include", "Kind:darf"},
		{"B after O, with no CPF", bill.with(3, "B   800051769190008").recounted(), "include", barcode},
		{"a J-53", boleto.put(4, 18, "53"), "YB", ""},
		{"J-52 with 000", boleto.put(4, 15, "000"), "include", "TaxID:" + rig.CPF(1)},
		{"J-52 with 999", boleto.put(3, 15, "999").put(4, 15, "999"), "cancel", ""},
		{"J-52 with blanks", boleto.put(4, 15, "   "), "include", "TaxID:" + rig.CPF(1)},
		{"a boleto of bank 529", write(t, "237", rig.Boleto(2, day), bank529), "include include", ""},
		{"C, W, Z and Bradesco's 5", ted.with(4, "C").with(4, "W").with(4, "Z").with(4, "5").recounted(), "include", ""},
		{"Itaú's D, E and F", itauTED.with(4, "D").with(4, "E").with(4, "F").recounted(), "include", ""},
		{"an unknown segment", ted.with(4, "K").recounted(), "AI", ""},
		{"two Bs", ted.with(4, "B").recounted(), "AI", ""},
		{"a B that follows nothing", ted.without(3).recounted(), "rejected AI line 3", ""},
		{"a segment against its forma", ted.put(2, 12, "31"), "AI", ""},
		{"forma 00", bill.put(2, 12, "00"), "AD", ""},
		{"forma 99", ted.put(2, 12, "99"), "AD", ""},
		{"forma blank", bill.put(2, 12, "  "), "AD", ""},
		{"Itaú's O with the typed line", itauBill.put(3, 18, cnab.Barcode(barcode).TypedLine()), "include", "bill 1001 R1 " + barcode},
		{"Itaú's formas 19 and 91", itauBill.put(2, 12, "91"), "include", "bill"},
		{"N at Inter", write(t, "237", rig.DARF(1, day)).lines(1, 5, 1, "077"), "AD", ""},
		{"a DARF whose parts do not add up", write(t, "237", rig.DARF(1, day)).put(3, 189, "1"), "AR", "the sum of the tax's parts"},
		{"N with the usual document type", write(t, "033", rig.DARF(1, day)).put(3, 117, "02"), "include", "TaxpayerID:" + rig.Payer},
	})
}

func TestQuirks_PaymentFields(t *testing.T) {
	ted, itau := write(t, "237", rig.TED(1, day)), write(t, "341", rig.TED(1, day), rig.TED(2, day))
	boleto := write(t, "237", rig.Boleto(1, day))
	zero := func(f file) file { return f.put(3, 131, "0000") }
	check(t, []quirk{
		{"exclusion with no amount", zero(itau).put(3, 15, "999").put(7, 38, "1002"), "cancel include", ""},
		{"exclusion left out of the sum", itau.put(3, 15, "999").put(7, 38, "1002"), "cancel include", ""},
		{"exclusion in the sum", itau.put(3, 15, "999"), "cancel include", ""},
		{"exclusion of blanks", itau.put(3, 15, "999").put(3, 94, strings.Repeat(" ", 41)).put(7, 38, "1002"), "cancel include", ""},
		{"Itaú's payslip codes", itau.put(3, 15, "004").put(5, 15, "998"), "AJ AJ", ""},
		{"Itaú's checked inclusions", itau.put(3, 15, "001").put(5, 15, "003"), "include include", ""},
		{"movement 333", ted.put(3, 15, "333"), "AJ", ""},
		{"movement blank", ted.put(3, 15, "   "), "AJ", ""},
		{"blocked", ted.put(3, 15, "009"), "include-blocked", ""},
		{"amount zero", zero(ted).put(5, 38, "0000"), "AR", ""},
		{"amount blank", ted.put(3, 120, "               "), "rejected AR line 3", ""},
		{"amount with a comma", ted.put(3, 130, "10,01"), "rejected AR line 3", ""},
		{"paid differs from the barcode", boleto.put(3, 164, "2000").put(5, 38, "2000"), "include", "boleto 2000"},
		{"REA", ted.put(3, 102, "REA"), "include", ""},
		{"009", ted.put(3, 102, "009"), "include", ""},
		{"USD", ted.put(3, 102, "USD"), "AQ", ""},
		{"31 February", ted.put(3, 94, "31022026"), "AP", ""},
		{"date backwards", ted.put(3, 94, "20270105"), "AP", ""},
		{"date empty", ted.put(3, 94, "00000000"), "AP", ""},
		{"câmara blank", ted.put(3, 18, "   "), "include", "ted"},
		{"bank blank", ted.put(3, 21, "   "), "AL", ""},
		{"routed by ISPB", ted.put(3, 18, "888000").put(4, 233, "18236120"), "include", "ISPB:18236120"},
		{"branch blank", ted.put(3, 24, "     "), "AM", ""},
		{"account blank", ted.put(3, 30, "             "), "AN", ""},
		{"account with a hyphen", ted.put(3, 40, "-"), "AN", ""},
		{"barcode blank", boleto.put(3, 18, strings.Repeat(" ", 44)), "CC", ""},
		{"barcode digit wrong", boleto.put(3, 61, "2"), "CC", "a check digit is wrong"},
		{"a bill in segment J", boleto.put(3, 18, rig.Utility(1, day).Barcode), "CA", ""},
		{"seu número empty", ted.put(3, 74, "  "), "include", "ted 1001  "},
		{"the same payment twice", write(t, "237", rig.TED(1, day), rig.TED(1, day)), "include include", ""},
		{"CPF on the left", ted.put(4, 19, rig.CPF(1)+"   "), "include", "TaxID:" + rig.CPF(1)},
		{"document of zeros", ted.put(4, 18, "000000000000000"), "AT", ""},
		{"document digits wrong", ted.put(4, 25, "2"), "AT", "a CPF with valid check digits"},
		{"document with punctuation", ted.put(4, 19, "529.982.247-25"), "AT", ""},
		{"alphanumeric CNPJ", ted.put(4, 18, "212ABC34501DE35"), "include", "TaxID:12ABC34501DE35"},
		{"Caixa's own columns", write(t, "104", rig.TED(1, day)).put(3, 93, "2"), "include", "AccountType:savings"},
	})
}

func TestQuirks_Pix(t *testing.T) {
	key, itauKey := write(t, "237", rig.Pix(1, day)), write(t, "341", rig.Pix(1, day))
	blank := strings.Repeat(" ", 40)
	qr := write(t, "341", rig.Boleto(1, day), rig.PixQR(2, day), rig.Pix(3, day))
	check(t, []quirk{
		{"Itaú by key, with no account", itauKey, "include", "PixKey:p1@example.com Bank: "},
		{"key type as three digits", key.put(4, 15, "002"), "include", "PixKey:p1@example.com"},
		{"phone", key.put(4, 15, "01").put(4, 128, "+5511987654321"+blank), "include", "PixKey:+5511987654321"},
		{"document key left blank", key.put(4, 15, "03").put(4, 128, blank), "include", "PixKey:" + rig.CPF(1)},
		{"document key, padded", key.put(4, 15, "03").put(4, 128, "000"+rig.CPF(1)+blank), "include", "PixKey:" + rig.CPF(1)},
		{"random key in upper case", key.put(4, 15, "04").put(4, 128, "123E4567-E89B-12D3-A456-426655440000"), "include", "123e4567-e89b"},
		{"bank details", write(t, "237", rig.PixByAccount(1, day)), "include", "ISPB:18236120 Branch:0001 Account:200001-1 AccountType:checking"},
		{"two ISPBs", write(t, "237", rig.PixByAccount(1, day)).put(4, 240, "9"), "AL", ""},
		{"Itaú by account, type blank", write(t, "341", rig.PixByAccount(1, day)), "include", "Account:200001-1"},
		{"a key with no type", key.put(4, 15, "  "), "PL", ""},
		{"a key against its type", key.put(4, 15, "01"), "PM", ""},
		{"no key", key.put(4, 128, blank), "PN", ""},
		{"by key with no B", itauKey.without(4).recounted(), "PN", ""},
		{"a QR code", write(t, "341", rig.PixQR(1, day)), "include", "p1@example.com TX1"},
		{"a dynamic QR code", write(t, "237", rig.PixQR(1, day)).put(4, 132, "https://pix.example.com/qr/Ab1"), "include", " pix.example.com/qr/Ab1 "},
		{"each fault with its own code", qr.put(3, 61, "2").put(8, 132, "?? junk"+blank).put(8, 77, "000000000000000"), "CC PK include", ""},
		{"a QR code with no J-52", write(t, "237", rig.PixQR(1, day)).without(4).recounted(), "YB", ""},
	})
}

func TestStrangersAreNamed(t *testing.T) {
	ted := write(t, "237", rig.TED(1, day))
	for _, c := range []struct {
		content string
		kind    cnab.Kind
		name    string
	}{
		{ted.put(1, 143, "2").String(), cnab.PaymentRetorno, "this is a retorno"},
		{ted.put(2, 9, "R01").String(), cnab.Cobranca, "this is a cobrança file"},
		{ted.put(1, 143, "2").put(2, 9, "T01").String(), cnab.Cobranca, "this is a cobrança file"},
		{ted.put(1, 143, "2").put(2, 9, "E04").String(), cnab.Extrato, "this is an extrato"},
		{ted.put(2, 9, "D0550").String(), cnab.Unknown, "this is a direct debit file"},
		{ted.put(2, 9, "C2050").String(), cnab.Unknown, "this is a direct debit file"},
		{ted.put(2, 9, "I03").String(), cnab.Unknown, "this is a DDA file"},
		{fmt.Sprintf("%-394s000001\r\n", "01REMESSA01COBRANCA"), cnab.CNAB400, "CNAB 400"},
		{fmt.Sprintf("%-65s%-429s000001\r\n", "012345678", "201"), cnab.PagFor500, "Pag-For 500"},
		{"PK\x03\x04\x14\x00folha.rem", cnab.Unknown, "a zip archive"},
		{"PK\x03\x04\x14\x00[Content_Types].xml", cnab.Unknown, "a spreadsheet"},
		{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", cnab.Unknown, "a spreadsheet"},
		{"nome;valor\nAna;10,00\n", cnab.Unknown, "a spreadsheet saved as text"},
		{"52998224725;Ana;10,00\n", cnab.Unknown, "a spreadsheet saved as text"},
		{"%PDF-1.7\n", cnab.Unknown, "a PDF"},
	} {
		_, summary := read(t, c.content)
		rig.Equal(t, c.name, fmt.Sprint(summary.Kind, len(summary.Problems.List), summary.Truncated), fmt.Sprint(c.kind, 1, false))
		rig.Contains(t, summary.Problems.List[0].Message, c.name)
	}
}

func TestEveryPrefixOfAFileIsTruncatedOrTheSameFile(t *testing.T) {
	whole := write(t, "237", rig.TED(1, day), rig.Boleto(2, day)).String()
	_, want := read(t, whole)
	for size := range len(whole) {
		if _, got := read(t, whole[:size]); !got.Truncated && (!got.Accepted() || got.Digest != want.Digest) {
			t.Fatalf("the first %d bytes: %+v", size, got.Problems)
		}
	}
}

func TestProblemsAreBounded(t *testing.T) {
	many := write(t, "237", slices.Collect(rig.Many(1, 150, day, rig.Utility))...)
	_, summary := read(t, many.lines(3, 152, 1, "001").String())
	rig.Equal(t, "kept and counted", fmt.Sprint(len(summary.Problems.List), summary.Problems.More), "100 50")
}
