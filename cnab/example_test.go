package cnab_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/remessa/remessa/cnab"
)

func ExampleReader() {
	remessa, err := os.ReadFile("../samples/folha-with-faults.rem")
	if err != nil {
		log.Fatal(err)
	}
	reader := cnab.NewReader(bytes.NewReader(remessa))
	for order, err := range reader.Orders() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(order.Sequence, order.Method, order.AmountCents, order.Payee.Name)
		for _, problem := range order.Problems {
			fmt.Println(" ", problem.Code, problem)
		}
	}
	fmt.Println("sound:", reader.Summary().Accepted())
	// Output:
	// 1 pix 420000 BEATRIZ NOGUEIRA
	// 2 pix 387550 CAIO FERRAZ
	//   AP line 5, columns 94-101 (payment date): found "31022026", expected a date as DDMMYYYY
	// 3 ted 510000 HELENA PRADO
	//   AT line 10, columns 19-32 (payee's CPF or CNPJ): found "00098765432101", expected a CPF with valid check digits
	// 4 ted 295000 OTAVIO MENDES
	// 5 boleto 89990 MOINHO SERRA AZUL LTDA
	// sound: true
}

func ExampleRetornoWriter() {
	var remessa, retorno bytes.Buffer
	payer := cnab.Payer{TaxID: "11222333000181", Name: "PADARIA AURORA", Bank: "341", Branch: "1234", Account: "56789-0"}
	writer := cnab.NewWriter(&remessa, cnab.Header{Payer: payer, Created: time.Now()})
	err := writer.Write(&cnab.Order{
		Method: cnab.MethodPix, AmountCents: 150000, Date: "2027-01-05", Reference: "NF-101",
		Payee: cnab.Payee{Name: "ANA LIMA", PixKey: "ana@example.com"},
	})
	if err != nil || writer.Close() != nil {
		log.Fatal("cannot write the remessa")
	}

	reader := cnab.NewReader(&remessa)
	var answer *cnab.RetornoWriter
	for order, err := range reader.Orders() {
		if answer == nil {
			answer = cnab.NewRetornoWriter(&retorno, reader.Summary().Header, cnab.Retorno{Created: time.Now()})
		}
		if err != nil || answer.Write(order, cnab.Result{Code: cnab.CodeCancelled, BankReference: "1"}) != nil {
			log.Fatal("cannot answer")
		}
	}
	if err := answer.Close(); err != nil {
		log.Fatal(err)
	}
	segmentA := strings.Split(retorno.String(), "\r\n")[2]
	fmt.Println(segmentA[73:79], "in Itaú's own code:", segmentA[230:232])
	// Output: NF-101 in Itaú's own code: CE
}

func ExampleParseBarcode() {
	barcode, err := cnab.ParseBarcode("34191.10121 34567.880058 71234.570001 6 16670000012345")
	fmt.Println(barcode, err)
	// Output: 34196166700000123451101234567880057123457000 <nil>
}
