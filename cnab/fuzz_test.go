package cnab_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestATEDWithNoBankIsRefusedInEveryDialect(t *testing.T) {
	for _, bank := range banks {
		for _, none := range []string{"000", "   "} {
			f := write(t, bank, rig.TED(1, day)).put(3, 21, none)
			rig.Equal(t, "bank "+bank, verdict(read(t, f.String())), string(cnab.CodeBank))
		}
	}
}

// requireAnswerable reads a file. Whatever is accepted must add up, and have a retorno.
func requireAnswerable(t *testing.T, content string) {
	orders, summary := read(t, content)
	if !summary.Accepted() {
		return
	}
	var retorno bytes.Buffer
	var cents int64
	w := cnab.NewRetornoWriter(&retorno, summary.Header, cnab.Retorno{NSA: 1})
	for _, o := range orders {
		cents += o.AmountCents
		if o.Action == cnab.Include && len(o.Problems) == 0 && (o.AmountCents <= 0 || o.Date == "" || o.Method == "") {
			t.Fatalf("payable, but incomplete: %+v", o)
		}
		result := cnab.Result{Code: cnab.CodePaid, BankReference: "000000001", Date: day, AmountCents: o.AmountCents, Authentication: "id"}
		if len(o.Problems) > 0 {
			result = cnab.Result{Code: o.Problems[0].Code, BankReference: "000000001"}
		}
		rig.Must(t, w.Write(o, result))
	}
	rig.Must(t, w.Close())
	rig.Equal(t, "orders and cents", fmt.Sprint(len(orders), cents), fmt.Sprint(summary.Orders, summary.AmountCents))
	rig.Equal(t, "bytes past whole records", retorno.Len()%242, 0)
}

// everyKind has a file for each kind of payment in each dialect.
func everyKind(t testing.TB) (files []file) {
	for _, bank := range banks {
		for i, kind := range rig.Kinds {
			if bank != "077" || i < len(rig.Kinds)-1 { // Inter has no segment for the last kind.
				files = append(files, write(t, bank, kind(1, day)))
			}
		}
	}
	return files
}

// FuzzReader changes bytes anywhere, which mostly tries the framing of records.
func FuzzReader(f *testing.F) {
	for i, bank := range banks {
		f.Add(write(f, bank, rig.Kinds[i%len(rig.Kinds)](1, day), rig.Kinds[(i+8)%len(rig.Kinds)](2, day)).String())
	}
	f.Add(write(f, "341", rig.DARF(1, day)).put(3, 170, "Ã\xc3\x89").each(trimmed).String())
	f.Add(strings.Join(write(f, "237", rig.Pix(1, day)).put(3, 50, "E\u0301"), ""))
	f.Fuzz(requireAnswerable)
}

// FuzzFields overwrites runs of columns and keeps the records whole, so it reaches each dialect's decoding.
func FuzzFields(f *testing.F) {
	files := everyKind(f)
	for seed := range uint64(20) {
		f.Add(seed, "Z")
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		random := rand.New(rand.NewPCG(seed, 0))
		fills := []string{"0", " ", "9", "1", "01", "X", "-", "é", "\xe9", "\x00", text}
		for _, spoiled := range files {
			for range 1 + random.IntN(4) {
				fill := strings.Repeat(fills[random.IntN(len(fills))], 1+random.IntN(1<<random.IntN(6)))
				spoiled = spoiled.put(1+random.IntN(len(spoiled)-2), 1+random.IntN(cnab.RecordLength), fill)
			}
			requireAnswerable(t, spoiled.String())
		}
	})
}

func FuzzBarcode(f *testing.F) {
	for _, seed := range []cnab.Barcode{"34191999900000150001090000012345671234567000", "83600000001500000480000000000000000000000001"} {
		f.Add(string(seed.WithCheckDigit()))
		f.Add(seed.WithCheckDigit().TypedLine())
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _, _ = cnab.ParsePixKey(text)
		_, _ = cnab.ParseTaxID(text)
		barcode, err := cnab.ParseBarcode(text)
		if err != nil {
			return
		}
		again, err := cnab.ParseBarcode(barcode.TypedLine())
		rig.Must(t, err)
		rig.Equal(t, "read from its typed line", again, barcode)
		rig.Equal(t, "a negative amount", barcode.AmountCents() < 0, false)
		barcode.DueDate(time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC))
	})
}
