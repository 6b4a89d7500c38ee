package search_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

type fatalizer interface{ Fatal(...any) }

func entryOf(t fatalizer, format payment.Format, p splitter.Payment, refusal *splitter.Refusal) *payment.Entry {
	b := &payment.Batch{BatchHeader: payment.BatchHeader{First: 87, Format: format}}
	e, err := (&payment.Rules{}).NewEntry(b, &splitter.Item{
		Envelope: splitter.Envelope{Sequence: 1, Refusal: refusal}, Details: splitter.Details{Payment: p},
	})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// inIndex does with the index what the journal does, and reports whether that leads to the entry.
// The index may also lead to an entry that does not match, which the journal then leaves out.
func inIndex(q search.Query, e *payment.Entry) bool {
	keys := search.KeysOf(e)
	has := func(t search.Term) bool { return slices.Contains(keys.Terms, t.Key()) }
	fails := func(f search.Filter) bool { return !strings.Contains(keys.Name, f.Word) && keys.Ending != f.Ending }
	lacks := func(value []search.Term) bool { return !slices.ContainsFunc(value, has) }
	if f := q.Facts; f != nil && !slices.ContainsFunc(f.Values, lacks) && (f.Name == nil || !slices.ContainsFunc(f.Name.Filters(), fails)) {
		return true
	}
	return q.Number == e.Number || slices.ContainsFunc(q.Terms, has) || q.Name != nil && !slices.ContainsFunc(q.Name.Filters(), fails)
}

func TestWhatFindsAPayment(t *testing.T) {
	to := func(payee splitter.Payee) splitter.Payment { return splitter.Payment{Payee: payee} }
	named := func(name string) splitter.Payment { return to(splitter.Payee{Name: name}) }
	keyed := func(key string) splitter.Payment { return to(splitter.Payee{PixKey: key}) }
	documented := func(id string) splitter.Payment { return to(splitter.Payee{TaxID: id}) }
	for _, c := range []struct {
		what          string
		format        payment.Format
		payment       splitter.Payment
		refusal       *splitter.Refusal
		finds, misses string
	}{
		{what: "a name", payment: named("Conceição D'Ávila Sant-Anna"),
			finds:  "conceicao|CONCEIÇÃO|Conceic\u0327a\u0303o|avila  concei|d'avila|davila|sant anna|sant-anna",
			misses: "conceicao silva|%|_|c%o x|anna.x@example.com| "},
		{what: "a name with digits", payment: named("3M DO BRASIL S.A."), finds: "3m|brasil sa|Brasil S/A", misses: "3|4m"},
		{what: "a name cut inside a word", format: payment.CNAB, payment: named("MARIA APARECIDA DOS SANTOS ALB"),
			finds:  "Maria Aparecida dos Santos Albuquerque|Maria Aparecida dos Santos Albuquerque Lima|maria albuquerque|albuquerque",
			misses: "maria almeida|joana albuquerque|maria lima"},
		{what: "a name cut after one letter", format: payment.CNAB, payment: named("MARIA APARECIDA FERREIRA DOS S"),
			finds: "Maria Aparecida Ferreira dos Santos", misses: "maria santos|Maria Aparecida Ferreira dos Reis"},
		{what: "a name cut at a space", format: payment.CNAB, payment: named("JOSE ROBERTO NASCIMENTO SOUZA"), finds: "José Roberto Nascimento Souza Filho"},
		{what: "a short name", format: payment.CNAB, payment: named("MARIA ALB"), misses: "maria albuquerque"},
		{what: "a format that cuts nothing", payment: named("MARIA APARECIDA DOS SANTOS ALB"), misses: "maria albuquerque"},
		{what: "an amount", payment: splitter.Payment{AmountCents: 4200_00},
			finds: "4.200,00|4200|4200.00|4200,0|4.200|4,200|4,200.00|R$ 4.200,00|r$4200|R$\u00a04 200,00", misses: "420000|42,00|4.200,01|004200|42.00.0"},
		{what: "the other reading of an amount", payment: splitter.Payment{AmountCents: 4_20}, finds: "4.200|4,200|4,2", misses: "4200|4.201"},
		{what: "cents", payment: splitter.Payment{AmountCents: 87_50}, finds: "R$ 87,5|87.5|87,50", misses: "87,05|875"},
		{what: "several facts", payment: splitter.Payment{AmountCents: 4200_00, Reference: "sal-12", Payee: splitter.Payee{Name: "José Lima", TaxID: "01234567890", PixKey: "+5511987654321"}},
			finds:  "jose 4200|4.200,00 José|lima jose R$ 4.200|jose, r$4200|jose 012.345.678-90|SAL-12 4200|jose (11) 98765-4321|jose 4200, sal-12",
			misses: "jose 4201|maria 4200|jose silva 4200|jose 4200 sal-13|sal-13 4200"},
		{what: "a nosso número", finds: "000000087", misses: "87|000000088"},
		{what: "a CPF", payment: documented("01234567890"), finds: "012.345.678-90|01234567890|1234567890|12.345.678-90|00001234567890", misses: "01234567891|012345678"},
		{what: "a CNPJ", payment: documented("00000000000191"), finds: "00.000.000/0001-91|191"},
		{what: "a CNPJ with letters", payment: documented("12ABC34501DE35"), finds: "12.abc.345/01de-35"},
		{what: "a key that is a CPF", payment: keyed("01234567890"), finds: "012.345.678-90|1234567890"},
		{what: "a phone", payment: keyed("+5511987654321"), finds: "+55 (11) 98765-4321|11987654321|(011) 98765-4321|5511987654321", misses: "21987654321"},
		{what: "a phone in area 55", payment: keyed("+5555987654321"), finds: "55987654321|+5555987654321"},
		{what: "a phone that was refused as a key", payment: keyed("(11) 98765-4321"), finds: "+5511987654321|11987654321"},
		{what: "an e-mail", payment: keyed("ana@example.com"), finds: " Ana@Example.COM ", misses: "na@example.com"},
		{what: "a random key", payment: keyed("123e4567-e89b-42d3-a456-426614174000"), finds: "123E4567-E89B-42D3-A456-426614174000"},
		{what: "a static QR code", payment: splitter.Payment{QRCode: "ana@example.com"}, finds: "ana@example.com"},
		{what: "a reference", payment: splitter.Payment{Reference: "Férias-0042"}, finds: "ferias-0042|FÉRIAS-0042", misses: "ferias-42|0042"},
		{what: "a wrong digit", payment: documented("529.982.347-25"), finds: "52998234725|529.982.247-25", misses: "01234567890"},
		{what: "swapped digits", payment: documented("10234567890"), finds: "10234567890|012.345.678-90"},
		{what: "a mistyped CNPJ", payment: documented("11222338000181"), finds: "11.222.333/0001-81"},
		{what: "a mistyped key", payment: keyed("52998234725"), finds: "529.982.347-25|52998224725"},
		{what: "a CPF that only the reason has", refusal: found("AT", "00052998234725"), finds: "52998234725|52998224725"},
		{what: "the same, with its zeros after it", refusal: found("AT", "52998234725000"), finds: "52998234725|52998224725"},
		{what: "another number in a reason", refusal: found("AN", "52998234725"), misses: "52998234725"},
	} {
		e := entryOf(t, c.format, c.payment, c.refusal)
		for want, texts := range map[bool]string{true: c.finds, false: c.misses} {
			for _, text := range strings.FieldsFunc(texts, func(r rune) bool { return r == '|' }) {
				if q := search.Parse(text); q.Matches(e) != want || want && !inIndex(q, e) {
					t.Errorf("%s, by %q: matches is %v and the index says %v, want %v", c.what, text, q.Matches(e), inIndex(q, e), want)
				}
			}
		}
	}
}

func TestAWholeNameFindsItsCutSelf(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-cãéA-C]{3,24}`), 1, 8).Draw(t, "words")
		whole := strings.Join(words, " ")
		cut := strings.TrimSpace(fmt.Sprintf("%.30s", whole))
		e := entryOf(t, payment.CNAB, splitter.Payment{Payee: splitter.Payee{Name: cut}}, nil)
		if q := search.Parse(whole); !q.Matches(e) || !inIndex(q, e) {
			t.Fatalf("%q does not find %q", whole, cut)
		}
	})
}

func TestTheStoredFormOfTheIndex(t *testing.T) {
	keys := search.KeysOf(entryOf(t, payment.CNAB, splitter.Payment{
		AmountCents: 100, Reference: "R1", Payee: splitter.Payee{Name: "MARIA APARECIDA DOS SANTOS ALB", TaxID: "01234567890", PixKey: "+5511987654321"},
	}, nil))
	want := `{"maria aparecida dos santos alb~" "alb" ["amount 100" "document 1234567890" "phone 11987654321" "text r1"]}`
	if got := fmt.Sprintf("%q", keys); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func found(code splitter.Code, written string) *splitter.Refusal {
	return splitter.Refuse(code, message.Join(": ", message.New("line %d", 4), message.New("found %q, expected %s", written, "another number")))
}
