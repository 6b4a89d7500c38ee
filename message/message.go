// Package message holds a sentence for a person as an English format and its values, so that
// the sentence can be written later in the reader's language.
//
// A value that is a [Message], or an error that carries one, is translated in turn. Every other
// value is copied, so a payee named "Bill" or a reason that a person typed is never translated.
package message

import (
	"fmt"
	"strings"
)

// A Message is a sentence that is not yet written out. The zero Message is empty.
type Message struct {
	// Format is in English, with the verbs of [fmt], and names the message in a catalogue. In
	// "%d payment|%d payments", the first value chooses between the singular and the plural.
	// A Format without values has no verbs: it is written as it stands.
	Format string
	Values []any
}

// A Count is a number of things, which is written with separators: 490,000. A plain int, such
// as a line number, has none.
type Count int64

// A Date is a day as YYYY-MM-DD, which each language writes in its own order. A time may follow it.
type Date string

// New returns a message.
func New(format string, values ...any) Message { return Message{format, values} }

// Term returns the message for a fixed text that is held in a variable, such as the name of a state.
func Term[T ~string](english T) Message { return Message{Format: string(english)} }

// Terms lists several fixed texts, with commas between them.
func Terms(english []string) Message {
	terms := make([]Message, len(english))
	for i, text := range english {
		terms[i] = Term(text)
	}
	return Join(", ", terms...)
}

// Verbatim returns a message that is the same in every language, such as a provider's own words.
func Verbatim(text string) Message {
	if text == "" {
		return Message{}
	}
	return New("%s", text)
}

// Or returns somebody's own words verbatim, or another message if they said nothing.
func Or(words string, otherwise Message) Message {
	if words == "" {
		return otherwise
	}
	return Verbatim(words)
}

// Behind returns the message that a public English field was written from. If there is none,
// or a program has since changed the field, it returns the field's text verbatim.
func Behind(english string, m *Message) Message {
	if m == nil || m.String() != english {
		return Verbatim(english)
	}
	return *m
}

// Join puts a separator, such as "; ", between the messages that are not empty.
func Join(separator string, messages ...Message) Message {
	var values []any
	for _, m := range messages {
		if !m.IsZero() {
			values = append(values, m)
		}
	}
	if len(values) == 0 {
		return Message{}
	}
	return Message{"%s" + strings.Repeat(separator+"%s", len(values)-1), values}
}

// Cut undoes a [Join] of two messages.
func (m Message) Cut(separator string) (before, after Message, found bool) {
	if m.Format != "%s"+separator+"%s" || len(m.Values) != 2 {
		return Message{}, Message{}, false
	}
	before, hasBefore := m.Values[0].(Message)
	after, hasAfter := m.Values[1].(Message)
	return before, after, hasBefore && hasAfter
}

// Message makes a Message a [Carrier] of itself.
func (m Message) Message() Message { return m }

// IsZero reports whether the message is empty.
func (m Message) IsZero() bool { return m.Format == "" }

// String writes the message in English.
func (m Message) String() string { return m.In(English) }

// A Language says how messages are written in it.
type Language struct {
	// Formats maps an English format to its translation. A format that is missing stays in English.
	Formats map[string]string
	// Thousands separates the digits of a [Count].
	Thousands string
	// DayFirst writes a [Date] as DD/MM/YYYY.
	DayFirst bool
}

// English is the language of the formats themselves.
var English = &Language{Thousands: ","}

// In writes the message in a language.
func (m Message) In(l *Language) string {
	format, ok := l.Formats[m.Format]
	if !ok {
		format = m.Format
	}
	if len(m.Values) == 0 {
		return format
	}
	if singular, plural, ok := strings.Cut(format, "|"); ok {
		if format = plural; fmt.Sprint(m.Values[0]) == "1" {
			format = singular
		}
	}
	values := make([]any, len(m.Values))
	for i, value := range m.Values {
		values[i] = l.write(value)
	}
	return fmt.Sprintf(strings.ReplaceAll(format, "%w", "%s"), values...)
}

// write turns a value that depends on the language into text, and returns any other as it is.
func (l *Language) write(value any) any {
	switch v := value.(type) {
	case Carrier:
		return v.Message().In(l)
	case error:
		return Of(v).In(l)
	case Count:
		digits := fmt.Sprint(int64(v))
		for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
			digits = digits[:at] + l.Thousands + digits[at:]
		}
		return written(digits)
	case Date:
		if d := string(v); l.DayFirst && len(d) >= 10 && d[4] == '-' && d[7] == '-' {
			return d[8:10] + "/" + d[5:7] + "/" + d[:4] + d[10:]
		}
	}
	return value
}

// written is text that fits any verb, so that a Count can stand for %d.
type written string

func (w written) Format(out fmt.State, _ rune) { _, _ = out.Write([]byte(w)) }
