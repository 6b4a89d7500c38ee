package cnab_test

import (
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// segments lists the letters of a file's detail records.
func segments(f file) string {
	var letters []byte
	for _, line := range f {
		if line[7] == '3' {
			letters = append(letters, line[13])
		}
	}
	return string(letters)
}

func TestRetorno_HasTheBanksOwnRecords(t *testing.T) {
	scheduled, refused := cnab.Result{Code: cnab.CodeScheduled}, cnab.Result{Code: cnab.CodeDate}
	darf := write(t, "341", rig.DARF(1, day))
	for _, c := range []struct {
		name    string
		remessa file
		result  cnab.Result
		want    string
	}{
		{"Itaú's boletos", write(t, "341", rig.Boleto(1, day), rig.Boleto(2, day)), scheduled, "JJ"},
		{"Itaú's QR code", write(t, "341", rig.PixQR(1, day)), paid, "J"},
		{"Itaú's TED", write(t, "341", rig.TED(1, day)), paid, "A"},
		{"Itaú's PIX", write(t, "341", rig.Pix(1, day)), refused, "A"},
		{"Itaú's invoice statement", write(t, "341", rig.Pix(1, day)).with(4, "C").recounted(), paid, "ABC"},
		{"Itaú's tax", darf.with(3, "W").recounted(), paid, "N"},
		{"Bradesco's scheduled boleto", write(t, "237", rig.Boleto(1, day)), scheduled, "JJ"},
		{"Bradesco's refused boleto", write(t, "237", rig.Boleto(1, day)), refused, "JJ"},
		{"Bradesco's paid boleto", write(t, "237", rig.Boleto(1, day)), paid, "J"},
		{"Bradesco's deletion", write(t, "237", rig.Boleto(1, day)).put(3, 15, "999"), cnab.Result{Code: cnab.CodeDeleted}, "J"},
		{"Bradesco's QR code", write(t, "237", rig.PixQR(1, day)), paid, "JJ"},
		{"Sicoob's boleto", write(t, "756", rig.Boleto(1, day)), paid, "JJ"},
	} {
		r := answer(t, c.remessa.String(), c.result)
		rig.Equal(t, c.name, segments(r), c.want)
		rig.Equal(t, c.name+": the lot's count", r.at(len(r)-1, 18, 23), "00000"+string(rune('2'+len(c.want))))
	}
}

func TestRetorno_HasTheBanksOwnLotTrailer(t *testing.T) {
	for _, c := range []struct {
		banks   string
		kind    rig.Kind
		zerosTo int
	}{
		{"237 756 001 104 748 077", rig.TED, 65},
		{"237 756", rig.Boleto, 65}, {"237 756", rig.Utility, 65}, {"237 756", rig.DARF, 65},
		{"033 341", rig.TED, 59}, {"341", rig.Utility, 56},
	} {
		for bank := range strings.FieldsSeq(c.banks) {
			r := answer(t, write(t, bank, c.kind(1, day)).String(), paid)
			rig.Equal(t, bank, trimmed(r.at(len(r)-1, 42, 240)), strings.Repeat("0", c.zerosTo-41))
		}
	}
	mixed := answer(t, write(t, "341", rig.Utility(1, day), rig.TED(2, day)).String(), paid)
	rig.Equal(t, "each lot's own trailer", mixed.at(4, 56, 60)+mixed.at(7, 56, 60), "0    0000 ")
	remessa := write(t, "237", rig.TED(1, day))
	rig.Equal(t, "a remessa written afterwards", remessa.at(5, 59, 65), "0      ")
}

func TestRetorno_HasTheBanksOwnHeader(t *testing.T) {
	header := func(bank string) file { return answer(t, write(t, bank, rig.TED(1, day)).String(), paid) }
	rig.Equal(t, "Itaú's NSA", header("341").at(1, 158, 163), "000042")
	noVersion := write(t, "341", rig.TED(1, day)).put(1, 15, "   ")
	rig.Equal(t, "Itaú's layout version", answer(t, noVersion.String(), paid).at(1, 15, 17), "080")
	rig.Equal(t, "BB's stage", header("001").at(1, 181, 191), "PROCESSAM  ")
}

func TestRetorno_FillsBlankNumbersWithZeros(t *testing.T) {
	remessa := write(t, "237", rig.TED(1, day)).put(1, 167, "     ").put(3, 230, " ").put(4, 63, "   12").put(4, 136, strings.Repeat(" ", 75))
	r := answer(t, remessa.String(), paid)
	rig.Equal(t, "density and notice", r.at(1, 167, 171)+r.at(3, 230, 230), "000000")
	rig.Equal(t, "B's amounts", r.at(4, 136, 210), strings.Repeat("0", 75))
	rig.Equal(t, "a number that was given", r.at(4, 63, 67), "   12")

	byKey := write(t, "341", rig.Pix(1, day)).put(3, 24, strings.Repeat(" ", 20))
	rig.Equal(t, "Itaú's unused account", answer(t, byKey.String(), paid).at(3, 24, 41), "00000 000000000000")
	rig.Equal(t, "Santander's currency", answer(t, write(t, "033", rig.Boleto(1, day)).String(), paid).at(3, 223, 224), "00")
}

func TestRetorno_EchoesNoZerosThatReadAsPaid(t *testing.T) {
	remessa := write(t, "001", rig.Utility(1, day)).with(3, "W").recounted().lines(2, 4, 231, "0000000000")
	r := answer(t, remessa.String(), cnab.Result{Code: cnab.CodeDate})
	rig.Equal(t, "lot header, O and W", r.at(2, 231, 234)+r.at(3, 231, 234)+r.at(4, 231, 234), "    AP  AP  ")
}
