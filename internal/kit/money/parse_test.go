package money

import "testing"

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
