package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/message"
)

const (
	delimiters = ";,\t|"
	// headBytes is how far into a CSV its headings are sought.
	headBytes   = 32 << 10
	maxRowBytes = 64 << 10
)

var (
	cnabHeader = regexp.MustCompile(`^\d{3}00000 `)
	// tableStart is a first line with a delimiter where no bank's file, markup or binary file has one.
	tableStart = regexp.MustCompile(`^[^<%\x00-\x1f]{0,31}[;,\t][^\x00]*$`)
)

// IsCSV reports whether a file that starts so is a spreadsheet saved as text.
func IsCSV(head []byte) bool {
	text, _ := io.ReadAll(cnab.WithoutBOM(bytes.NewReader(head)))
	text = bytes.TrimLeft(text, " \r\n")
	if cnabHeader.Match(text) {
		return false
	}
	_, headings := delimiterOf(string(text))
	return headings > 0 || tableStart.Match(text)
}

// delimiterOf returns the delimiter that gives some line the most headings. That makes
// Excel's "sep=;" a title like any other.
func delimiterOf(head string) (delimiter rune, headings int) {
	delimiter = ';'
	for line := range strings.FieldsFuncSeq(head, func(r rune) bool { return r == '\r' || r == '\n' }) {
		line, _ = cnab.DecodeText(line)
		for _, candidate := range delimiters {
			count := 0
			for heading := range strings.SplitSeq(line, string(candidate)) {
				if _, known := fieldOf(heading); known {
					count++
				}
			}
			if count > headings {
				delimiter, headings = candidate, count
			}
		}
	}
	return delimiter, headings
}

func scanCSV(file io.Reader, v visitor) error {
	buffered := bufio.NewReaderSize(cnab.WithoutBOM(file), headBytes)
	head, err := buffered.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	l := line{}
	l.delimiter, _ = delimiterOf(string(head))
	input := &stepReader{Reader: &withoutEquals{Reader: buffered, delimiter: l.delimiter}, limit: maxRowBytes}
	if bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")) {
		input.Reader = returnsAsNewlines{input.Reader}
	}
	rows := csv.NewReader(input)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord, rows.TrimLeadingSpace = l.delimiter, -1, true, l.delimiter != '\t'

	breaksInCells := 0
	for {
		input.step()
		values, err := rows.Read()
		var syntax *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errLongStep):
			return &unreadable{row: l.number + 1, why: message.New("the row is longer than the limit of 64 KiB: a quotation mark may have been left open")}
		case errors.As(err, &syntax):
			_, more := rows.Read()
			return &unreadable{row: syntax.StartLine - breaksInCells, why: message.New(strayQuote), short: errors.Is(more, io.EOF) && errors.Is(err, csv.ErrQuote)}
		case err != nil:
			return err
		}
		start, _ := rows.FieldPos(0)
		l.number, l.width, l.cells = start-breaksInCells, len(values), l.cells[:0]
		for i, value := range values {
			breaks := strings.Count(value, "\n")
			// Two stray quotes make one cell of all that lies between them.
			if breaks > 0 && strings.Count(value, string(l.delimiter)) >= max(len(values)-1, 1) {
				return &unreadable{row: l.number, why: message.New(strayQuote)}
			}
			breaksInCells += breaks
			text, _ := cnab.DecodeText(value)
			if text = cleaned(text); text != "" {
				l.cells = append(l.cells, cell{column: i + 1, text: text})
			}
		}
		if len(l.cells) == 0 {
			continue
		}
		if err := v.visitRow(&l); err != nil {
			return err
		}
	}
}

const strayQuote = "a quotation mark is out of place, so the cells cannot be told apart: remove it, or save the file again from a spreadsheet program"

// returnsAsNewlines is for Excel on a Mac, which can end its lines with a carriage return alone.
type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

var errLongStep = errors.New("too much was read in one step")

// A stepReader bounds what a parser may gather for one row or token.
type stepReader struct {
	io.Reader
	limit, read int
}

func (r *stepReader) step() { r.read = 0 }

func (r *stepReader) Read(p []byte) (int, error) {
	if r.read > r.limit {
		return 0, errLongStep
	}
	n, err := r.Reader.Read(p)
	r.read += n
	return n, err
}
