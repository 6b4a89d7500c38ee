package rig

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
)

// Payer is the CNPJ that pays in every file made here.
const Payer = "11222333000181"

// Closed is the account that every test bank takes for closed.
const Closed = "99999-9"

// CPF returns the nth of a run of valid CPFs.
func CPF(n int) string {
	digits := fmt.Appendf(nil, "%09d", 100_000_000+n)
	for range 2 {
		sum := 0
		for i, d := range digits {
			sum += int(d-'0') * (len(digits) + 1 - i)
		}
		digits = append(digits, "01234567890"[sum*10%11])
	}
	return string(digits)
}

func order(method cnab.Method, n int, date cnab.Date) cnab.Order {
	return cnab.Order{
		Action: cnab.Include, Method: method, AmountCents: int64(1_000 + n%900_000), Date: date,
		Reference: fmt.Sprintf("R%d", n), Payee: cnab.Payee{Name: fmt.Sprintf("PESSOA EXEMPLO %d", n), TaxID: CPF(n)},
	}
}

// Pix returns a PIX by key. Like the others here, it differs for each n.
func Pix(n int, date cnab.Date) cnab.Order {
	o := order(cnab.MethodPix, n, date)
	o.Payee.PixKey = fmt.Sprintf("p%d@example.com", n)
	return o
}

// TED returns a TED.
func TED(n int, date cnab.Date) cnab.Order {
	o := order(cnab.MethodTED, n, date)
	o.Payee.Bank, o.Payee.Branch, o.Payee.Account = "260", "0001", fmt.Sprintf("%d-%d", 200_000+n, n%10)
	return o
}

// ToClosedAccount returns a PIX by account that the bank refuses.
func ToClosedAccount(n int, date cnab.Date) cnab.Order {
	o := PixByAccount(n, date)
	o.Payee.Account = Closed
	return o
}

// PixByAccount returns a PIX with no key.
func PixByAccount(n int, date cnab.Date) cnab.Order {
	o := TED(n, date)
	o.Method, o.Payee.ISPB, o.Payee.AccountType = cnab.MethodPix, "18236120", cnab.Checking
	return o
}

// Transfer returns a credit at the payer's own bank, 237.
func Transfer(n int, date cnab.Date) cnab.Order {
	o := TED(n, date)
	o.Method, o.Payee.Bank = cnab.MethodTransfer, "237"
	return o
}

// PixQR returns the payment of a static QR code.
func PixQR(n int, date cnab.Date) cnab.Order {
	o := order(cnab.MethodPix, n, date)
	o.QRCode, o.TxID = fmt.Sprintf("p%d@example.com", n), fmt.Sprintf("TX%d", n)
	return o
}

// Boleto returns a boleto that is due on its date.
func Boleto(n int, date cnab.Date) cnab.Order {
	o := order(cnab.MethodBoleto, n, date)
	o.DueDate, o.Barcode = date, string(cnab.Barcode(fmt.Sprintf("341901692%010d%025d", o.AmountCents, n)).WithCheckDigit())
	return o
}

func bill(sector, n int, date cnab.Date) cnab.Order {
	o := order(cnab.MethodBill, n, date)
	o.Payee.TaxID, o.DueDate = "", date
	o.Barcode = string(cnab.Barcode(fmt.Sprintf("8%d60%011d%029d", sector, o.AmountCents, n)).WithCheckDigit())
	return o
}

// Utility returns a power bill.
func Utility(n int, date cnab.Date) cnab.Order { return bill(3, n, date) }

// TaxBill returns a tax with a barcode.
func TaxBill(n int, date cnab.Date) cnab.Order { return bill(5, n, date) }

// DARF returns a federal tax with no barcode.
func DARF(n int, date cnab.Date) cnab.Order {
	o := order(cnab.MethodTax, n, date)
	o.Payee.TaxID, o.DueDate = "", date
	o.Tax = &cnab.Tax{
		Kind: cnab.DARF, RevenueCode: "0561", TaxpayerID: Payer, Period: "2026-11-30", ReferenceNumber: fmt.Sprint(n + 1),
		PrincipalCents: o.AmountCents - 30, FineCents: 20, InterestCents: 10,
	}
	return o
}

// A Kind makes one kind of payment.
type Kind func(n int, date cnab.Date) cnab.Order

// Kinds lists every kind that can be paid.
var Kinds = []Kind{Pix, PixByAccount, PixQR, TED, Transfer, Boleto, Utility, TaxBill, DARF}

// Many yields count payments numbered from first, a run of each kind.
func Many(first, count int, date cnab.Date, kinds ...Kind) iter.Seq[cnab.Order] {
	return func(yield func(cnab.Order) bool) {
		for i := range count {
			if !yield(kinds[i*len(kinds)/count](first+i, date)) {
				return
			}
		}
	}
}

// Header returns the header of a file for a bank.
func Header(bank string, nsa int) cnab.Header {
	return cnab.Header{
		Payer:   cnab.Payer{TaxID: Payer, Name: "EMPRESA EXEMPLO LTDA", Bank: bank, Branch: "1234", Account: "56789-0"},
		Created: time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC), NSA: nsa,
	}
}

// WriteRemessa writes a file, with whatever faults its orders have.
func WriteRemessa(t testing.TB, w io.Writer, header cnab.Header, orders iter.Seq[cnab.Order]) {
	t.Helper()
	writer := cnab.NewWriter(w, header)
	for o := range orders {
		if err := writer.WriteUnchecked(&o); err != nil {
			t.Fatal(err)
		}
	}
	Must(t, writer.Close())
}

// Remessa returns a file in Bradesco's layout.
func Remessa(t testing.TB, nsa int, orders ...cnab.Order) []byte {
	t.Helper()
	var file bytes.Buffer
	WriteRemessa(t, &file, Header("237", nsa), slices.Values(orders))
	return file.Bytes()
}

// Today is the day in São Paulo.
func Today() cnab.Date { return cnab.DateOf(time.Now().UTC().Add(-3 * time.Hour)) }

// JSONBatch returns a batch of count PIX payments, numbered from first.
func JSONBatch(id string, first, count int) []byte {
	batch := fmt.Appendf(nil, `{"batchId": %q, "payments": [`, id)
	for n := first; n < first+count; n++ {
		batch = fmt.Appendf(batch, `{"method":"pix","amountCents":%d,"reference":"R%d",`+
			`"payee":{"name":"PESSOA EXEMPLO %[2]d","taxId":%[3]q,"pixKey":"p%[2]d@example.com"}},`+"\n", 1_000+n%900_000, n, CPF(n))
	}
	return append(bytes.TrimSuffix(batch, []byte(",\n")), "]}"...)
}
