package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func TestAShortTypedLine(t *testing.T) {
	for _, c := range []struct {
		cents      int
		last, paid string
		filled     bool
	}{{0, "000", "35,01", true}, {0, "", "35,01", true}, {3501, "3501", "35,01", true}, {3501, "3501", "36,00", false}} {
		code := cnab.Barcode(fmt.Sprintf("34190%014d%025d", c.cents, 77)).WithCheckDigit()
		got := reading(t, "Linha digitável;Valor\n"+code.TypedLine()[:33]+" "+c.last+";"+c.paid, dated, destination)
		rig.Equal(t, got, got == "boleto "+string(code), c.filled)
	}
}

func TestOnlyBarcodes(t *testing.T) {
	for _, start := range []string{"Código de barras\n", "Boletos\n\nLinha digitável\n", "Linha Digitável ou Código de Barras,Descrição\n"} {
		rig.Equal(t, start, reading(t, start+string(cnab.Barcode(barcode).WithCheckDigit())+"\n", dated, cents), "15000")
	}
	rig.Contains(t, reading(t, "Código de barras;Quanto\n"+string(cnab.Barcode(barcode).WithCheckDigit())+";1,00\n", dated, cents), "rejected")
}

func TestTaxes(t *testing.T) {
	const headings = "Forma;Valor;Código da receita;Contribuinte;Competência;Multa;Juros\n"
	show := func(p *splitter.Payment) string {
		return fmt.Sprintf("%s %s %s %s %d+%d", p.Tax.Kind, p.Tax.RevenueCode, p.Tax.TaxpayerID, p.Tax.Period, p.Tax.PrincipalCents, p.Tax.FineCents)
	}
	ids := map[string]bool{}
	for row, want := range map[string]string{
		"DARF;100,00;561;11.222.333/0001-81;30/11/2026;2,00;0,00": "darf 0561 11222333000181 2026-11-30 9800+200",
		"darf;100,00;1708;11222333000181;11/2026;;":               "darf 1708 11222333000181 2026-11-30 10000+0",
		"GPS;100,00;1007;120.12345.67-2;13/2026;;":                "gps 1007 12012345672 2026-13 10000+0",
		"DARF;100,00;561;11222333000181;ontem;;":                  "refused AP E2",
		"DARF;100,00;561;11222333000181;30/11/2026;200,00;":       "refused AR B2",
	} {
		rig.Equal(t, row, reading(t, headings+row, dated, show), want)
		ids[inspect(t, headings+row, dated).BatchID] = true
	}
	rig.Equal(t, "batch ids", len(ids), 5)
	mixed := "Chave PIX;" + headings + ";DARF;100,00;561;11222333000181;30/11/2026"
	rig.Contains(t, reading(t, mixed, dated, cents), "refused")
	rig.Equal(t, "with the template's heading", reading(t, strings.Replace(mixed, "Contribuinte", "Contribuinte com dígito", 1), dated, cents), "10000")

	content := string(rig.Remessa(t, 1, rig.DARF(1, day)))
	want := itemsOf(t, content, inspect(t, content, ingest.Policy{}))
	for _, l := range locale.All {
		written := write(t, l, want)
		got := itemsOf(t, written, inspect(t, written, ingest.Policy{}))[0]
		rig.Equal(t, "a refusal", got.Refusal, nil)
		rig.Equal(t, "the tax, written and read", *got.Payment.Tax, *want[0].Payment.Tax)
	}
}
