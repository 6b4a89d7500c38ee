package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/internal/payment"
)

// fold returns a text in lower case and without accents.
func fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

func isPunctuationOrSpace(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// A foldedName is a payee's name as it is searched: folded words with one space between
// them, and then cutMark if the file may have cut it short.
type foldedName string

const (
	cutMark = "~"
	// cutFrom is the length of a name that fills CNAB's 30 columns, when the last is a space.
	cutFrom = 29
	// shortestEnding is how many letters of a cut name's last word must be left for it to stand for a whole word.
	shortestEnding = 3
	// shortestCutName is how many letters a cut name must have to stand for a whole name.
	shortestCutName = 20
)

// foldName drops punctuation, so that "davila" finds D'Ávila.
func foldName(name string, format payment.Format) foldedName {
	kept := make([]byte, 0, 64)
	afterSpace := false
	for _, r := range fold(name) {
		switch {
		case r == '-' || unicode.IsSpace(r):
			afterSpace = len(kept) > 0
		case isPunctuationOrSpace(r):
		case afterSpace:
			kept, afterSpace = utf8.AppendRune(append(kept, ' '), r), false
		default:
			kept = utf8.AppendRune(kept, r)
		}
	}
	folded := string(kept)
	if format == payment.CNAB && utf8.RuneCountInString(name) >= cutFrom {
		folded += cutMark
	}
	return foldedName(folded)
}

// ending returns the last word of a name that may be cut, if enough is left of it.
func (n foldedName) ending() string {
	name, cut := strings.CutSuffix(string(n), cutMark)
	if !cut {
		return ""
	}
	last := name[strings.LastIndexByte(name, ' ')+1:]
	if utf8.RuneCountInString(last) < shortestEnding {
		return ""
	}
	return last
}

// A Name is typed words that must all be in a payee's name, in any order.
type Name struct {
	words []string
	// letters is the words run together.
	letters string
}

func parseName(text string) *Name {
	words := strings.FieldsFunc(fold(text), isPunctuationOrSpace)
	if len(words) == 0 {
		return nil
	}
	return &Name{words, strings.Join(words, "")}
}

// HasDigit reports whether the text is more likely a code than a name.
func (n *Name) HasDigit() bool { return strings.ContainsFunc(n.letters, unicode.IsDigit) }

func (n *Name) matches(name foldedName) bool {
	ending := name.ending()
	lacks := func(word string) bool {
		return !strings.Contains(string(name), word) && (ending == "" || !strings.HasPrefix(word, ending))
	}
	return !slices.ContainsFunc(n.words, lacks) || n.continues(name)
}

// continues reports whether the typed text is the whole of a name that was cut short.
func (n *Name) continues(name foldedName) bool {
	start, cut := strings.CutSuffix(string(name), cutMark)
	if !cut || len(n.letters) < shortestCutName {
		return false
	}
	start = strings.ReplaceAll(start, " ", "")
	return utf8.RuneCountInString(start) >= shortestCutName && strings.HasPrefix(n.letters, start)
}

// A Filter passes [Keys] whose Name contains Word, or whose Ending is Ending.
type Filter struct{ Word, Ending string }

const maxFilters = 4

// Filters returns tests that a name must all pass if it matches, so that a database can
// leave out most names. The longest words, which are likely the rarest, come first.
func (n *Name) Filters() []Filter {
	var filters []Filter
	left := shortestCutName // What is typed after these letters may have been cut off.
	for _, word := range n.words {
		if left <= 0 {
			break
		}
		filters = append(filters, Filter{firstLetters(word, left), firstLetters(word, shortestEnding)})
		left -= utf8.RuneCountInString(word)
	}
	slices.SortStableFunc(filters, func(a, b Filter) int { return cmp.Compare(len(b.Word), len(a.Word)) })
	return filters[:min(len(filters), maxFilters)]
}

func firstLetters(word string, n int) string {
	letters := []rune(word)
	return string(letters[:min(n, len(letters))])
}
