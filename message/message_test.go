package message_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/remessa/remessa/message"
)

var portuguese = &message.Language{Thousands: ".", DayFirst: true, Formats: map[string]string{
	"held":                   "retido",
	"line %d: %w":            "linha %d: %w",
	"found %q in %s":         "em %[2]s há %[1]q",
	"%d payment|%d payments": "%d pagamento|%d pagamentos",
	"due on %s":              "vence em %s",
}}

func TestAMessageReadsTheSameAfterItIsStored(t *testing.T) {
	held := message.Errorf("held")
	for _, c := range []struct {
		message             message.Message
		english, portuguese string
	}{
		{message.Message{}, "", ""},
		{message.Term("100% sure|or not"), "100% sure|or not", "100% sure|or not"},
		{message.Verbatim("held"), "held", "held"},
		{message.New("found %q in %s", "held", message.Term("held")), `found "held" in held`, `em retido há "held"`},
		{message.New("found %q in %s", []byte("%w|"), ""), `found "%w|" in `, `em  há "%w|"`},
		{message.Of(message.Errorf("line %d: %w", uint16(1234), held)), "line 1234: held", "linha 1234: retido"},
		{message.Of(message.Errorf("line %d: %w", 0, io.EOF)), "line 0: EOF", "linha 0: EOF"},
		{message.Of(errors.Join(held, io.EOF)), "held\nEOF", "retido\nEOF"},
		{message.Of(fmt.Errorf("%w or %w", held, io.EOF)), "held or EOF", "held or EOF"},
		{message.New("%d payment|%d payments", message.Count(1)), "1 payment", "1 pagamento"},
		{message.New("%d payment|%d payments", message.Count(-123456)), "-123,456 payments", "-123.456 pagamentos"},
		{message.New("due on %s", message.Date("2027-01-05 10:00")), "due on 2027-01-05 10:00", "vence em 05/01/2027 10:00"},
		{message.Join("; ", message.Term("held"), message.Message{}, message.Verbatim("held")), "held; held", "retido; held"},
	} {
		data := c.message.Stored()
		for _, m := range []message.Message{c.message, message.Parse(data)} {
			if m.String() != c.english || m.In(portuguese) != c.portuguese {
				t.Errorf("%s gave %q and %q, want %q and %q", data, m, m.In(portuguese), c.english, c.portuguese)
			}
		}
	}
}

func TestProgramsGetEnglish(t *testing.T) {
	data, err := json.Marshal(message.New("line %d", 7))
	var read message.Message
	if err := errors.Join(err, json.Unmarshal(data, &read)); err != nil {
		t.Fatal(err)
	}
	if string(data) != `"line 7"` || read.String() != "line 7" {
		t.Errorf("it was written as %s, and read as %q", data, read)
	}
}

func TestParseTakesOtherTextVerbatim(t *testing.T) {
	for _, text := range []string{"", "100% paid", "null", "{}", `"quoted"`, `{"format":`} {
		if got := message.Parse(text).String(); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestErrorfWrapsOnlyWithW(t *testing.T) {
	if !errors.Is(message.Errorf("line %d: %w", 1, io.EOF), io.EOF) {
		t.Error("the wrapped error is lost")
	}
	if errors.Is(message.Errorf("line %d: %v", 1, io.EOF), io.EOF) {
		t.Error("an error that was only quoted is wrapped")
	}
}
