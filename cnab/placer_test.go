package cnab_test

import (
	"fmt"
	"testing"

	"github.com/remessa/remessa/cnab"
)

func TestPlacerForgetsEarlierOrders(t *testing.T) {
	a := cnab.Account{
		Payer:     cnab.Payer{TaxID: "11222333000181", Name: "EMPRESA EXEMPLO LTDA", Bank: "237", Branch: "1234", Account: "56789-0"},
		Agreement: "123456",
	}
	pix := cnab.Order{
		Method: cnab.MethodPix, AmountCents: 100, Date: "2027-03-05", Reference: "R1",
		Payee: cnab.Payee{Name: "PESSOA EXEMPLO", TaxID: "52998224725", PixKey: "pessoa@example.com"},
	}
	ted := pix
	ted.Method, ted.Payee.PixKey, ted.Payee.Bank, ted.Payee.Branch, ted.Payee.Account = cnab.MethodTED, "", "341", "4321", "12345-6"
	noKey, noAccount := pix, ted
	noKey.Payee.PixKey, noAccount.Payee.Account = "", ""

	place := a.Placer()
	for i, o := range []*cnab.Order{&pix, &noKey, &ted, &noAccount, &pix, &noAccount, &ted} {
		got, err := place(o)
		want, wantErr := a.Place(o)
		if refused := o == &noKey || o == &noAccount; refused != (err != nil) || got != want || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("order %d: got %v, %v; alone it gets %v, %v", i, got, err, want, wantErr)
		}
	}
}
