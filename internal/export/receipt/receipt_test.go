package receipt

import (
	"archive/zip"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/kit/brcode"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

const cpf = "52998224725"

func receiptOf(p splitter.Payment) *Receipt {
	paidAt := time.Date(2027, time.January, 6, 1, 2, 3, 0, time.UTC) // Still the 5th in Brasília.
	return &Receipt{
		Issuer: Issuer{Institution: "Pagamentos Ipê S.A.", Locale: locale.Portuguese, At: paidAt.Add(time.Hour)},
		Entry: &payment.Entry{
			Number: 42, Batch: &payment.BatchHeader{First: 1}, Method: p.Method, AmountCents: 4_200_05, Reference: "NF-0101",
			Status: payment.Status{State: payment.Settled, SettledAt: paidAt, RailID: "5656565656565656"},
		},
		Details:   splitter.Details{Payer: splitter.Payer{TaxID: rig.Payer, Bank: "237", Branch: "1234", Account: "56789-0"}, Payment: p},
		PayerName: "EMPRESA EXEMPLO LTDA",
	}
}

func pixTo(name string) *Receipt {
	return receiptOf(splitter.Payment{Method: splitter.Pix, Payee: splitter.Payee{Name: name, TaxID: cpf, PixKey: "joao@example.com"}})
}

func textOf(t *testing.T, r *Receipt) string {
	t.Helper()
	var pdf strings.Builder
	rig.Must(t, r.WritePDF(&pdf))
	if dir := os.Getenv("REMESSA_TEST_SCREENSHOTS"); dir != "" {
		rig.Must(t, os.WriteFile(filepath.Join(dir, filepath.Base(t.Name())+".pdf"), []byte(pdf.String()), 0o600))
	}
	return rig.PDFText(t, pdf.String())
}

func requireNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("found %q in: %s", part, text)
		}
	}
}

func TestEachMethodStatesWhatIsKnown(t *testing.T) {
	account := splitter.Payee{Name: "João da Conceição", TaxID: cpf, Bank: "260", Branch: "0001", Account: "7654321-8", AccountType: "savings"}
	byKey := account
	byKey.PixKey = cpf
	for name, c := range map[string]struct {
		payment     splitter.Payment
		has, hasNot []string
	}{
		"key": {
			splitter.Payment{Method: splitter.Pix, Payee: byKey},
			[]string{"Comprovante de PIX", "Nome João da Conceição CPF ***.982.247-** Chave PIX ***.982.247-**", "ID fim a fim"},
			[]string{"7654321", "Nubank"}, // The key decides where it went.
		},
		"code": {
			splitter.Payment{Method: splitter.Pix, QRCode: brcode.Build(cpf, "PEDIDO7", "Loja", 4_200_05)},
			[]string{"Favorecido Chave PIX ***.982.247-** txid do QR Code PEDIDO7"}, nil,
		},
		"ted": {
			splitter.Payment{Method: splitter.TED, Payee: account, Purpose: "00004"},
			[]string{"Comprovante de TED", "Banco 260 – Nubank Agência 0001 Conta poupança 7654321-8", "Finalidade 00004"},
			[]string{"PIX", "ISPB"},
		},
		"transfer": {
			splitter.Payment{Method: splitter.Transfer, Payee: splitter.Payee{Branch: "0500", Account: "123-4"}},
			[]string{"Comprovante de transferência", "Favorecido Agência 0500 Conta 123-4 Pagador"}, nil,
		},
		"boleto": {
			splitter.Payment{Method: splitter.Boleto, Barcode: "34196166700000123451101234567880057123457000", Payee: splitter.Payee{Name: "Gráfica Sol Ltda", TaxID: rig.Payer}},
			[]string{"Linha digitável 34191.10121 34567.880058 71234.570001 6 16670000012345", "Banco emissor 341 – Itaú Vencimento 21/12/2026 Valor do documento R$ 123,45"},
			[]string{"Juros", "Multa"},
		},
		"bill": {
			splitter.Payment{Method: splitter.Bill, Barcode: rig.Utility(1, "").Barcode, DueDate: "2027-01-10"},
			[]string{"Linha digitável 836", " 10010000000-", " 00000000000-0 00000000001-8 Vencimento 10/01/2027"},
			[]string{"Favorecido", "Banco emissor"},
		},
		"tax": {
			splitter.Payment{Method: splitter.TaxSlip, DueDate: "2027-01-20", Tax: &splitter.Tax{
				Kind: "darf", TaxpayerID: rig.Payer, RevenueCode: "0561", Period: "2026-11-30", PrincipalCents: 4_000_00, FineCents: 200_05,
			}},
			[]string{"DARF Contribuinte 11.222.333/0001-81 Código da receita 0561 Período de apuração 30/11/2026 Vencimento 20/01/2027 " +
				"Valor principal R$ 4.000,00 Multa R$ 200,05 Total R$ 4.200,05"},
			[]string{"Juros", "Placa"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := textOf(t, receiptOf(c.payment))
			rig.Contains(t, text, c.has...)
			rig.Contains(t, text, "Valor pago R$ 4.200,05 Data do pagamento 05/01/2027", "Confirmado em 05/01/2027 22:02:03 (horário de Brasília)",
				"Pagador Nome EMPRESA EXEMPLO LTDA CNPJ 11.222.333/0001-81 Banco 237 – Bradesco Agência 1234 Conta 56789-0",
				"ID no provedor 5656565656565656", "Seu número NF-0101 Nosso número 000000042",
				"declaração de Pagamentos Ipê S.A.", "Não é o comprovante do banco")
			requireNone(t, text, append(c.hasNot, cpf, "529.", "TESTES", "não pôde ser impressa")...)
		})
	}
}

