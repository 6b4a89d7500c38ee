package jsonbatch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/message"
)

// Limits on a JSON batch. Nesting needs none: a value of the wrong shape is
// skipped within maxPaymentBytes.
const (
	maxFieldLength = 512
	maxAmountCents = 999_999_999_999_999
	// maxPaymentBytes limits the size of one payment, and so the decoder's memory.
	maxPaymentBytes = 1 << 20
)

var (
	errPaymentTooLarge = message.Errorf("a payment, or the space around one, is larger than 1 MiB")
	errTooMany         = message.Errorf("a batch may have 1,000,000 payments, and add up to 18 digits: send it in parts")
)

// countingReader counts the bytes and lines that the decoder reads.
type countingReader struct {
	r            io.Reader
	paymentBytes int
	newlines     int
	err          error // a read error, as opposed to invalid JSON
}

func (m *countingReader) Read(p []byte) (int, error) {
	if m.paymentBytes > maxPaymentBytes {
		return 0, errPaymentTooLarge
	}
	n, err := m.r.Read(p[:min(len(p), 64<<10)])
	m.paymentBytes += n
	m.newlines += bytes.Count(p[:n], []byte("\n"))
	if err != nil && !errors.Is(err, io.EOF) {
		m.err = err
	}
	return n, err
}

// A walker reads JSON token by token. A value of the wrong shape is noted and
// skipped, so that one pass finds every such fault. Bad syntax ends the walk.
type walker struct {
	*jsontext.Decoder
	counter *countingReader
	stopErr error
	// moreRejections counts those past the limit of the list.
	rejections     []format.Problem
	moreRejections int
	// sawNull is set while the member just read was a null.
	sawNull bool
}

