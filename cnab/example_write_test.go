package cnab_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"time"

	"github.com/remessa/remessa/cnab"
)

func ExampleAccount_WriteAll() {
	account := cnab.Account{Payer: cnab.Payer{TaxID: "11222333000181", Name: "PADARIA AURORA", Bank: "341", Branch: "1234", Account: "56789-0"}}
	payments := []*cnab.Order{
		{
			Method: cnab.MethodTED, AmountCents: 990050, Date: "2027-01-05", Reference: "NF-101",
			Payee: cnab.Payee{Name: "Caio Ferraz", TaxID: "11144477735", Bank: "237", Branch: "1234", Account: "56789-0"},
		},
		{
			Method: cnab.MethodPix, AmountCents: 150000, Date: "2027-01-05", Reference: "NF-102",
			Payee: cnab.Payee{Name: "Ana Lima", TaxID: "52998224725", PixKey: "ana@example.com"},
		},
	}
	// WriteAll ranges over the orders more than once, so they could come from a file or a database.
	orders := func(yield func(*cnab.Order, error) bool) {
		for _, order := range payments {
			if !yield(order, nil) {
				return
			}
		}
	}

	// Itaú wants PIX in a file of its own, so there are two.
	var files []*bytes.Buffer
	_, err := account.WriteAll(orders, time.Now(), func(r *cnab.Remessa) (io.Writer, error) {
		file := new(bytes.Buffer)
		files = append(files, file)
		r.NSA = len(files)
		return file, nil
	})
	if err != nil {
		log.Fatal(err)
	}
	for i, file := range files {
		for order, err := range cnab.NewReader(file).Orders() {
			if err != nil {
				log.Fatal(err)
			}
			fmt.Println("file", i+1, "forma", order.Lot.Forma, order.Reference, order.Payee.Name)
		}
	}
	// Output:
	// file 1 forma 41 NF-101 CAIO FERRAZ
	// file 2 forma 45 NF-102 ANA LIMA
}

func ExampleAccount_Place() {
	account := cnab.Account{
		Payer:     cnab.Payer{TaxID: "11222333000181", Name: "PADARIA AURORA", Bank: "237", Branch: "1234-5", Account: "56789-0"},
		Agreement: "123456",
	}
	// A TED to the payer's own bank goes as a credit, which is forma 01.
	placement, err := account.Place(&cnab.Order{
		Method: cnab.MethodTED, AmountCents: 420000, Date: "2027-01-05", Reference: "SAL-001", Payroll: true,
		Payee: cnab.Payee{Name: "Ana Lima", TaxID: "52998224725", Bank: "237", Branch: "0123-4", Account: "45678-9"},
	})
	fmt.Println("service", placement.Service, "forma", placement.Forma, err)
	// Output: service 30 forma 01 <nil>
}
