package locale

import (
	"regexp"
	"strings"
)

// A Translator is [Locale.Translate] for the rows of a long list, where most messages have been seen before.
// It is for one goroutine.
type Translator struct {
	locale Locale
	known  map[string]string
}

// Translator returns a new one.
func (l Locale) Translator() *Translator { return &Translator{locale: l, known: map[string]string{}} }

const maxKnown = 1_000

// otherPayment matches how a reason names a payment, which is all that tells one repeat's reason from the next.
var otherPayment = regexp.MustCompile(`payment ([0-9a-f-]{36}) \(number (\d+) of`)

// These stand for that payment in what is remembered.
const anyID, anyNumber = "ffffffff-ffff-ffff-ffff-ffffffffffff", "918273645546372819"

// Translate gives what [Locale.Translate] does.
func (t *Translator) Translate(english string) string {
	if t.locale != Portuguese {
		return english
	}
	at := otherPayment.FindStringSubmatchIndex(english)
	if at == nil {
		return t.recall(english)
	}
	id, number := english[at[2]:at[3]], english[at[4]:at[5]]
	text := t.recall(english[:at[2]] + anyID + english[at[3]:at[4]] + anyNumber + english[at[5]:])
	return strings.Replace(strings.Replace(text, anyID, id, 1), anyNumber, number, 1)
}

func (t *Translator) recall(english string) string {
	text, ok := t.known[english]
	if !ok {
		if len(t.known) == maxKnown {
			clear(t.known)
		}
		text = t.locale.Translate(english)
		t.known[english] = text
	}
	return text
}
