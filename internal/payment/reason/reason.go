// Package reason says why a payment, a batch or sending is in its state. A reason is stored as a
// code and its values, and is put into words only when somebody reads it, in that reader's language.
//
// To add a reason, add a line to codes.go, its translation to internal/locale/pt-BR, and its code
// to docs/reference/reasons.md.
package reason

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/remessa/remessa/message"
)

// A Code names a kind of reason. Codes are stored and given to programs, so they never change.
type Code string

// A Reason is a code with its values. The zero Reason is none.
type Reason struct {
	Code Code
	// values is kept as JSON, as it is stored. So a Reason can be compared with ==, and
	// loading a payment decodes nothing.
	values string
}

// With returns a reason with this code. The values are those of the code's format. A string is
// the same in every language, and a [message.Message] or another Reason is translated.
func (c Code) With(values ...any) Reason {
	if len(values) == 0 {
		return Reason{Code: c}
	}
	return Reason{c, message.Message{Values: values}.Stored()}
}

// Saying is [Code.With] for a code whose one value is the whole sentence, such as [Rail].
// An empty message gives no reason.
func (c Code) Saying(m message.Message) Reason {
	if m.IsZero() {
		return Reason{}
	}
	return c.With(m)
}

// Words returns what a person typed as a reason. It is never translated.
func Words(typed string) Reason { return Typed.Saying(message.Verbatim(typed)) }

// IsZero reports whether there is no reason.
func (r Reason) IsZero() bool { return r.Code == "" }

// Message returns the reason as a sentence, to be written in any language.
func (r Reason) Message() message.Message {
	var m message.Message
	format, known := formats[r.Code]
	if !known || r.values != "" && json.Unmarshal([]byte(r.values), &m) != nil {
		return message.Verbatim(r.Stored()) // A damaged reason must not hide its payment.
	}
	m.Format = format
	if format == "%s" && len(m.Values) == 1 {
		if whole, ok := m.Values[0].(message.Message); ok {
			return whole
		}
	}
	return m
}

// String writes the reason in English.
func (r Reason) String() string { return r.Message().String() }

// SameAs reports whether two reasons tell the reader the same. Unlike ==, it also holds between a
// new reason and one that an upgrade rebuilt from text, whose values may be nested differently.
func (r Reason) SameAs(other Reason) bool { return r == other || r.String() == other.String() }

// StartsWithWords reports whether a reason with this code starts with what a person typed.
func (c Code) StartsWithWords() bool {
	switch c {
	case Typed, Subject, Declined, PaidAsWell, ReplacedByChoice, LeftOut, LeftOutByAnother:
		return true
	}
	return false
}

// Found returns the value that a file's reader found in a faulty field, or "" for any other reason.
func (r Reason) Found() string {
	if r.Code != Invalid {
		return ""
	}
	return foundIn(r.Message())
}

func foundIn(m message.Message) string {
	if strings.HasPrefix(m.Format, "found %q") && len(m.Values) > 0 {
		return fmt.Sprint(m.Values[0])
	}
	for _, value := range m.Values {
		if inner, ok := value.(message.Message); ok {
			if found := foundIn(inner); found != "" {
				return found
			}
		}
	}
	return ""
}

// Stored returns the reason as the journal keeps it: the code, then a space and the values if there are any.
func (r Reason) Stored() string {
	if r.values == "" {
		return string(r.Code)
	}
	return string(r.Code) + " " + r.values
}

// Scan reads what [Reason.Stored] wrote.
func (r *Reason) Scan(column any) error {
	stored, ok := column.(string)
	if !ok {
		return fmt.Errorf("a stored reason is a %T, not text", column)
	}
	code, values, _ := strings.Cut(stored, " ")
	*r = Reason{Code(code), values}
	return nil
}
