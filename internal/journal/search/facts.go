package search

import (
	"slices"
	"strings"
	"unicode"
)

// maxWords bounds the size of the query to the database.
const maxWords = 12

// Facts are a name and other values that one payment must have together, as in "jose 4200".
type Facts struct {
	// Name is nil if only values were typed.
	Name *Name
	// Values has, for each value, every term that it may be.
	Values [][]Term
}

// parseFacts takes each word that has a digit or an @ for a value, and the rest for a name.
// It returns nil unless that gives at least two facts.
func parseFacts(text string) *Facts {
	words := strings.Fields(strings.ReplaceAll(fold(text), "r$", " "))
	if len(words) > maxWords {
		return nil
	}
	var facts Facts
	var name []string
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if isAreaCode(word) && len(words) > 0 {
			word, words = word+" "+words[0], words[1:]
		}
		if strings.ContainsFunc(word, func(r rune) bool { return unicode.IsDigit(r) || r == '@' }) {
			facts.Values = append(facts.Values, termsOf(strings.TrimRight(word, ",;")))
		} else {
			name = append(name, word)
		}
	}
	facts.Name = parseName(strings.Join(name, " "))
	if len(facts.Values) == 0 || len(facts.Values) == 1 && facts.Name == nil {
		return nil
	}
	return &facts
}

func isAreaCode(word string) bool {
	return strings.HasPrefix(word, "(") && strings.HasSuffix(word, ")")
}

func (f *Facts) match(name foldedName, terms []Term) bool {
	lacks := func(value []Term) bool { return !hasAny(terms, value) }
	return (f.Name == nil || f.Name.matches(name)) && !slices.ContainsFunc(f.Values, lacks)
}

func hasAny(terms, wanted []Term) bool {
	return slices.ContainsFunc(terms, func(t Term) bool { return slices.Contains(wanted, t) })
}
