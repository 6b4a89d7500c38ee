package sheet_test

import (
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// column makes a CSV with a row for each of the values, which are parted by "|".
func column(headings, rowStart, values string) string {
	return headings + "\n" + rowStart + strings.ReplaceAll(values, "|", "\n"+rowStart) + "\n"
}

func TestAmounts(t *testing.T) {
	const rejected = "rejected AR B2"
	for values, want := range map[string]string{
		"4.200,00|R$ 87,5|R$\u00a01.234.567,89|12": "420000, 8750, 123456789, 1200",
		"4,200.00|87.5|1 234.50|10.5000":           "420000, 8750, 123450, 1050",
		"1.234|87,50":                              "123400, 8750",
		"1.234|1.000.000":                          "123400, 100000000",
		"1,234|87.50":                              "123400, 8750",
		"1.234":                                    rejected,
		"R$ 1.234|12":                              rejected,
		"1.234|2.500":                              rejected,
		"1.234|87.50":                              rejected,
		"1,500|87,50":                              rejected,
		"1.234|87,50|87.50":                        rejected,
		"10,005|1,00":                              rejected,
		"0.123|1,00":                               rejected,
		"1234,567":                                 rejected,
		"1.23,45":                                  rejected,
		"0,00":                                     rejected,
		"-5,00":                                    rejected,
		"(5,00)":                                   rejected,
		"US$ 5.00":                                 rejected,
		"5%":                                       rejected,
		"1,2E+03":                                  rejected,
		"#REF!":                                    rejected,
		"":                                         rejected,
		"100000000000,00":                          rejected,
		"99999999999999999999":                     rejected,
	} {
		rig.Equal(t, values, reading(t, column("Chave;Valor", "a@example.com;", values), dated, cents), want)
	}
}

func TestDates(t *testing.T) {
	const rejected = "rejected AP C2"
	for _, c := range []struct{ heading, amount, values, want string }{
		{"Data", "1,00", "05/02/2027|05/02/27|2027-02-05|05.02.2027 00:00:00", "2027-02-05, 2027-02-05, 2027-02-05, 2027-02-05"},
		{"Data", "1,00", "2/5/2027", rejected},
		{"Data", "1.00", "02/05/2027", rejected},
		{"Date", "1", "02/05/2027", rejected},
		{"Date", "1.00", "2/5/2027|25/5/2027", "2027-05-02, 2027-05-25"},
		{"Date", "1.00", "5/5/2027", "2027-05-05"},
		{"Data", "1,00", "01/25/2027|02/03/2027", rejected},
		{"Data", "1,00", "31/02/2027", rejected},
		{"Data", "1,00", "27-02-05", rejected},
		{"Data", "1,00", "46423", rejected},
		{"Data", "1,00", "05/fev", rejected},
	} {
		content := column("Chave;Valor;"+c.heading, "a@example.com;"+c.amount+";", c.values)
		rig.Equal(t, content, reading(t, content, ingest.Policy{}, date), c.want)
	}
}

func TestDocumentsGetTheirZerosBack(t *testing.T) {
	for written, want := range map[string]string{
		"1234567890":         "01234567890",
		"'01234567890":       "01234567890",
		"00052998224725":     "52998224725",
		"191":                "00000000000191",
		"360305000104":       "00360305000104",
		"12.ABC.345/01DE-35": "12ABC34501DE35",
		"52998224726":        "refused AT C2",
		"1,12223E+13":        "refused AT C2",
		"#N/D":               "refused AT C2",
	} {
		got := reading(t, "Chave;Valor;CPF\na@example.com;1;"+written, dated, func(p *splitter.Payment) string { return p.Payee.TaxID })
		rig.Equal(t, written, got, want)
	}
}

func TestKeys(t *testing.T) {
	const phoneOrCPF = "11987654374"
	_, valid := cnab.ParseTaxID(phoneOrCPF)
	rig.Equal(t, "the phone number is a CPF too", valid, true)
	code := brcode.Build("loja@example.com", "", "LOJA", 100)
	for row, want := range map[string]string{
		phoneOrCPF + ";;":                                  "refused PM B2",
		"11 98765-4374;;":                                  "pix +55" + phoneOrCPF,
		phoneOrCPF + ";;529.982.247-25":                    "refused PM B2",
		phoneOrCPF + ";;" + phoneOrCPF:                     "pix " + phoneOrCPF,
		phoneOrCPF + ";cpf;":                               "pix " + phoneOrCPF,
		"119.876.543-74;;":                                 "pix " + phoneOrCPF,
		phoneOrCPF + ";TELEFONE;" + phoneOrCPF:             "pix +55" + phoneOrCPF,
		"(11) 98765-4374;;":                                "pix +55" + phoneOrCPF,
		"55" + phoneOrCPF + ";Celular;":                    "pix +55" + phoneOrCPF,
		"55" + phoneOrCPF + ";;":                           "pix +55" + phoneOrCPF,
		"55 (11) 98765-4374;;":                             "pix +55" + phoneOrCPF,
		"12345678909;;":                                    "pix 12345678909",
		"12345678908;;":                                    "refused PM B2",
		"0F1E2D3C4B5A49788796a5b4c3d2e1f0;Aleatória;":      "pix 0f1e2d3c-4b5a-4978-8796-a5b4c3d2e1f0",
		"0f1e2d3c4b5a49788796a5b4c3d2e1f0;CPF;":            "refused PL B2",
		"1234567890;;012.345.678-90":                       "pix 01234567890",
		"1234567890;CPF;":                                  "pix 01234567890",
		"11222333000181;;":                                 "pix 11222333000181",
		"119.876.543-74;;529.982.247-25":                   "refused PF B2",
		"119.876.543-74;Telefone;":                         "refused PL B2",
		phoneOrCPF + ";EMAIL;":                             "refused PL B2",
		"Ana@Example.com;outro;":                           "refused PL C2",
		"Ana@Example.com;E-mail;":                          "pix ana@example.com",
		"5,51199E+12;Telefone;":                            "refused PM B2",
		code + ";;":                                        "pix " + code,
		brcode.Build("a@example.com", "", "A", 200) + ";;": "refused CD A2",
	} {
		rig.Equal(t, row, reading(t, "Valor;Chave PIX;Tipo de chave;CPF\n1;"+row, dated, destination), want)
	}
}

func TestWhatIsFilledInDecidesTheMethod(t *testing.T) {
	boleto, bill := cnab.Barcode(barcode).WithCheckDigit(), rig.Utility(1, day).Barcode
	for row, want := range map[string]string{
		"33;123;45678;9;Poupança;;;":                                   "ted 033 0123 45678-9 savings",
		"341 - Itaú;0123-4;45.678-9;9;;;;":                             "ted 341 0123-4 45678-9",
		"1;1;45678;0;;;;":                                              "ted 001 0001 45678-0",
		"360305;1;45678-x;;conta corrente;;;":                          "pix 00360305 0001 45678-X checking",
		"33;1;45678-9;;;;;pix":                                         "pix 033 0001 45678-9",
		"33;1;45678-9;;;;;Transferência":                               "ted 033 0001 45678-9",
		";1;45678-9;;;;;Transferência interna":                         "transfer 0001 45678-9",
		"33;1;45678-9;;;a@example.com;;TED":                            "ted 033 0001 45678-9",
		"33;1;45678-9;;;a@example.com;;PIX":                            "pix a@example.com",
		"33;1;45678-9;;;a@example.com;;":                               "refused AD K2",
		";;;;;a@example.com;;TED":                                      "refused AD K2",
		";;;;;a@example.com;;cheque":                                   "refused AD K2",
		";;;;;;;":                                                      "refused PN K2",
		"Itaú;1;45678-9;;;;;":                                          "refused AL D2",
		"33;1;45678-9;8;;;;":                                           "refused AN F2",
		"33;1;45678.0;;;;;":                                            "refused AN F2",
		"33;1,0;45678;;;;;":                                            "refused AM E2",
		"33;1;45678-9;;investimento;;;":                                "refused PD H2",
		";;;;;;" + boleto.TypedLine() + ";":                            "boleto " + string(boleto),
		";;;;;;" + bill + ";Boleto":                                    "bill " + bill,
		";;;;;;3,41E+46;":                                              "refused CC J2",
		";;;;;a@example.com;" + string(boleto) + ";":                   "refused AD K2",
		";;;;;;" + string(boleto[:15]) + strings.Repeat("0", 29) + ";": "refused CC J2",
	} {
		content := "Nome;CPF;Valor;Banco;Agência;Conta;Dígito;Tipo de conta;Chave;Código de barras;Forma\nAna;52998224725;1;" + row
		rig.Equal(t, row, reading(t, content, dated, destination), want)
	}
}
