package cnab_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

func answer(t *testing.T, remessa string, results ...cnab.Result) file {
	t.Helper()
	orders, summary := read(t, remessa)
	var b bytes.Buffer
	w := cnab.NewRetornoWriter(&b, summary.Header, cnab.Retorno{Created: time.Date(2027, 1, 6, 10, 30, 0, 0, time.UTC), NSA: 42})
	for i, o := range orders {
		rig.Must(t, w.Write(o, results[i%len(results)]))
	}
	rig.Must(t, w.Close())
	return strings.Split(strings.TrimSuffix(b.String(), "\r\n"), "\r\n")
}

func (f file) at(line, from, to int) string { return f[line-1][from-1 : to] }

var paid = cnab.Result{Code: cnab.CodePaid, BankReference: "000000077", Date: "2027-01-06", AmountCents: 1001}

func TestRetorno_EchoesAndAnswers(t *testing.T) {
	remessa := write(t, "237", rig.PixByAccount(1, day)).put(3, 74, " N\xba 7").put(3, 155, "01012020").put(2, 231, "JUNK")
	r := answer(t, remessa.String(), paid)
	rig.Equal(t, "header", r.at(1, 143, 163), "206012027103000000042")
	rig.Equal(t, "lot's codes", r.at(2, 231, 240), "          ")
	rig.Equal(t, "the order, seu número included", r.at(3, 1, 134), remessa.at(3, 1, 134))
	rig.Equal(t, "nosso número, real date and amount", r.at(3, 135, 177), "000000077           06012027000000000001001")
	rig.Equal(t, "codes", r.at(3, 231, 240), "00        ")
	rig.Equal(t, "B keeps its ISPB", r[3], remessa[3])

	r = answer(t, remessa.String(), cnab.Result{Code: cnab.CodeScheduled, Date: day, AmountCents: 1001, Authentication: "id"})
	rig.Equal(t, "an unpaid order's real date and amount", r.at(3, 155, 177), strings.Repeat("0", 23))
	rig.Equal(t, "records, with no receipt", len(r), 6)
}

func TestRetorno_SpeaksEachBanksDialect(t *testing.T) {
	receipt := paid
	receipt.Authentication = "E123"
	itau := answer(t, write(t, "341", rig.Boleto(1, day), rig.DARF(2, day)).String(), receipt)
	rig.Equal(t, "Itaú's nosso número and real date", itau.at(3, 216, 232)+itau.at(3, 145, 152), "000000077      0006012027")
	rig.Equal(t, "Itaú's Z repeats the sequence", trimmed(itau.at(4, 9, 20))+trimmed(itau.at(4, 79, 98)), "00001ZE123R1")
	rig.Equal(t, "Itaú's tax trailer", itau.at(9, 24, 79), fmt.Sprintf("%014d%014d%014d%014d", 972, 0, 30, 1002))
	caixa := answer(t, write(t, "104", rig.TED(1, day)).put(3, 147, "01N1").String(), receipt)
	rig.Equal(t, "Caixa's instalments stay", caixa.at(3, 135, 150), "000000077   01N1")
	rig.Equal(t, "FEBRABAN's Z takes the next", trimmed(caixa.at(5, 9, 240))[:10], "00003ZE123")
}

func TestRetorno_MirrorsTheLots(t *testing.T) {
	three := write(t, "237", rig.TED(1, day), rig.Pix(2, day), rig.TED(3, day)).put(6, 12, "41").put(7, 21, "2600000100000020000").put(8, 15, "  ")
	r := answer(t, three.String(), paid)
	rig.Equal(t, "lots", r.at(2, 4, 13)+r.at(6, 4, 13)+r.at(10, 4, 13), "00011C2041"+"00021C2041"+"00031C2041")
	rig.Equal(t, "orders", len(rig.ParseRetorno(t, r.String())), 3)
}

