package system

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/chromedp/chromedp"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/testing/rig"
)

const (
	narrowScreen = 320
	wideScreen   = 1180
)

var (
	//go:embed testdata/page_faults.js
	pageFaults string
	//go:embed testdata/page_text.js
	pageText string
)

// look requires of the page what every page must be: it fits a small phone, its fields have labels, its
// text has AA contrast in light and dark, and in Portuguese it has no English. It keeps screenshots if
// REMESSA_TEST_SCREENSHOTS names a folder.
func (b *browser) look(name string) {
	b.t.Helper()
	language := locale.Locale(b.evaluate("document.documentElement.lang"))
	if language == locale.Portuguese {
		if words := englishIn(b.t, b.evaluate(pageText)); len(words) > 0 {
			b.t.Errorf("%s has the English words %q in:\n%s", name, words, b.evaluate("document.body.innerText"))
		}
	}
	for _, width := range []int64{narrowScreen, wideScreen} {
		b.do(chromedp.EmulateViewport(width, 500))
		if faults := b.evaluate(pageFaults); faults != "none" {
			b.t.Errorf("%s in %s at %d px: %s", name, language, width, faults)
		}
		if dir := os.Getenv("REMESSA_TEST_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			rig.Must(b.t, err)
			rig.Must(b.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%s-%d.png", name, language, width)), picture, 0o600))
		}
	}
}

var plainWord = regexp.MustCompile(`^[a-z']{2,}$`)

// wordsOf leaves out file names, ids and the like, which are not plain words.
func wordsOf(text string) (words []string) {
	for field := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(text, "|", " "))) {
		if word := strings.Trim(field, `.,:;?!()[]"“”`); plainWord.MatchString(word) {
			words = append(words, word)
		}
	}
	return words
}

// englishIn returns the words of a text that the project's English messages have, and no translation has.
func englishIn(t *testing.T, text string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(rig.Root(), "internal/locale/pt-BR/*.toml"))
	rig.Must(t, err)
	messages := map[string]string{}
	for _, file := range files {
		_, err := toml.DecodeFile(file, &messages)
		rig.Must(t, err)
	}
	inEnglish, inPortuguese := map[string]bool{}, map[string]bool{}
	for english, portuguese := range messages {
		for _, word := range wordsOf(english) {
			inEnglish[word] = true
		}
		for _, word := range wordsOf(portuguese) {
			inPortuguese[word] = true
		}
	}
	return slices.DeleteFunc(wordsOf(text), func(word string) bool { return !inEnglish[word] || inPortuguese[word] })
}
