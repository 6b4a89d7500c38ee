package message

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// storedValue is one value in JSON. Only one of its members is set.
type storedValue struct {
	Text    string  `json:"text,omitempty"`
	Number  *int64  `json:"number,omitempty"`
	Count   *Count  `json:"count,omitempty"`
	Date    Date    `json:"date,omitempty"`
	Message *stored `json:"message,omitempty"`
}

type stored struct {
	Format string        `json:"format,omitempty"`
	Values []storedValue `json:"values,omitempty"`
}

// MarshalJSON writes the message as a string in English, which is what programs are given.
func (m Message) MarshalJSON() ([]byte, error) { return json.Marshal(m.String()) }

// UnmarshalJSON reads a string as verbatim text, and an object as [Message.Stored] wrote it.
func (m *Message) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*m = Verbatim(text)
		return nil
	}
	var s stored
	err := json.Unmarshal(data, &s)
	*m = s.message()
	return err
}

// Stored gives the format and the values as one line of JSON, or nothing for the zero Message. A value
// that is not an integer, a [Count], a [Date] or a message is kept as the text that %v gives.
func (m Message) Stored() string {
	if m.IsZero() && len(m.Values) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(m.stored()) // It holds only strings and integers.
	return string(encoded)
}

// Parse reads what [Message.Stored] wrote. Any other text is taken verbatim.
func Parse(text string) Message {
	var s stored
	if json.Unmarshal([]byte(text), &s) != nil || s.Format == "" && len(s.Values) == 0 {
		return Verbatim(text)
	}
	return s.message()
}

// Scan is [Parse] for a database.
func (m *Message) Scan(column any) error {
	*m = Parse(fmt.Sprintf("%s", column))
	return nil
}

func (m Message) stored() *stored {
	s := &stored{Format: m.Format}
	for _, value := range m.Values {
		s.Values = append(s.Values, store(value))
	}
	return s
}

func (s *stored) message() Message {
	m := Message{Format: s.Format}
	for _, v := range s.Values {
		m.Values = append(m.Values, v.value())
	}
	return m
}

func store(value any) storedValue {
	switch v := value.(type) {
	case Carrier:
		return storedValue{Message: v.Message().stored()}
	case error:
		return store(Of(v))
	case Count:
		return storedValue{Count: &v}
	case Date:
		return storedValue{Date: v}
	case fmt.Stringer:
		return storedValue{Text: v.String()}
	case []byte:
		return storedValue{Text: string(v)}
	}
	if v := reflect.ValueOf(value); v.CanInt() || v.CanUint() {
		return storedValue{Number: new(v.Convert(reflect.TypeFor[int64]()).Int())}
	}
	return storedValue{Text: fmt.Sprint(value)}
}

func (v storedValue) value() any {
	switch {
	case v.Message != nil:
		return v.Message.message()
	case v.Number != nil:
		return *v.Number
	case v.Count != nil:
		return *v.Count
	case v.Date != "":
		return v.Date
	}
	return v.Text
}
