package search_test

import (
	"testing"

	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// FuzzQuery requires that the index leads to every payment that a query matches.
func FuzzQuery(f *testing.F) {
	for _, text := range []string{"conceição", "R$ 1.500,00", "529.982.247-25", "+55 (11) 98765-4321", "ana@example.com", "d'Ávila m", ""} {
		f.Add(text, "Maria da Conceição d'Ávila", text)
	}
	f.Fuzz(func(t *testing.T, typed, name, key string) {
		e := entryOf(t, payment.JSON, splitter.Payment{AmountCents: 150_000, Payee: splitter.Payee{Name: valid(name), PixKey: valid(key)}}, nil)
		q := search.Parse(typed)
		if indexed := inIndex(q, e); q.Matches(e) && q.Number != e.Number && !indexed {
			t.Fatal("it matches, and is not in the index")
		}
	})
}

// valid replaces what is not UTF-8, as every reader does.
func valid(text string) string { return string([]rune(text)) }
