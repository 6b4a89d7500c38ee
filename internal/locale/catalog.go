package locale

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message/catalog"
)

//go:embed pt-BR/*.toml
var files embed.FS

type translations struct {
	// portuguese is keyed by the English format.
	portuguese map[string]string
	catalog    *catalog.Builder
}

// messages are read on first use, so that a command which writes none does not wait for them.
var messages = sync.OnceValue(func() *translations {
	t, err := load()
	if err != nil {
		panic(err) // The files are embedded, and a test reads them.
	}
	return t
})

func load() (*translations, error) {
	t := &translations{portuguese: map[string]string{}, catalog: catalog.NewBuilder()}
	names, _ := fs.Glob(files, "pt-BR/*.toml")
	for _, name := range names {
		var entries map[string]string
		if _, err := toml.DecodeFS(files, name, &entries); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for english, portuguese := range entries {
			t.portuguese[english] = portuguese
			err := errors.Join(
				t.catalog.Set(language.English, english, messageOf(english)),
				t.catalog.Set(language.BrazilianPortuguese, english, messageOf(portuguese)))
			if err != nil {
				return nil, fmt.Errorf("%s: %q: %w", name, english, err)
			}
		}
	}
	return t, nil
}

func messageOf(format string) catalog.Message {
	if one, other, hasPlural := strings.Cut(format, "|"); hasPlural {
		// CLDR's "one" would give "0 pagamento", which nobody writes.
		return plural.Selectf(1, "", "=1", one, plural.Other, other)
	}
	return catalog.String(format)
}
