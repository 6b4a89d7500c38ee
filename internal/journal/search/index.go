package search

import (
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/payment"
)

// Keys are the values under which the journal indexes a payment. They are a stored format.
type Keys struct {
	// Name is the payee's folded name.
	Name string
	// Ending is the first letters of the last word, if the file may have cut the name short.
	Ending string
	// Terms has each [Term.Key] once.
	Terms []string
}

// KeysOf returns a payment's keys. A payment has none once retention has removed its details.
func KeysOf(e *payment.Entry) Keys {
	name, terms := describe(e, nil)
	keys := Keys{Name: string(name), Ending: firstLetters(name.ending(), shortestEnding)}
	for _, term := range terms {
		keys.Terms = append(keys.Terms, term.Key())
	}
	slices.Sort(keys.Terms)
	keys.Terms = slices.Compact(keys.Terms)
	return keys
}

// maxKeyBytes keeps a key well under the size that PostgreSQL can index.
const maxKeyBytes = 200

// Key is the term as the index has it: short, valid UTF-8, and without NULs. Two terms may
// share a key, so a hit must be confirmed with [Query.Matches].
func (t Term) Key() string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(t[:min(len(t), maxKeyBytes)]), ""), "\x00", "")
}
