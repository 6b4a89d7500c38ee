package cnab

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLineBytes is the longest line that is read, trailing blanks included.
const MaxLineBytes = 4096

// endOfFile is the Ctrl-Z with which DOS programs end a text file.
const endOfFile = "\x1a"

// lineReader cuts a file into lines, whatever ends them.
type lineReader struct {
	input   *bufio.Reader
	scanner *bufio.Scanner
	number  int
	// unbroken is set for a file whose records follow each other with no line ends.
	unbroken bool
	// open is set when the file ends in the last line read, with no line end.
	open bool
}

func newLineReader(r io.Reader) *lineReader {
	l := &lineReader{
		input: bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxLineBytes),
	}
	l.scanner = bufio.NewScanner(l.input)
	l.scanner.Buffer(make([]byte, 64<<10), 64<<10)
	l.scanner.Split(l.split)
	return l
}

// start returns the first bytes of the file, from its first line with text.
func (l *lineReader) start() ([]byte, error) {
	head, err := l.input.Peek(MaxLineBytes)
	if err != nil && err != io.EOF { //nolint:errorlint // Peek returns io.EOF itself.
		return nil, err
	}
	head = bytes.TrimLeft(head, " \t\r\n")
	_, l.unbroken = recordEnd(head)
	return head, nil
}

// next returns the next line that is not blank. It is valid until the next call.
func (l *lineReader) next() ([]byte, bool) {
	for l.scanner.Scan() {
		l.number++
		line := bytes.TrimRight(l.scanner.Bytes(), endOfFile)
		if len(line) > 0 && (line[0] > ' ' || len(bytes.TrimSpace(line)) > 0) {
			return line, true
		}
	}
	return nil, false
}

func (l *lineReader) split(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) <= MaxLineBytes && !atEOF || len(data) == 0 {
		return 0, nil, nil
	}
	if l.unbroken {
		if end, ok := recordEnd(data); ok {
			return end, data[:end], nil
		}
	}
	end := lineEnd(data[:min(len(data), MaxLineBytes)])
	switch {
	case end >= 0 && bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	case end >= 0:
		return end + 1, data[:end], nil
	case len(data) > MaxLineBytes:
		return 0, nil, bufio.ErrTooLong
	}
	l.open = true
	return len(data), data, nil
}

// lineEnd is bytes.IndexAny for CR and LF, several times quicker.
func lineEnd(data []byte) int {
	lf := bytes.IndexByte(data, '\n')
	if lf >= 0 {
		data = data[:lf]
	}
	if cr := bytes.IndexByte(data, '\r'); cr >= 0 {
		return cr
	}
	return lf
}

// recordEnd finds where the first record ends when another follows at once. An
// accent may take more than a byte, so it looks on from byte 240 for the same
// bank code, a lot number and a record type.
func recordEnd(data []byte) (int, bool) {
	prefix := recordType.To
	for end := RecordLength; end+prefix <= len(data); end++ {
		this, next := data[:end], data[end:end+prefix]
		if lineEnd(this) >= 0 || end > RecordLength+countHighBytes(this) {
			break
		}
		if bytes.HasPrefix(next, data[:bankCode.To]) && isDigits(string(next)) && fills(this) {
			return end, true
		}
	}
	return 0, false
}

func countHighBytes(data []byte) int {
	n := 0
	for _, c := range data {
		n += int(c >> 7)
	}
	return n
}
