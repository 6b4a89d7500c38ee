package money

import (
	"fmt"
	"testing"
)

func TestParse(t *testing.T) {
	const none, fraction = "0 not an amount", "0 a fraction of a cent"
	for text, want := range map[string][2]string{
		"87":                   {"8700 <nil>", "8700 <nil>"},
		"87,5":                 {"8750 <nil>", none},
		"1,234.56":             {none, "123456 <nil>"},
		"1 234,560":            {"123456 <nil>", none},
		"4.200":                {"420000 <nil>", "420 <nil>"},
		"1.234":                {"123400 <nil>", fraction},
		"12.34,00":             {none, none},
		"-1":                   {none, none},
		"":                     {none, none},
		"99999999999999999999": {none, none},
	} {
		if got := [2]string{fmt.Sprint(DecimalComma.Parse(text)), fmt.Sprint(DecimalPoint.Parse(text))}; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestParseReais(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "50000": 5_000_000, "50.000": 5_000_000, "87,5": 8_750, "0,05": 5, Reais(123_456_789): 123_456_789} {
		if cents, ok := ParseReais(text); !ok || cents != want {
			t.Errorf("%q gives %d, %v; want %d", text, cents, ok, want)
		}
	}
	for _, text := range []string{"", "50,000", "500.00", "1,234.56", "0.500", "-1", "1e3", "99999999999999999999"} {
		if cents, ok := ParseReais(text); ok {
			t.Errorf("%q is taken for %d cents", text, cents)
		}
	}
}
