package cnab_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// The lines of a retorno's first records.
const fileHeaderLine, lotHeaderLine, paymentLine, segmentBLine = 1, 2, 3, 4

// echo is a remessa as a bank sends it back, before it adds any code.
func echo(t testing.TB, bank string, orders ...cnab.Order) file {
	t.Helper()
	return write(t, bank, orders...).put(fileHeaderLine, 143, "2")
}

func (f file) coded(line int, codes string) file {
	return f.put(line, 231, fmt.Sprintf("%-10s", codes))
}

func readRetorno(t testing.TB, content string) ([]*cnab.Answer, *cnab.RetornoSummary) {
	t.Helper()
	reader := cnab.NewRetornoReader(strings.NewReader(content))
	var answers []*cnab.Answer
	for a, err := range reader.Answers() {
		rig.Must(t, err)
		answers = append(answers, a.Clone())
	}
	return answers, reader.Summary()
}

func onlyAnswer(t *testing.T, f file) (*cnab.Answer, *cnab.RetornoSummary) {
	t.Helper()
	answers, summary := readRetorno(t, f.String())
	if len(answers) != 1 || !summary.Accepted() {
		t.Fatalf("got %d answers, with the problems %v", len(answers), summary.Problems.List)
	}
	return answers[0], summary
}

func codesOf(list []cnab.Occurrence) (codes string) {
	for _, o := range list {
		codes += string(o.Code)
	}
	return codes
}

func TestRetornoReader_TakesEachCodeAsItsBankMeansIt(t *testing.T) {
	type outcomes = map[cnab.Outcome]string
	for bank, want := range map[string]outcomes{
		"341": {
			"paid": "00 FC FD CP", "pending": "BD BE AE IR LA EM PD RS BDAE", "cancelled": "CE LC NA",
			"refused": "SS HM HA TA RJNR RJAN", "returned": "DV EX", "unclear": "NI RJNI 03 BF 00RJ",
		},
		"237": {
			"paid": "00 03 00ZA 0000000000", "pending": "BD BE 5A ZA ZB ZC ZD BD00000000 00000000BD", "cancelled": "02 BF 5F",
			"refused": "01 HF HI TA H1 PD CE CP AJ AN00000000", "returned": "H4 00H4", "unclear": "AA HA BB ZK 5T 5THF 005T Q9 00Q9 00AN 0",
		},
		"033": {
			"paid": "00 03", "pending": "BD BE B1 B3 B4 B8 ZV", "cancelled": "02 BF",
			"refused": "01 HF HI HA TA HU ZB", "returned": "ZA ZAZ4 ZAZ7", "unclear": "AJ BB ZK H4",
		},
		"001": {"paid": "00 03", "pending": "BD BE", "cancelled": "02 BF", "refused": "01 HF TA AN", "returned": "H4", "unclear": "BB ZK"},
		"104": {
			"paid": "00 03", "pending": "BD BE BZ ZA", "cancelled": "02 BF",
			"refused": "01 HF HA TA TB TC AL EA WD YY", "returned": "DM", "unclear": "PH WO HI CZ DH WP ZK HO",
		},
		"756": {"paid": "00", "pending": "BD PD 68 HF", "cancelled": "BF 02", "refused": "01 AJ PJ", "unclear": "BS 03"},
		"748": {"paid": "00 03", "pending": "BD BE", "cancelled": "02 BF", "refused": "01 HF HI HA TA", "returned": "H4", "unclear": "BB ZK BI BJ"},
		"077": {"paid": "00", "pending": "BD", "cancelled": "02", "refused": "HF HA PC", "unclear": "03 H4"},
	} {
		f := echo(t, bank, rig.TED(1, day))
		for outcome, list := range want {
			for codes := range strings.FieldsSeq(list) {
				a, _ := onlyAnswer(t, f.coded(paymentLine, codes))
				rig.Equal(t, codes+" at "+bank, a.Outcome, outcome)
			}
		}
	}
}

