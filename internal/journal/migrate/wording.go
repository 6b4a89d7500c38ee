package migrate

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
)

// reworded maps a format that an earlier release stored to today's, which has the same values.
var reworded = map[string]string{
	"it has the same destination, amount and reference and date as %s":           "it has the same destination, amount, reference and date as %s",
	"it has the same destination, amount and reference, within five days, as %s": "it repeats %s",
	"it has the same destination, amount and date as %s":                         "it repeats %s",
	"it has the same destination, amount and barcode as %s":                      "it repeats %s",
	"the order of payment %s is missing or damaged":                              "the details of payment %s are missing or damaged",
	"the rail paid it, although it was %s":                                       "the rail paid it, although it was %s: check that it was not sent again",

	"its seu número names %d open payments: quote the nosso número":                                            reason.Formats()[reason.SeveralTargets],
	"no earlier payment of this payer has this nosso número and seu número":                                    reason.Formats()[reason.NoTarget],
	"its date has passed, and it may have been paid since the backup: release it only if it was accepted then": reason.Formats()[reason.DatePassed],

	"too late: the payment has been sent, and only the rail's answer or a finding resolves it": "too late: the payment has been sent, and only the rail's response or a finding resolves it",
	"the money came back; a PIX may be refunded in part, so check the amount at the bank":      "money came back, and Stark Bank does not say how much: check the statement",
}

// reword gives a message, and those inside it, today's formats.
func reword(m message.Message) message.Message {
	m.Format, m.Values = cmp.Or(reworded[m.Format], m.Format), slices.Clone(m.Values)
	for i, value := range m.Values {
		if inner, ok := value.(message.Message); ok {
			m.Values[i] = reword(inner)
		}
	}
	return m
}

// messageOf finds the format and the values of a text that was stored in English. What fits no format is kept verbatim.
func messageOf(text string) message.Message { return reword(newMatcher(text).read(text).message) }

// reasonOf finds the code and the values of a reason that formats 1 and 2 stored as English text. A
// text that fits no code gets the code otherwise.
func reasonOf(text string, otherwise reason.Code) reason.Reason {
	if text == "" {
		return reason.Reason{}
	}
	m := newMatcher(text)
	for _, p := range m.patterns {
		if p.code == "" || p.code.StartsWithWords() != otherwise.StartsWithWords() {
			continue
		}
		if r := m.bestReading(text, p); r.known {
			return p.code.With(reword(r.message).Values...)
		}
	}
	if otherwise.StartsWithWords() {
		return otherwise.Saying(message.Verbatim(text))
	}
	return otherwise.Saying(messageOf(text))
}

// A pattern recognises the texts that one format gives.
type pattern struct {
	format string
	// code is set if the format is that of a reason.
	code reason.Code
	// texts are what stands before, between and after the verbs.
	texts, verbs []string
	// nested marks the values that are messages themselves. The others, such as a batch's id, are copied.
	nested []bool
	// weight is how much text a match recognises.
	weight int
}

var verb = regexp.MustCompile(`%(?:\[\d+\])?[-+#0-9.]*[a-zA-Z]`)

// patterns has one for each format in the catalogue, the most exact first.
var patterns = sync.OnceValue(func() (list []*pattern) {
	codes := map[string]reason.Code{}
	for code, format := range reason.Formats() {
		codes[format] = code
	}
	for _, joined := range []string{"%s: %s", "%s; %s", "%s, %s"} {
		list = append(list, newPattern(joined, joined, ""))
	}
	catalogue := locale.Portuguese.Language().Formats
	for old, today := range reworded {
		list = append(list, newPattern(old, catalogue[today], codes[today]))
	}
	for format, translation := range catalogue {
		if format != "%s" && reworded[format] == "" && !strings.Contains(format, "|") {
			list = append(list, newPattern(format, translation, codes[format]))
		}
	}
	slices.SortFunc(list, func(a, b *pattern) int { return cmp.Or(b.weight-a.weight, cmp.Compare(a.format, b.format)) })
	return list
})

