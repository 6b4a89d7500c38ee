package locale

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestEveryMessageIsTranslated(t *testing.T) {
	s := readSources(t)
	var missing []string
	for format, path := range s.formats {
		if messages().portuguese[format] == "" {
			missing = append(missing, fmt.Sprintf("%s: %q", path, format))
		}
	}
	slices.Sort(missing)
	if len(missing) > 0 {
		t.Errorf("add these to a file in pt-BR or, if no person reads them, to testdata/not-for-people.txt:\n%s", strings.Join(missing, "\n"))
	}
	if len(s.bare) > 0 {
		t.Errorf("put this text through {{t \"…\"}}:\n%s", strings.Join(s.bare, "\n"))
	}
}

func TestEveryMessageCarriesItsValues(t *testing.T) {
	s := readSources(t)
	for _, text := range slices.Sorted(maps.Keys(s.inEnglish)) {
		t.Errorf("%s: %q is written out in English: use message.New or, if no person reads it, add it to testdata/not-for-people.txt", s.inEnglish[text], text)
	}
	for _, call := range s.miscounted {
		t.Errorf("%s: it has more or fewer values than verbs", call)
	}
}

func TestEveryTranslationIsUsedAndStandsOnce(t *testing.T) {
	s, seen := readSources(t), map[string]string{}
	retired, err := os.ReadFile("testdata/retired.txt")
	if err != nil {
		t.Fatal(err)
	}
	for format := range strings.SplitSeq(string(retired), "\n") {
		s.literals[format] = true
	}
	names, _ := fs.Glob(files, "pt-BR/*.toml")
	for _, name := range names {
		var entries map[string]string
		if _, err := toml.DecodeFS(files, name, &entries); err != nil {
			t.Fatal(err)
		}
		for _, format := range slices.Sorted(maps.Keys(entries)) {
			if seen[format] != "" {
				t.Errorf("%q is in both %s and %s", format, seen[format], name)
			}
			seen[format] = name
			if s.formats[format] == "" && !s.literals[format] {
				t.Errorf("%s: %q is not used", name, format)
			}
		}
	}
}

func TestTranslationsKeepEveryArgument(t *testing.T) {
	for english, portuguese := range messages().portuguese {
		_, plural, _ := strings.Cut(english, "|")
		if plural != "" {
			english = plural
		}
		_, plural, _ = strings.Cut(portuguese, "|")
		if plural != "" {
			portuguese = plural
		}
		if want, got := verb.FindAllString(english, -1), verb.FindAllString(portuguese, -1); len(got) != len(want) {
			t.Errorf("%q has the verbs %v, and %q has %v", english, want, portuguese, got)
		}
	}
}
