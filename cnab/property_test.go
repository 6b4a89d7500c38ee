package cnab_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "240") // -rapid.seed on the command line still wins.
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var (
	banks      = []string{"001", "033", "077", "104", "237", "341", "748", "756", "422"}
	whatIsPaid = cmp.Options{cmpopts.IgnoreUnexported(cnab.Order{}), cmpopts.IgnoreFields(cnab.Order{}, "Sequence", "Line", "Lot")}
)

func drawOrder(t *rapid.T, bank string) cnab.Order {
	kinds := rig.Kinds
	if bank == "077" {
		kinds = kinds[:len(kinds)-1]
	}
	n := rapid.IntRange(1, 99_999).Draw(t, "n")
	date := cnab.Date(fmt.Sprintf("%d-%02d-%02d", rapid.IntRange(2000, 2099).Draw(t, "year"), rapid.IntRange(1, 12).Draw(t, "month"), rapid.IntRange(1, 28).Draw(t, "day")))
	o := rapid.SampledFrom(kinds).Draw(t, "kind")(n, date)
	o.Payee.Name = rapid.StringMatching(`[A-Za-zÀÉçõ]([ A-Za-z&.ÁÊãü]{0,28}[a-z])?`).Draw(t, "name")
	o.AmountCents = rapid.Int64Range(100, 999_999_999_999).Draw(t, "amount")
	if o.Payee.TaxID != "" {
		o.Payee.TaxID = rapid.SampledFrom([]string{o.Payee.TaxID, rig.Payer, "12ABC34501DE35", "00000000000191"}).Draw(t, "document")
	}
	switch {
	case o.Method == cnab.MethodTransfer:
		o.Payee.Bank = bank
		o.Payee.AccountType = rapid.SampledFrom([]cnab.AccountType{"", cnab.Savings}).Draw(t, "account type")
	case o.Payee.PixKey != "":
		o.Payee.PixKey = rapid.SampledFrom([]string{o.Payee.PixKey, o.Payee.TaxID, "+5511987654321", "123e4567-e89b-12d3-a456-426655440000"}).Draw(t, "key")
	case o.Payee.ISPB != "":
		o.Payee.AccountType = rapid.SampledFrom([]cnab.AccountType{"", cnab.Checking, cnab.Savings, cnab.PaymentAccount}).Draw(t, "account type")
	case o.Method == cnab.MethodTED:
		o.Payee.AccountType = rapid.SampledFrom([]cnab.AccountType{"", cnab.Savings}).Draw(t, "account type")
	case o.Tax != nil:
		drawTax(t, &o, bank)
	}
	return o
}

func drawTax(t *rapid.T, o *cnab.Order, bank string) {
	taxes := []cnab.Tax{
		{Kind: cnab.DARF, RevenueCode: "0561", Period: "2026-11-30", ReferenceNumber: "77", FineCents: 3, InterestCents: 4},
		{Kind: cnab.DARFSimples, RevenueCode: "6106", Period: "2026-11-30", GrossRevenueCents: 500, PercentageHundredths: 450, FineCents: 7},
		{Kind: cnab.GPS, RevenueCode: "2100", Period: "2026-13", OtherEntitiesCents: 5, MonetaryUpdateCents: 2},
		{Kind: cnab.GAREICMS, RevenueCode: "0462", Period: "2026-11", StateRegistration: "110042490114", InterestCents: 6, FineCents: 1},
		{Kind: cnab.IPVA, Period: "2027", Renavam: "01234567890", State: "SP", Municipality: "71072", Plate: "ABC1D23", PaymentOption: "1"},
	}
	if bank != "341" {
		taxes = append(taxes, cnab.Tax{Kind: cnab.DARJ, RevenueCode: "0213", Period: "2026-11", StateRegistration: "12345678", FineCents: 7})
	}
	tax := rapid.SampledFrom(taxes).Draw(t, "tax")
	tax.TaxpayerID = rig.Payer
	if tax.Kind != cnab.IPVA {
		tax.PrincipalCents = o.AmountCents - 7
	}
	o.Tax = &tax
	if !slices.Contains([]cnab.TaxKind{cnab.DARF, cnab.GAREICMS, cnab.DARJ}, tax.Kind) {
		o.DueDate = ""
	}
}

func drawFile(t *testing.T, r *rapid.T) (string, []cnab.Order, file) {
	t.Helper()
	bank := rapid.SampledFrom(banks).Draw(r, "bank")
	orders := rapid.SliceOfN(rapid.Custom(func(r *rapid.T) cnab.Order { return drawOrder(r, bank) }), 1, 12).Draw(r, "orders")
	return bank, orders, write(t, bank, orders...)
}

func TestWriteThenReadGivesTheSamePayments(t *testing.T) {
	seen := map[string]bool{}
	rapid.Check(t, func(r *rapid.T) {
		bank, orders, f := drawFile(t, r)
		seen[bank] = true
		got, summary := read(t, f.String())
		if !summary.Accepted() || len(summary.Notes.List) > 0 || len(got) != len(orders) {
			r.Fatalf("%+v", summary)
		}
		for i := range orders {
			if diff := cmp.Diff(&orders[i], got[i], whatIsPaid); diff != "" {
				r.Fatalf("bank %s, order %d:\n%s", bank, i+1, diff)
			}
		}
	})
	rig.Equal(t, "dialects tried", len(seen), len(banks))
}

// Each digit of each record is changed in turn, with no knowledge of where the
// fields are. The file must then be rejected, or still ask for the same amounts.
func TestOneChangedDigitOfAnAmountOrCountNeverGoesUnnoticed(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		_, orders, f := drawFile(t, r)
		line, by := rapid.IntRange(2, len(f)).Draw(r, "line"), rapid.ByteRange(1, 9).Draw(r, "by")
		record, rejections := f[line-1], 0
		for i := 17; i < len(record); i++ {
			if record[i] < '0' || record[i] > '9' || i > 170 {
				continue
			}
			got, summary := read(t, f.put(line, i+1, string('0'+(record[i]-'0'+by)%10)).String())
			isCount := record[7] == '5' && i < 23 || record[7] == '9' && i < 29
			switch {
			case !summary.Accepted():
				rejections++
			case isCount || !slices.EqualFunc(got, orders, func(a *cnab.Order, b cnab.Order) bool { return a.AmountCents == b.AmountCents }):
				r.Fatalf("line %d, column %d went unnoticed", line, i+1)
			}
		}
		if hasAmount := record[7] == '5' || record[7] == '3' && strings.ContainsAny(record[13:14], "ANO"); hasAmount && rejections < 14 {
			r.Fatalf("line %d: only %d changes were noticed, fewer than an amount has digits", line, rejections)
		}
	})
}
