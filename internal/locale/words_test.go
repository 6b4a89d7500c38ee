package locale

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/cnab"
)

// The scan for messages passes over single words, so each kind of them is looked for by how it is declared.
func TestEveryWordIsTranslated(t *testing.T) {
	sameInPortuguese := []string{"CEP", "ISPB", "NSA", "Renavam", "câmara", "competência", "convênio", "principal", "txid"}
	for _, kind := range []struct{ files, declaration string }{
		{"cnab/*.go", `\b(?:text|digits)\("([^"]+)", `},
		{"cnab/order.go", `AccountType = "(.+)"`},
		{"splitter/*.go", `Method = "(.+)"`},
		{"internal/payment/*.go", `\b(?:State|BatchState|Verb) = "([^"]+)"`},
		{"internal/payment/verdict.go", `note\("(\w+)"`},
		{"internal/auth/*.go", `Role = "(.+)"`},
		{"internal/operator/*.go", `Invalid\("(\w+)"`},
	} {
		project, found := os.DirFS("../.."), 0
		paths, _ := fs.Glob(project, kind.files)
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			text, err := fs.ReadFile(project, path)
			if err != nil {
				t.Fatal(err)
			}
			for _, groups := range regexp.MustCompile(kind.declaration).FindAllStringSubmatch(string(text), -1) {
				found++
				if word := groups[1]; messages().portuguese[word] == "" && !slices.Contains(sameInPortuguese, word) {
					t.Errorf("%s: add %q to pt-BR/words.toml", path, word)
				}
			}
		}
		if found == 0 {
			t.Errorf("nothing in %s matches %s", kind.files, kind.declaration)
		}
	}
}

func TestEveryCodesMeaningIsTranslated(t *testing.T) {
	const characters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for _, first := range characters {
		for _, second := range characters {
			if meaning := cnab.Code([]rune{first, second}).Meaning(); meaning != "" && messages().portuguese[meaning] == "" {
				t.Errorf("%c%c: %q is not translated", first, second, meaning)
			}
		}
	}
}
