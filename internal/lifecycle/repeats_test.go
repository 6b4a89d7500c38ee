package lifecycle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/remessa/remessa/splitter"
)

// twins reads "reference/day/format" triples, such as "7/3/cnab". A barcode's format ends in "+".
func twins(list string) (parsed []Twin) {
	for i, word := range strings.Fields(list) {
		t := Twin{Number: int64(i + 1), Batch: &Identity{}}
		word, t.Barcode = strings.CutSuffix(word, "+")
		_, _ = fmt.Sscanf(word, "%d/%d/%s", &t.Reference, &t.Date, &t.Batch.Format)
		parsed = append(parsed, t)
	}
	return parsed
}

func TestRepeats(t *testing.T) {
	rules := Rules{HoldRepeats: HoldingRules}
	for _, c := range []struct{ name, earlier, later, want string }{
		{"reference and date", "7/1/json", "7/1/json", "1=1 reference-and-date"},
		{"four days later", "7/1/cnab", "7/5/cnab", "1=1 reference"},
		{"four days earlier", "7/5/cnab", "7/1/cnab", "1=1 reference"},
		{"five days apart", "7/1/cnab", "7/6/cnab", ""},
		{"blank references, another day", "0/1/cnab", "0/2/cnab", ""},
		{"blank references, the same day", "0/1/json", "0/1/json", "1=1 date"},
		{"other references, one in CNAB", "7/1/cnab", "8/1/json", "1=1 date"},
		{"other references, the later in CNAB", "7/1/json", "8/1/cnab", "1=1 date"},
		{"other references, both in JSON", "7/1/json", "8/1/json", ""},
		{"one blank reference, both in JSON", "0/1/json", "8/1/json", "1=1 date"},
		{"a barcode, whenever", "7/1/json+", "8/300/json+", "1=1 barcode"},
		{"one for one", "7/1/cnab 7/1/cnab", "7/1/cnab 7/1/cnab 7/1/cnab", "1=1 reference-and-date, 2=2 reference-and-date"},
		{"a loose match does not rob a close one", "7/1/cnab", "8/1/cnab 7/1/cnab", "2=1 reference-and-date"},
	} {
		var got []string
		for _, r := range rules.Repeats(twins(c.later), twins(c.earlier)) {
			got = append(got, fmt.Sprintf("%d=%d %s", r.Number, r.Of.Number, r.Rule))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestPrint_IsPartOfTheStoredFormat(t *testing.T) {
	order := &splitter.Order{Payer: splitter.Payer{TaxID: "11222333000181"}, Payment: splitter.Payment{
		AmountCents: 100, Date: "2027-01-05", Reference: "R1", Payee: splitter.Payee{Bank: "237", Branch: "1234-5", Account: "56789-0"},
	}}
	// If this changes, payments that are already in a journal are no longer seen as repeated.
	if got := fmt.Sprint(printOf(order)); got != "{-4313621780792054345 -6372252145514577627 20823}" {
		t.Errorf("got %s", got)
	}
}
