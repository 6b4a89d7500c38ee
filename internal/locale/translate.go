package locale

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/remessa/remessa/splitter"
)

// Translate takes a message that is already written out in English: a reason from the
// journal, a problem in a file, an error. Those are stored, and given to programs, in
// English alone, so the format that one came from is found again by matching it.
//
// In a format's translation, %s marks a part that is a message too, and is translated in
// turn. %v marks a value, such as a name or an id, which is copied. What fits no format,
// such as a provider's own words or a reason that a person typed, stays as it is.
func (l Locale) Translate(english string) string {
	if l != Portuguese || english == "" {
		return english
	}
	if whole, ok := translateWhole(english); ok {
		return whole.text
	}
	t := translator{patterns: patternsIn(english), done: map[string]reading{}}
	return t.translate(english).text
}

// A reading is one way to translate a text.
type reading struct {
	text string
	// letters counts the English phrases that were recognised. A single word adds
	// nothing, since it may as well be part of a name.
	letters int
	// known means that the text is a message, a count, a date or a list of those.
	known bool
}

// maxReadings bounds the work on a text that a user has filled with separators.
const maxReadings = 2000

// A translator works on one message.
type translator struct {
	patterns []*pattern
	done     map[string]reading
	readings int
}

// translate returns the reading of a text that recognises the most of it.
func (t *translator) translate(english string) reading {
	if done, ok := t.done[english]; ok {
		return done
	}
	best, ok := translateWhole(english)
	if ok || isQuoted(english) {
		return best
	}
	for _, p := range t.patterns {
		for parts := range p.divisions(english) {
			if t.readings++; t.readings > maxReadings {
				return best
			}
			if r := t.fill(p, parts); r.letters > best.letters || r.known && !best.known && best.letters == 0 {
				best = r
			}
		}
	}
	t.done[english] = best
	return best
}

var (
	groupedNumber = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)
	dateAndTime   = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)( \d\d:\d\d(?::\d\d)?)?$`)
)

// translateWhole takes what has no parts: a fixed message, a count or a date.
func translateWhole(english string) (reading, bool) {
	if portuguese, ok := messages().portuguese[english]; ok && !strings.ContainsAny(english, "%|") {
		return reading{portuguese, phraseLength(english), true}, true
	}
	if groupedNumber.MatchString(english) {
		return reading{text: strings.ReplaceAll(english, ",", "."), known: true}, true
	}
	if found := dateAndTime.FindStringSubmatch(english); found != nil {
		return reading{text: Portuguese.Date(splitter.Date(found[1])) + found[2], known: true}, true
	}
	return reading{text: english}, false
}

func (t *translator) fill(p *pattern, parts []string) reading {
	r := reading{letters: p.letters, known: true}
	args := make([]any, 0, len(parts))
	for i, text := range parts {
		if strings.Contains(p.verbs[i], "*") {
			args = append(args, 0) // The width, which the text has already.
		}
		args = append(args, part{t, text, &r})
	}
	r.text = fmt.Sprintf(p.portuguese, args...)
	r.known = r.known || p.letters > 0
	return r
}

// A part is what stood in the place of a verb.
type part struct {
	translator *translator
	text       string
	of         *reading
}

// Format implements [fmt.Formatter].
func (p part) Format(w fmt.State, verb rune) {
	r := reading{text: p.text}
	switch verb {
	case 's':
		r = p.translator.translate(p.text)
	case 'd':
		r.text = strings.ReplaceAll(p.text, ",", ".")
	}
	p.of.letters += r.letters
	p.of.known = p.of.known && r.known
	_, _ = io.WriteString(w, r.text)
}
