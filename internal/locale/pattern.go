package locale

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A pattern recognises the messages that one format gives.
type pattern struct {
	portuguese string
	// texts are what stands before, between and after the verbs.
	texts, verbs []string
	longestText  string
	letters      int
}

var verb = regexp.MustCompile(`%(?:\[\d+\])?[-+#0-9*.]*[a-zA-Z]`)

// patterns has the most exact first, since of two equal readings the first is kept.
var patterns = sync.OnceValue(func() (list []*pattern) {
	for english, portuguese := range messages().portuguese {
		texts := verb.Split(english, -1)
		if len(texts) == 1 || strings.Contains(english, "|") || messages().composed[english] {
			continue
		}
		list = append(list, &pattern{
			portuguese: portuguese, texts: texts, verbs: verb.FindAllString(english, -1),
			longestText: slices.MaxFunc(texts, func(a, b string) int { return len(a) - len(b) }),
			letters:     phraseLength(strings.Join(texts, "")),
		})
	}
	slices.SortFunc(list, func(a, b *pattern) int {
		return cmp.Or(b.letters-a.letters, slices.Compare(b.texts, a.texts), slices.Compare(a.verbs, b.verbs))
	})
	return list
})

// phraseLength is zero for a single word, and for what only joins messages, such as "; ".
func phraseLength(text string) int {
	if !strings.Contains(text, " ") || strings.Trim(text, " ;:,.") == "" || text == " and " {
		return 0
	}
	return len(text)
}

// patternsIn returns the patterns that may fit a message, or a part of it.
func patternsIn(english string) (list []*pattern) {
	for _, p := range patterns() {
		if strings.Contains(english, p.longestText) {
			list = append(list, p)
		}
	}
	return list
}

// divisions yields each way in which the format can have given a message, as what stood for its verbs.
func (p *pattern) divisions(message string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		rest, starts := strings.CutPrefix(message, p.texts[0])
		rest, ends := strings.CutSuffix(rest, p.texts[len(p.verbs)])
		if starts && ends {
			p.divide(rest, nil, yield)
		}
	}
}

func (p *pattern) divide(rest string, parts []string, yield func([]string) bool) bool {
	i := len(parts)
	if i == len(p.verbs)-1 {
		return !fits(p.verbs[i], rest) || yield(append(parts, rest))
	}
	separator := p.texts[i+1]
	for end := 0; end < len(rest); end++ {
		skipped := strings.Index(rest[end:], separator)
		if skipped < 0 {
			break
		}
		end += skipped
		if fits(p.verbs[i], rest[:end]) && !p.divide(rest[end+len(separator):], append(parts, rest[:end]), yield) {
			return false
		}
	}
	return true
}

var number = regexp.MustCompile(`^-?\d+(,\d{3})*$`)

// fits reports whether a verb can have written a text.
func fits(verb, text string) bool {
	switch verb[len(verb)-1] {
	case 'd':
		return number.MatchString(text)
	case 'q':
		return isQuoted(text)
	}
	return true
}

func isQuoted(text string) bool {
	quoted, err := strconv.QuotedPrefix(text)
	return err == nil && quoted == text
}