func TestRetornoReader_WeighsHeadersAndMovements(t *testing.T) {
	for _, c := range []struct {
		name, bank, file, lot, payment, movement string
		want                                     cnab.Class
	}{
		{name: "no code", bank: "237", want: cnab.ClassUnknown},
		{name: "00 on the lot alone", bank: "104", lot: "00", want: cnab.ClassUnknown},
		{name: "00 on the lot of an accepted payment", bank: "104", lot: "00", payment: "BD", want: cnab.ClassPending},
		{name: "00 on the lot of a refused payment", bank: "104", lot: "00", payment: "AL", want: cnab.ClassFault},
		{name: "a refused file", bank: "104", file: "AHAHAHAHAH", want: cnab.ClassFileRefused},
		{name: "a refused lot", bank: "341", lot: "TA", want: cnab.ClassFileRefused},
		{name: "a lot without funds", bank: "237", lot: "HF", payment: "HF", want: cnab.ClassNoFunds},
		{name: "paid before the funds ran out", bank: "237", lot: "HF", payment: "00", want: cnab.ClassPaid},
		{name: "zeros echoed in a refused file", bank: "033", file: "HI", payment: "0000000000", want: cnab.ClassUnknown},
		{name: "zeros echoed in a lot without funds", bank: "237", lot: "HF", payment: "0000000000", want: cnab.ClassUnknown},
		{name: "a file sent twice", bank: "237", lot: "HA", payment: "AP", want: cnab.ClassMaybeCopy},
		{name: "a test's lot", bank: "237", lot: "5T", payment: "00", want: cnab.ClassTest},
		{name: "a reason beside a refusal", bank: "341", payment: "RJAN", want: cnab.ClassFault},
		{name: "a refusal with no reason", bank: "341", payment: "RJNR", want: cnab.ClassRefused},
		{name: "a return by movement", bank: "756", payment: "00", movement: "333", want: cnab.ClassReturned},
		{name: "a reversal with no instruction", bank: "237", payment: "00", movement: "300", want: cnab.ClassReturned},
		{name: "a cancellation done", bank: "237", payment: "BF", movement: "999", want: cnab.ClassCancelled},
		{name: "a cancellation refused", bank: "237", payment: "AP", movement: "999", want: cnab.ClassUnknown},
		{name: "00 on a cancellation", bank: "237", payment: "00", movement: "999", want: cnab.ClassUnknown},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := echo(t, c.bank, rig.TED(1, day)).put(paymentLine, 15, c.movement)
			a, _ := onlyAnswer(t, f.coded(fileHeaderLine, c.file).coded(lotHeaderLine, c.lot).coded(paymentLine, c.payment))
			rig.Equal(t, "class", a.Class, c.want)
		})
	}
}

func TestRetornoReader_ListsTheCodesOfHeadersAndTrailers(t *testing.T) {
	f := echo(t, "104", rig.TED(1, day)).put(fileHeaderLine, 33, "12345601P")
	a, summary := onlyAnswer(t, f.coded(fileHeaderLine, "AHAHAHAHAH").coded(lotHeaderLine, "HA").coded(len(f)-1, "HATA"))
	rig.Equal(t, "the file's", codesOf(summary.Occurrences), "AH")
	rig.Equal(t, "the lot's", codesOf(summary.Lots[0].Occurrences), "HATA")
	rig.Equal(t, "the lot header's", codesOf(a.LotOccurrences), "HA")
	rig.Equal(t, "the payment's", codesOf(a.Occurrences), "")
	rig.Contains(t, summary.Agreement, "12345601P")
}

func TestRetornoReader_TakesNothingElseAsProofOfPayment(t *testing.T) {
	filled := func(bank, codes string) file {
		return echo(t, bank, rig.TED(1, day)).coded(paymentLine, codes).put(paymentLine, 155, "06012027000000000012345")
	}
	for name, f := range map[string]file{
		"zeros on the B":       filled("237", "HF").coded(segmentBLine, "0000000000"),
		"real date and amount": filled("341", "BD"),
		"a preview":            filled("001", "00").put(fileHeaderLine, 181, "PREVIA"),
		"a test agreement":     filled("001", "00").put(fileHeaderLine, 51, "TS"),
	} {
		if a, _ := onlyAnswer(t, f); a.Outcome == cnab.OutcomePaid || a.ActualDate != "" || a.ActualAmountCents != 0 {
			t.Errorf("%s: %s, %d cents on %q", name, a.Outcome, a.ActualAmountCents, a.ActualDate)
		}
	}
}