func TestTheReferenceOfAPaymentInABankFileIsNotItsSeuNumero(t *testing.T) {
	r := pixTo("João")
	r.Entry.BankOrder.File = "4t7emzz3xcyanmy2"
	text := textOf(t, r)
	rig.Contains(t, text, "Referência NF-0101")
	requireNone(t, text, "Seu número")
}

func TestSandboxIsMarkedOnEveryPage(t *testing.T) {
	long := strings.Repeat("W", 5_000)
	r := pixTo(long)
	r.Sandbox, r.Entry.Reference, r.Entry.RailID, r.Details.Payment.Purpose = true, long, long, long
	text := textOf(t, r)
	rig.Equal(t, "banners", strings.Count(text, "AMBIENTE DE TESTES"), 2)
	rig.Contains(t, text, "Valor simulado, não pago", "W…", "não pôde ser impressa", "Nosso número 000000042")
	requireNone(t, text, "Valor pago")
}

func TestNames(t *testing.T) {
	for i, c := range []struct {
		name, printed, file string
		altered             bool
	}{
		{`Zoë D'Ávila (ME) \ 100%s`, `Zoë D'Ávila (ME) \ 100%s`, "Zoe-D-Avila-ME-100-s-", false},
		{"Jose\u0301\tLima", "José Lima", "Jose-Lima-", false},
		{"Łukasz Иванов Ωμέγα", "Łukasz Иванов Ωμέγα", "ukasz-", false},
		{"Nguyễn 李明 🙂", "Nguyen ?? ?", "Nguyen-", true},
		{"../Ana\u202e\x00", "../Ana??", "Ana-", true},
		{"李", "?", "", true},
	} {
		t.Run(fmt.Sprint("name", i), func(t *testing.T) {
			r := pixTo(c.name)
			text := textOf(t, r)
			rig.Contains(t, text, "Nome "+c.printed+" CPF")
			rig.Equal(t, "it says that it altered a text", strings.Contains(text, "não pôde ser impressa"), c.altered)
			rig.Equal(t, "the file's name", r.FileName(), "comprovante-"+c.file+"000000042.pdf")
		})
	}
}

// several yields count receipts, and then an error if one is given.
func several(count int, err error) iter.Seq2[*Receipt, error] {
	return func(yield func(*Receipt, error) bool) {
		for i := range count {
			r := pixTo(fmt.Sprint("Pessoa ", i))
			r.Entry.Number = int64(i + 1)
			if !yield(r, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func TestAnArchiveThatFailsDoesNotOpen(t *testing.T) {
	failure := errors.New("the journal is gone")
	var archive strings.Builder
	rig.Equal(t, "the error", WriteArchive(&archive, several(100, failure)), failure)
	rig.Equal(t, "some was written", archive.Len() > 0, true)
	_, err := zip.NewReader(strings.NewReader(archive.String()), int64(archive.Len()))
	rig.Equal(t, "opening it", err, zip.ErrFormat)
}

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func BenchmarkPDF(b *testing.B) {
	for font, name := range map[string]string{"built-in": "João Lima", "embedded": "Łukasz Lima"} {
		b.Run(font, func(b *testing.B) {
			var size counter
			for b.Loop() {
				rig.Must(b, pixTo(name).WritePDF(&size))
			}
			b.ReportMetric(float64(size)/float64(b.N), "bytes/receipt")
		})
	}
}

func BenchmarkArchive(b *testing.B) {
	var size counter
	rig.Must(b, WriteArchive(&size, several(b.N, nil)))
	b.ReportMetric(float64(size)/float64(b.N), "bytes/receipt")
}