func newWalker(r io.Reader) *walker {
	m := &countingReader{r: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	// The object method detects repeated keys itself, so that the walk can continue after one.
	return &walker{counter: m, Decoder: jsontext.NewDecoder(m, jsontext.AllowDuplicateNames(true))}
}

func (w *walker) token() jsontext.Token {
	if w.stopErr != nil {
		return jsontext.Null
	}
	token, err := w.ReadToken()
	if err != nil {
		w.stopErr = err
		return jsontext.Null
	}
	return token
}

// lineAt returns the line of a place ahead of the decoder, or at it.
func (w *walker) lineAt(ahead int64) int {
	return 1 + w.counter.newlines - bytes.Count(w.unreadFrom(ahead), []byte("\n"))
}

func (w *walker) unreadFrom(ahead int64) []byte {
	unread := w.UnreadBuffer()
	return unread[min(max(ahead, 0), int64(len(unread))):]
}

// at describes the value last read, or a key below it.
func (w *walker) at(key string) format.Problem {
	pointer := string(w.StackPointer()) + key
	if len(pointer) > maxFieldLength {
		pointer = strings.ToValidUTF8(pointer[:maxFieldLength], "")
	}
	p := format.Problem{Line: w.lineAt(0), Pointer: pointer, Field: pointer}
	if rest, ok := strings.CutPrefix(pointer, "/payments/"); ok {
		index, _, _ := strings.Cut(rest, "/")
		if n, err := strconv.Atoi(index); err == nil {
			p.Sequence = n + 1
		}
	}
	return p
}

func (w *walker) fault(key string, code cnab.Code, why message.Message) {
	if w.stopErr != nil {
		return
	}
	if len(w.rejections) == cnab.MaxProblems {
		w.moreRejections++
		return
	}
	w.rejections = append(w.rejections, w.at(key).Because(code, why))
}

// value returns the next value as it is written.
func (w *walker) value() jsontext.Value {
	if w.stopErr != nil {
		return nil
	}
	var value jsontext.Value
	value, w.stopErr = w.ReadValue()
	return value
}

func (w *walker) mismatch(value jsontext.Value, code cnab.Code, expected message.Message) {
	const shown = 40
	found := string(value[:min(len(value), shown)])
	if len(value) > shown {
		found = strings.ToValidUTF8(found, "") + "…"
	}
	w.fault("", code, message.New("found %s, expected %s", found, expected))
}

// enter reads the start of an object or an array, or notes what is there instead.
func (w *walker) enter(kind jsontext.Kind, expected message.Message) bool {
	if w.PeekKind() != kind {
		w.mismatch(w.value(), cnab.CodeFile, expected)
		return false
	}
	w.token()
	return w.stopErr == nil
}

// more reports whether the object or array has another member, and reads its end if not.
func (w *walker) more() bool {
	if kind := w.PeekKind(); w.stopErr == nil && kind != '}' && kind != ']' {
		return true
	}
	w.token()
	return false
}

// keys lists those of an object's keys that had a value.
type keys []string

// object calls member for each key, which reads the value or reports false for
// a key that it does not know. A null counts as left out.
func (w *walker) object(member func(key string) bool) (given keys, ok bool) {
	if !w.enter('{', message.New("an object")) {
		return nil, false
	}
	var nulls keys
	for w.more() {
		key := w.token().String()
		switch {
		case w.stopErr != nil:
		case slices.Contains(given, key) || slices.Contains(nulls, key):
			w.value()
			w.fault("", cnab.CodeFile, message.New("the key is repeated"))
		case member(key):
			given = append(given, key)
			if w.sawNull {
				given, nulls = given[:len(given)-1], append(nulls, key)
			}
		default:
			w.value()
			w.fault("", cnab.CodeFile, message.New("the key is unknown"))
		}
		w.sawNull = false
	}
	return given, w.stopErr == nil
}

// null reads a null, if that is what comes next.
func (w *walker) null() bool {
	w.sawNull = w.PeekKind() == 'n'
	if w.sawNull {
		w.token()
	}
	return w.sawNull
}

// require notes each key that the object just read did not have.
func (w *walker) require(given keys, prefix string, required ...string) {
	for _, key := range required {
		if !slices.Contains(given, key) {
			w.fault(prefix+"/"+key, cnab.CodeFile, message.New("the key is missing"))
		}
	}
}

func (w *walker) text(into *string) {
	if w.null() {
		return
	}
	if w.PeekKind() != '"' {
		w.mismatch(w.value(), cnab.CodeFile, message.New("a string"))
		return
	}
	*into = w.token().String()
	if utf8.RuneCountInString(*into) > maxFieldLength {
		*into = ""
		w.fault("", cnab.CodeFile, message.New("the text is longer than %d characters", maxFieldLength))
	}
}

func (w *walker) boolean(into *bool) {
	if w.null() {
		return
	}
	value := w.value()
	if *into = value.Kind() == 't'; !*into && value.Kind() != 'f' {
		w.mismatch(value, cnab.CodeFile, message.New("true or false"))
	}
}

// cents takes only plain digits: 100.0 or "100" may be reais, and is not guessed at.
func (w *walker) cents(into *int64, least int64) {
	if w.null() {
		return
	}
	value := w.value()
	n, err := strconv.ParseInt(string(value), 10, 64)
	if err != nil || n < least || n > maxAmountCents {
		w.mismatch(value, cnab.CodeAmount, message.New("an integer number of cents, from %d to 15 digits", least))
		return
	}
	*into = n
}

// syntaxProblem describes why the walk ended early.
func (w *walker) syntaxProblem() (p format.Problem, truncated bool) {
	p = w.at("")
	why := message.New("the JSON is not valid: %s", w.stopErr)
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(w.stopErr, errPaymentTooLarge):
		why = message.Of(errPaymentTooLarge)
	case errors.Is(w.stopErr, errTooMany):
		why = message.Of(errTooMany)
	case errors.Is(w.stopErr, io.ErrUnexpectedEOF) || errors.Is(w.stopErr, io.EOF):
		p.Line, why, truncated = w.counter.newlines+1, message.New("the JSON stops short"), true
	case errors.As(w.stopErr, &syntax):
		ahead := syntax.ByteOffset - w.InputOffset()
		p.Line = w.lineAt(ahead)
		// The library explains only in English, so a translation quotes the text in place of that.
		near := fmt.Sprintf("%.12s", w.unreadFrom(ahead))
		why = message.New("the JSON is not valid at byte %[1]d: %[2]v", syntax.ByteOffset, syntax.Err, near)
	}
	return p.Because(cnab.CodeFile, why), truncated
}