func TestRetorno_NeverOverflowsACount(t *testing.T) {
	long := write(t, "237", rig.TED(1, day))
	for range 997 {
		long = long.with(4, "C")
	}
	orders, summary := read(t, long.recounted().String())
	tail := &lastLine{}
	w := cnab.NewRetornoWriter(tail, summary.Header, cnab.Retorno{})
	var err error
	written := -1
	for ; err == nil; written++ {
		err = w.Write(orders[0], paid)
	}
	rig.Equal(t, "full", errors.Is(err, cnab.ErrFileFull), true)
	rig.Must(t, w.Close())
	// A lot has room for 100 such orders of 999 records, and the file for 1,000.
	rig.Equal(t, "orders, lots and records", fmt.Sprint(written, " ", tail.text[17:29]), "1000 000010999022")
}

type lastLine struct{ text string }

var _ io.Writer = (*lastLine)(nil)

func (l *lastLine) Write(p []byte) (int, error) {
	l.text += string(p[max(0, len(p)-242):])
	l.text = l.text[max(0, len(l.text)-242):]
	return len(p), nil
}

// differences lists, for each kind of record, the columns in which two files differ.
func differences(t *testing.T, ours, theirs file) string {
	t.Helper()
	rig.Equal(t, "records", len(ours), len(theirs))
	columns := map[string][]int{}
	for i := range ours {
		kind := ours.at(i+1, 8, 8)
		if kind == "3" {
			kind = ours.at(i+1, 14, 14)
		}
		for c := range cnab.RecordLength {
			if ours[i][c] != theirs[i][c] && !slices.Contains(columns[kind], c+1) {
				columns[kind] = append(columns[kind], c+1)
			}
		}
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(columns)) {
		list := slices.Sorted(slices.Values(columns[kind]))
		for i := 0; i < len(list); i++ {
			from := list[i]
			for i+1 < len(list) && list[i+1] <= list[i]+3 {
				i++
			}
			parts = append(parts, fmt.Sprintf("%s:%d-%d", kind, from, list[i]))
		}
	}
	return strings.Join(parts, " ")
}

// Each difference that is left has a reason:
//   - Header 144-163: ours always has its own date and NSA, so that an ERP can tell retornos apart.
//     The bank's acknowledgement keeps the remessa's.
//   - A 135-143, J 203-211, N 38-46: each side's own nosso número.
//   - B 231-232: the bank repeats the code on most B records, but left it blank after a DARF.
//   - N 230: the bank put a 9 in a DARF's filler, and we echo the remessa.
//   - Lot trailer 60-65: the number of the bank's debit notice. We issue none.
//   - Z 15-37, 79-103: the bank's authentication and protocol. We have only the rail's id.
func TestRetorno_AgainstSantandersOwn(t *testing.T) {
	load := func(name string) file {
		return strings.Split(strings.TrimSuffix(string(rig.Read(t, rig.Corpus(t), name)), "\r\n"), "\r\n")
	}
	accepted := answer(t, load("santander-taxes.rem").String(), cnab.Result{Code: cnab.CodeScheduled, BankReference: "000000077"})
	rig.Equal(t, "against the acknowledgement", differences(t, accepted, load("santander-accepted.ret")),
		"0:144-151 0:155-157 0:162-163 B:231-232 J:203-203 J:209-211 N:38-38 N:44-46 N:230-230")

	// The bank's settlement report is of other payments, so they are turned back into a remessa.
	theirs := load("santander-paid.ret")
	remessa := theirs.put(1, 143, "1").each(func(s string) string { return s[:230] + "          " })
	orders, _ := read(t, remessa.String())
	var results []cnab.Result
	for _, o := range orders {
		results = append(results, cnab.Result{Code: cnab.CodePaid, BankReference: "000000077", Date: o.Date, AmountCents: o.AmountCents, Authentication: "id"})
	}
	rig.Equal(t, "against the settlement report", differences(t, answer(t, remessa.String(), results...), theirs),
		"0:145-157 0:161-163 5:60-65 A:135-135 A:140-143 J:203-203 J:208-211 Z:15-37 Z:79-103")
}
