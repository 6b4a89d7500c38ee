// Package locale writes for people, in English or in Brazilian Portuguese. A message is
// named by its English text, and its translation is in one of the files in pt-BR.
//
// A new sentence is one whole format, never joined with fmt or +:
//
//   - Text that is composed for the reader uses [Locale.Text], or {{t "…"}} in a template. "%d payment|%d
//     payments" gives a singular and a plural.
//   - A problem, a note or an error uses message.New or message.Errorf. In the translation, %s marks a message
//     and %v a value that is copied.
//   - One word that is put into a message uses message.Term, and has a line in words.toml.
//   - A format that a release has stored keeps its translation when it is reworded, and is listed in
//     testdata/retired.txt.
//   - Text that no person sees is listed in testdata/not-for-people.txt.
//
// A further language needs a [Locale], a folder of translations, an entry in translations, [Language] and
// printers, and a case in dateLayout.
package locale

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// A Locale is a language tag that remessa has messages for. The zero Locale is English.
type Locale string

// The locales.
const (
	English    Locale = "en"
	Portuguese Locale = "pt-BR"
)

// All lists the locales.
var All = []Locale{English, Portuguese}

var matcher = language.NewMatcher([]language.Tag{language.English, language.BrazilianPortuguese})

// Match returns the locale that best fits an Accept-Language header.
func Match(acceptLanguage string) Locale {
	_, i := language.MatchStrings(matcher, acceptLanguage)
	return All[i]
}

// UnmarshalText reads a setting such as "pt-BR", "pt_BR.UTF-8" or "en".
func (l *Locale) UnmarshalText(text []byte) error {
	name, _, _ := strings.Cut(string(text), ".")
	tag, err := language.Parse(name)
	_, i, confidence := matcher.Match(tag)
	if err != nil || confidence < language.High {
		return fmt.Errorf("found %q, expected one of %v", text, All)
	}
	*l = All[i]
	return nil
}

var printers = sync.OnceValue(func() map[Locale]*message.Printer {
	english := message.NewPrinter(language.English, message.Catalog(messages().catalog))
	return map[Locale]*message.Printer{
		"": english, English: english,
		Portuguese: message.NewPrinter(language.BrazilianPortuguese, message.Catalog(messages().catalog)),
	}
})

// Text is [fmt.Sprintf] in the locale's language, with numbers grouped in its way. A format such as
// "%d payment|%d payments" has a singular and a plural, and its first argument chooses.
func (l Locale) Text(format string, args ...any) string {
	return printers()[l].Sprintf(format, args...)
}

// Count writes a number of things: 490,000 or 490.000.
func (l Locale) Count(n int) string { return l.Text("%d", n) }

// Payments counts payments in words.
func (l Locale) Payments(n int) string { return l.Text("%d payment|%d payments", n) }

func (l Locale) dateLayout() string {
	if l == Portuguese {
		return "02/01/2006"
	}
	return time.DateOnly
}

// Date writes a day. What is not a valid date comes back as it is.
func (l Locale) Date(d splitter.Date) string {
	day, err := time.Parse(time.DateOnly, string(d))
	if err != nil {
		return string(d)
	}
	return day.Format(l.dateLayout())
}

// Minute writes a moment in São Paulo, to the minute.
func (l Locale) Minute(t time.Time) string {
	return t.In(calendar.SaoPaulo).Format(l.dateLayout() + " 15:04")
}

// Second writes a moment in São Paulo, to the second.
func (l Locale) Second(t time.Time) string {
	return t.In(calendar.SaoPaulo).Format(l.dateLayout() + " " + time.TimeOnly)
}

// Document writes a CPF or a CNPJ with its punctuation. Any other text comes back as it is.
func Document(taxID string) string {
	switch d := taxID; {
	case len(d) != len([]rune(d)):
	case len(d) == 11:
		return d[:3] + "." + d[3:6] + "." + d[6:9] + "-" + d[9:]
	case len(d) == 14:
		return d[:2] + "." + d[2:5] + "." + d[5:8] + "/" + d[8:12] + "-" + d[12:]
	}
	return taxID
}
