package cnab_test

import (
	"testing"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

func TestParseTaxID(t *testing.T) {
	for written, want := range map[string]string{
		"529.982.247-25": "52998224725", "11.222.333/0001-81": "11222333000181", "12.abc.345/01de-35": "12ABC34501DE35",
		"52998224724": "", "11111111111": "", "00000000000000": "", "11222333000180": "", "12ABC34501DE36": "", "5299822472": "", "": "",
	} {
		got, ok := cnab.ParseTaxID(written)
		rig.Equal(t, written, ok, want != "")
		if ok {
			rig.Equal(t, written, got, want)
		}
	}
}

func TestParseBarcode(t *testing.T) {
	for written, want := range map[string]cnab.Barcode{
		"34191.10121 34567.880058 71234.570001 6 16670000012345":  "34196166700000123451101234567880057123457000",
		"846100000005 362700060001 200010200000 004579865959":     "84610000000362700060002000102000000457986595",
		"85800000001-1 00020006000-7 20001020000-5 00457986595-1": "85800000001000200060002000102000000457986595",
		"84930000000362700060002000102000000457986595":            "84930000000362700060002000102000000457986595",
		"34191.10122 34567.880058 71234.570001 6 16670000012345":  "",
		"34191.10121 34567.880058 71234.570001 6 16670000012346":  "",
		"846100000005 362700060002 200010200000 004579865959":     "",
		"84940000000362700060002000102000000457986595":            "",
		"3419616670000012345110123456788005712345700":             "",
		"34196166700000123451101234567880057123457000 and more":   "",
	} {
		got, _ := cnab.ParseBarcode(written)
		rig.Equal(t, written, got, want)
	}
}

func TestBarcode_DueDateWraps(t *testing.T) {
	const boleto cnab.Barcode = "34196166700000123451101234567880057123457000"
	rig.Equal(t, "seen in 2002", boleto.DueDate(time.Date(2002, 4, 1, 0, 0, 0, 0, time.UTC)), "2002-05-01")
	rig.Equal(t, "seen in 2027", boleto.DueDate(time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC)), "2026-12-21")
}

func TestParsePixKey(t *testing.T) {
	for written, want := range map[string]string{
		"Ana@Example.COM": "02 ana@example.com", "+55 (11) 98765-4321": "01 +5511987654321", "529.982.247-25": "03 52998224725",
		"123E4567-E89B-12D3-A456-426655440000": "04 123e4567-e89b-12d3-a456-426655440000",
		"11987654321":                          "", "+551198765": "", "+": "", "ana@": "", "a b@example.com": "", "ana@example": "",
	} {
		got := ""
		if key, kind, ok := cnab.ParsePixKey(written); ok {
			got = string(kind) + " " + key
		}
		rig.Equal(t, written, got, want)
	}
}