func TestRetornoReader_GivesTheReceipt(t *testing.T) {
	f := echo(t, "033", rig.TED(1, day)).coded(paymentLine, "00").
		put(paymentLine, 135, "900000042           06012027000000000012345").with(segmentBLine, "Z4F0A11C9").recounted()
	for name, f := range map[string]file{"whole": f, "trimmed": f.each(trimmed), "with a wrong CNPJ": f.put(fileHeaderLine, 19, "99")} {
		a, summary := onlyAnswer(t, f)
		rig.Equal(t, name, fmt.Sprintln(summary.Kind, a.Reference, a.BankReference, a.ActualDate, a.ActualAmountCents, a.Authentication),
			fmt.Sprintln("payment-retorno", rig.TED(1, day).Reference, "900000042 2027-01-06 12345 4F0A11C9"))
	}
}

func TestRetornoReader_ReadsWhatTheRetornoWriterWrites(t *testing.T) {
	for bank := range strings.FieldsSeq("001 033 077 104 237 341 748 756") {
		orders, remessa := read(t, write(t, bank, rig.TED(1, day), rig.Pix(2, day), rig.Boleto(3, day), rig.Utility(4, day)).String())
		for code, want := range map[cnab.Code]cnab.Outcome{"00": "paid", "BD": "pending", "02": "cancelled", "AN": "refused"} {
			var b bytes.Buffer
			w := cnab.NewRetornoWriter(&b, remessa.Header, cnab.Retorno{Created: remessa.Header.Created, NSA: 31})
			for _, o := range orders {
				rig.Must(t, w.Write(o, cnab.Result{Code: code, BankReference: "77", Date: day, AmountCents: o.AmountCents}))
			}
			rig.Must(t, w.Close())
			answers, summary := readRetorno(t, b.String())
			rig.Equal(t, bank, fmt.Sprint(len(answers), summary.Header.NSA, summary.Problems.List), "4 31 []")
			for i, a := range answers {
				o := orders[i]
				rig.Equal(t, bank, fmt.Sprintln(a.Outcome, a.Method, a.Reference, a.BankReference, a.AmountCents, len(a.Problems)),
					fmt.Sprintln(want, o.Method, o.Reference, "77", o.AmountCents, 0))
				if want == cnab.OutcomePaid {
					rig.Equal(t, bank, fmt.Sprintln(a.ActualDate, a.ActualAmountCents), fmt.Sprintln(day, o.AmountCents))
				}
			}
		}
	}
}

func TestRetornoReader_SaysWhatIsWrongWithAFile(t *testing.T) {
	f := echo(t, "237", rig.TED(1, day)).coded(paymentLine, "00")
	for want, f := range map[string]file{
		"(lot sum)":                             f.put(len(f)-1, 24, "9"),
		"(lot record count)":                    f.without(segmentBLine),
		"(file record count)":                   f.put(len(f), 24, "000009"),
		"no file trailer":                       f.without(len(f)),
		"expected 2, for a retorno":             f.put(fileHeaderLine, 143, "1"),
		"file, not a CNAB 240 payment retorno":  f.put(lotHeaderLine, 9, "T01"),
		"a PDF, not a CNAB 240 payment retorno": {"%PDF-1.4"},
	} {
		_, summary := readRetorno(t, f.String())
		rig.Contains(t, fmt.Sprint(summary.Problems.List), want)
	}
}

func TestRetornoReader_PassesOnAFailureToRead(t *testing.T) {
	var last error
	for _, err := range cnab.NewRetornoReader(iotest.ErrReader(io.ErrClosedPipe)).Answers() {
		last = err
	}
	rig.Equal(t, "it is the reader's error", errors.Is(last, io.ErrClosedPipe), true)
}

func FuzzRetornoReader(f *testing.F) {
	for bank := range strings.FieldsSeq("001 033 104 237 341 756") {
		f.Add(echo(f, bank, rig.TED(1, day), rig.Boleto(2, day), rig.DARF(3, day)).coded(paymentLine, "00").String())
	}
	f.Fuzz(func(t *testing.T, content string) {
		answers, summary := readRetorno(t, content)
		var cents int64
		for _, a := range answers {
			cents += a.AmountCents
			paidCode := false
			for _, o := range a.Occurrences {
				paidCode = paidCode || o.Class == cnab.ClassPaid
			}
			if a.Outcome == cnab.OutcomePaid && !paidCode {
				t.Errorf("line %d is paid with the codes %q", a.Line, codesOf(a.Occurrences))
			}
		}
		if !summary.Accepted() {
			return
		}
		rig.Equal(t, "payments", len(answers), summary.Orders)
		rig.Equal(t, "cents", cents, summary.AmountCents)
		orders, asRemessa := read(t, content)
		rig.Equal(t, "it can be paid", len(orders) > 0 || asRemessa.Accepted(), false)
	})
}
