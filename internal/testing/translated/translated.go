// Package translated checks that a real message comes out in Portuguese. It imports
// little, so that any package's tests can use it.
package translated

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/module"
	"github.com/remessa/remessa/message"
)

var (
	quoted = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|'[^']{1,6}'")
	// Ids, names and paths have digits, capitals or signs, and so are not words.
	lowerCase = regexp.MustCompile(`^[\p{Ll}'-]+$`)
)

func wordsOf(text string) (words []string) {
	for field := range strings.FieldsSeq(quoted.ReplaceAllString(text, " ")) {
		if word := strings.Trim(field, ".,;:()"); lowerCase.MatchString(word) {
			words = append(words, word)
		}
	}
	return words
}

// portuguese has every word that some translation uses.
var portuguese = sync.OnceValues(func() (map[string]bool, error) {
	dir, words := filepath.Join(module.Root(), "internal/locale/pt-BR"), map[string]bool{}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		var entries map[string]string
		if _, err := toml.DecodeFile(filepath.Join(dir, file.Name()), &entries); err != nil {
			return nil, err
		}
		for _, translation := range entries {
			for _, word := range wordsOf(translation) {
				words[word] = true
			}
		}
	}
	return words, err
})

// RequireMessage writes a message in Portuguese, and fails as [RequirePortuguese] does, or if a user's text was changed.
func RequireMessage(t testing.TB, m message.Carrier, usersTexts ...string) {
	t.Helper()
	english, text := locale.English.Say(m), locale.Portuguese.Say(m)
	for _, own := range usersTexts {
		if strings.Count(text, own) != strings.Count(english, own) {
			t.Errorf("%q was changed when %q became %q", own, english, text)
		}
	}
	RequirePortuguese(t, text, usersTexts...)
}

// RequirePortuguese fails if a text has a word that no translation has, outside quotes and the users' own texts.
func RequirePortuguese(t testing.TB, text string, usersTexts ...string) {
	t.Helper()
	known, err := portuguese()
	if err != nil {
		t.Fatal(err)
	}
	ours := text
	for _, own := range usersTexts {
		ours = strings.ReplaceAll(ours, own, " ")
	}
	for _, word := range wordsOf(ours) {
		if !known[word] {
			t.Errorf("%q is not Portuguese, in %q", word, text)
			return
		}
	}
}
