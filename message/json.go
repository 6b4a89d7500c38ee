package message

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// storedValue is one value in JSON. Only one of its members is set.
type storedValue struct {
	Text    string   `json:"text,omitempty"`
	Number  *int64   `json:"number,omitempty"`
	Count   *Count   `json:"count,omitempty"`
	Date    Date     `json:"date,omitempty"`
	Message *Message `json:"message,omitempty"`
}

type stored struct {
	Format string        `json:"format,omitempty"`
	Values []storedValue `json:"values,omitempty"`
}

// MarshalJSON keeps the format and the values apart. A value that is not an integer, a [Count],
// a [Date] or a message is kept as the text that %v gives.
func (m Message) MarshalJSON() ([]byte, error) {
	s := stored{Format: m.Format}
	for _, value := range m.Values {
		s.Values = append(s.Values, store(value))
	}
	return json.Marshal(s)
}

func store(value any) storedValue {
	switch v := value.(type) {
	case Message:
		return storedValue{Message: &v}
	case Carrier:
		return store(v.Message())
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

// UnmarshalJSON reads what [Message.MarshalJSON] wrote. It takes a JSON string as verbatim text.
func (m *Message) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*m = Verbatim(text)
		return nil
	}
	var s stored
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	*m = Message{Format: s.Format}
	for _, v := range s.Values {
		m.Values = append(m.Values, v.value())
	}
	return nil
}

func (v storedValue) value() any {
	switch {
	case v.Message != nil:
		return *v.Message
	case v.Number != nil:
		return *v.Number
	case v.Count != nil:
		return *v.Count
	case v.Date != "":
		return v.Date
	}
	return v.Text
}
