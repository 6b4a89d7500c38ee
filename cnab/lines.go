package cnab

import (
	"errors"
	"io"
	"strings"
)

// MaxLineBytes is the longest line that is read, trailing blanks included.
const MaxLineBytes = 4096

const (
	// endOfFile is the Ctrl-Z with which DOS programs end a text file.
	endOfFile  = "\x1a"
	blockBytes = 32 << 10
)

var errLongLine = errors.New("the line is too long")

// lineReader cuts a file into lines, whatever ends them. It turns a block at a
// time into a string, so that lines and fields cost no allocation of their own.
type lineReader struct {
	input  io.Reader
	buffer [blockBytes]byte
	unread string
	err    error // io.EOF once all the input is in unread
	number int
	// unbroken is set for a file whose records follow each other with no line ends.
	unbroken bool
	// open is set when the file ends in the last line read, with no line end.
	open bool
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{input: WithoutBOM(r)}
}

// fill makes sure that unread has more than the longest line, or all that is left.
func (l *lineReader) fill() {
	if len(l.unread) > MaxLineBytes || l.err != nil {
		return
	}
	size := copy(l.buffer[:], l.unread)
	for size < len(l.buffer) && l.err == nil {
		var n int
		n, l.err = l.input.Read(l.buffer[size:])
		size += n
	}
	l.unread = string(l.buffer[:size])
}

// failure returns what kept the file from being read to its end.
func (l *lineReader) failure() error {
	if l.err == io.EOF { //nolint:errorlint // A reader returns io.EOF itself.
		return nil
	}
	return l.err
}

// start returns the first bytes of the file, from its first line with text.
func (l *lineReader) start() (string, error) {
	l.fill()
	head := strings.TrimLeft(l.unread, " \t\r\n")
	_, l.unbroken = recordEnd(head)
	return head, l.failure()
}

// next returns the next line that is not blank.
func (l *lineReader) next() (string, bool) {
	for l.fill(); l.unread != "" && l.failure() == nil; l.fill() {
		line := strings.TrimRight(l.cut(), endOfFile)
		if line != "" && (line[0] > ' ' || strings.TrimSpace(line) != "") {
			return line, true
		}
	}
	return "", false
}

func (l *lineReader) cut() (line string) {
	l.number++
	data := l.unread
	if l.unbroken {
		if end, ok := recordEnd(data); ok {
			l.unread = data[end:]
			return data[:end]
		}
	}
	end := lineEnd(data[:min(len(data), MaxLineBytes)])
	switch {
	case end >= 0 && strings.HasPrefix(data[end:], "\r\n"):
		line, l.unread = data[:end], data[end+2:]
	case end >= 0:
		line, l.unread = data[:end], data[end+1:]
	case len(data) > MaxLineBytes:
		l.err = errLongLine
	default:
		line, l.unread, l.open = data, "", true
	}
	return line
}

// lineEnd is strings.IndexAny for CR and LF, several times quicker.
func lineEnd(data string) int {
	lf := strings.IndexByte(data, '\n')
	if lf >= 0 {
		data = data[:lf]
	}
	if cr := strings.IndexByte(data, '\r'); cr >= 0 {
		return cr
	}
	return lf
}

// recordEnd finds where the first record ends when another follows at once. An
// accent may take more than a byte, so it looks on from byte 240 for the same
// bank code, a lot number and a record type.
func recordEnd(data string) (int, bool) {
	prefix := recordType.To
	for end := RecordLength; end+prefix <= min(len(data), MaxLineBytes); end++ {
		this, next := data[:end], data[end:end+prefix]
		if lineEnd(this) >= 0 || end > RecordLength+countHighBytes(this) {
			break
		}
		if strings.HasPrefix(next, data[:bankCode.To]) && isDigits(next) && fills(this) {
			return end, true
		}
	}
	return 0, false
}

func countHighBytes(data string) int {
	n := 0
	for i := range len(data) {
		n += int(data[i] >> 7)
	}
	return n
}
