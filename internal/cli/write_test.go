package cli

import (
	"strings"
	"testing"

	"github.com/remessa/remessa/internal/account"
)

func TestAFaultInAnAccountIsNamedByItsPlace(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`{"bank": 237}`:          "bank: expected text in double quotes",
		`{"nsa": 1}`:             "nsa: the key is unknown",
		`{"nextNsa": "1"}`:       "nextNsa: the value has the wrong form",
		"{\n\"bank\": \"033\",}": "line 2: this is not valid JSON",
		"Nome;Valor":             "line 1: this is not valid JSON",
		"":                       "line 1: this is not valid JSON",
		`[]`:                     "expected a JSON object",
	} {
		if err := decodeAccount([]byte(text), new(account.BankAccount)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