func newPattern(format, translation string, code reason.Code) *pattern {
	p := &pattern{format: format, code: code, texts: verb.Split(format, -1), verbs: verb.FindAllString(format, -1)}
	p.nested = make([]bool, len(p.verbs))
	probes := make([]any, len(p.verbs))
	for i := range probes {
		probes[i] = verbProbe{&p.nested[i]}
	}
	_ = fmt.Sprintf(strings.ReplaceAll(translation, "%w", "%s"), probes...)
	// A single word, or a short link such as "%s to %s", may as well be in a name or in a provider's own words.
	const longestLink = 8
	if text := strings.Join(p.texts, ""); strings.Contains(text, " ") && (p.texts[0] != "" || len(text) > longestLink) {
		p.weight = len(text)
	}
	return p
}

// A verbProbe learns whether a translation writes a value with %s, as it does a message, or with %v.
type verbProbe struct{ nested *bool }

func (v verbProbe) Format(_ fmt.State, verb rune) { *v.nested = verb == 's' }

// divisions yields each way in which a text can be cut into what stood for the verbs.
func (p *pattern) divisions(text string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if rest, starts := strings.CutPrefix(text, p.texts[0]); starts && strings.HasSuffix(text, p.texts[len(p.verbs)]) {
			p.divide(rest, nil, yield)
		}
	}
}

func (p *pattern) divide(rest string, parts []string, yield func([]string) bool) bool {
	if len(parts) == len(p.verbs) {
		return rest != "" || yield(parts)
	}
	after := p.texts[len(parts)+1]
	for end := range len(rest) + 1 {
		if left, found := strings.CutPrefix(rest[end:], after); found && !p.divide(left, append(parts, rest[:end]), yield) {
			return false
		}
	}
	return true
}

// A reading is one way to take a text as a message.
type reading struct {
	message message.Message
	weight  int
	// known means that the text fits a format with a weight, or that all of its parts are known.
	known bool
}

// A matcher reads one text and its parts.
type matcher struct {
	patterns []*pattern
	done     map[string]reading
	// tries bounds the work on a text that a user has filled with separators.
	tries int
}

func newMatcher(text string) *matcher {
	m := &matcher{done: map[string]reading{}, tries: 2_000}
	for _, p := range patterns() {
		if !slices.ContainsFunc(p.texts, func(part string) bool { return !strings.Contains(text, part) }) {
			m.patterns = append(m.patterns, p)
		}
	}
	return m
}

var dateAndTime = regexp.MustCompile(`^\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?$`)

// read returns the reading that recognises the most of a text.
func (m *matcher) read(text string) reading {
	if dateAndTime.MatchString(text) {
		return reading{message.New("%s", message.Date(text)), 0, true}
	}
	best, done := m.done[text]
	if done {
		return best
	}
	best.message = message.Verbatim(text)
	m.done[text] = best
	for _, p := range m.patterns {
		if r := m.bestReading(text, p); r.beats(best) {
			best = r
		}
	}
	m.done[text] = best
	return best
}

func (r reading) beats(other reading) bool {
	return r.weight > other.weight || r.weight == other.weight && r.known && !other.known
}

func (m *matcher) bestReading(text string, p *pattern) (best reading) {
	for parts := range p.divisions(text) {
		if m.tries--; m.tries < 0 {
			break
		}
		if r := m.fill(p, parts); r.beats(best) && r.message.String() == text {
			best = r
		}
	}
	return best
}

// fill gives a format its values. A part that does not fit its verb gives a message that reads differently.
func (m *matcher) fill(p *pattern, parts []string) reading {
	r := reading{message.Message{Format: p.format}, p.weight, true}
	for i, part := range parts {
		var value any = part
		switch {
		case strings.HasSuffix(p.verbs[i], "d"):
			n, _ := strconv.ParseInt(strings.ReplaceAll(part, ",", ""), 10, 64)
			if value = n; strings.Contains(part, ",") {
				value = message.Count(n)
			}
		case strings.HasSuffix(p.verbs[i], "q"):
			value, _ = strconv.Unquote(part)
		case p.nested[i]:
			inner := m.read(part)
			value, r.weight, r.known = inner.message, r.weight+inner.weight, r.known && inner.known
		default:
			r.known = false
		}
		r.message.Values = append(r.message.Values, value)
	}
	r.known = r.known || p.weight > 0
	return r
}
