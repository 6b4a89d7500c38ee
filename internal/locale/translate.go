package locale

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/remessa/remessa/splitter"
)

// Translate takes a message that is already written out in English: a reason from the
// journal, a problem in a file, an error. Those are stored, and given to programs, in
// English alone, so the format that one came from is found again by matching it.
//
// In a format's translation, %s marks a part that is a message too, and is translated in
// turn. %v marks a value, such as a name or an id, which is copied. What fits no format,
// such as a provider's own words, stays as it is.
func (l Locale) Translate(english string) string {
	if l != Portuguese || english == "" {
		return english
	}
	t := translator{locale: l, done: map[string]translation{}}
	for _, p := range patterns() {
		if strings.Contains(english, p.longestText) {
			t.patterns = append(t.patterns, p)
		}
	}
	return t.translate(english).text
}

// A pattern recognises the messages that one format gives.
type pattern struct {
	format      string
	verbs       []string
	longestText string
	// letters is the length of the format's own text, without its verbs.
	letters int
	// Where a message can be divided in several ways, the first and the last are tried.
	matchers func() [2]*regexp.Regexp
}

var verb = regexp.MustCompile(`%(?:\[\d+\])?[-+#0-9*.]*[a-zA-Z]`)

var patterns = sync.OnceValue(func() (list []*pattern) {
	for format := range messages().portuguese {
		if !strings.Contains(format, "|") {
			list = append(list, newPattern(format))
		}
	}
	slices.SortFunc(list, func(a, b *pattern) int { return cmp.Or(b.letters-a.letters, strings.Compare(a.format, b.format)) })
	return list
})

func newPattern(format string) *pattern {
	texts := verb.Split(format, -1)
	p := &pattern{format: format, verbs: verb.FindAllString(format, -1), letters: len(strings.Join(texts, ""))}
	p.longestText = slices.MaxFunc(texts, func(a, b string) int { return len(a) - len(b) })
	compile := func(anything string) *regexp.Regexp {
		expression := regexp.QuoteMeta(texts[0])
		for i, v := range p.verbs {
			switch v[len(v)-1] {
			case 'd':
				expression += `(-?\d+)`
			case 'q':
				expression += `("(?:[^"\\]|\\.)*")`
			default:
				expression += anything
			}
			expression += regexp.QuoteMeta(texts[i+1])
		}
		return regexp.MustCompile(`(?s)^` + expression + `$`)
	}
	p.matchers = sync.OnceValue(func() [2]*regexp.Regexp { return [2]*regexp.Regexp{compile(`(.*?)`), compile(`(.*)`)} })
	return p
}

type translation struct {
	text string
	// letters counts how much of the English was recognised.
	letters int
}

// maxParts bounds the work on a text that a user has filled with separators.
const maxParts = 200

// A translator works on one message.
type translator struct {
	locale   Locale
	patterns []*pattern
	done     map[string]translation
}

// translate returns the reading of a text that recognises the most of it.
func (t *translator) translate(english string) translation {
	if known, ok := t.done[english]; ok {
		return known
	}
	best := translation{text: t.locale.value(english)}
	if len(t.done) >= maxParts || best.text != english || isQuoted(english) {
		return best
	}
	t.done[english] = best
	for _, p := range t.patterns {
		if !strings.Contains(english, p.longestText) {
			continue
		}
		for _, m := range p.matchers() {
			found := m.FindStringSubmatch(english)
			if found == nil {
				break
			}
			if reading := t.fill(p, found[1:]); reading.letters > best.letters {
				best = reading
			}
		}
	}
	t.done[english] = best
	return best
}

var isQuoted = regexp.MustCompile(`^"(?:[^"\\]|\\.)*"$`).MatchString

func (t *translator) fill(p *pattern, parts []string) translation {
	reading := translation{letters: p.letters}
	var args []any
	for i, text := range parts {
		if strings.Contains(p.verbs[i], "*") {
			args = append(args, 0) // The width, which the text has already.
		}
		args = append(args, part{t, text, &reading.letters})
	}
	reading.text = t.locale.Text(p.format, args...)
	return reading
}

// A part is what stood in the place of a verb.
type part struct {
	translator *translator
	text       string
	letters    *int
}

// Format implements [fmt.Formatter].
func (p part) Format(w fmt.State, verb rune) {
	reading := translation{text: p.text}
	if verb == 's' {
		reading = p.translator.translate(p.text)
	}
	*p.letters += reading.letters
	_, _ = io.WriteString(w, reading.text)
}

var (
	groupedNumber = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)
	dateAndTime   = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)( \d\d:\d\d(?::\d\d)?)?$`)
)

// value rewrites a count or a date, and returns any other text as it is.
func (l Locale) value(english string) string {
	if groupedNumber.MatchString(english) {
		return strings.ReplaceAll(english, ",", ".")
	}
	if found := dateAndTime.FindStringSubmatch(english); found != nil {
		return l.Date(splitter.Date(found[1])) + found[2]
	}
	return english
}
