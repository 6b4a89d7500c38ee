package cnab

import (
	"fmt"
	"strings"
)

// RecordLength is the number of columns in every record.
const RecordLength = 240

// A Field is a named run of columns, counted from 1 and inclusive, as in the
// banks' manuals. The zero Field is one that a dialect does not have: it reads
// as empty and writing to it does nothing.
type Field struct {
	Name     string
	From, To int
	numeric  bool
}

func text(name string, from, to int) Field { return Field{Name: name, From: from, To: to} }

func digits(name string, from, to int) Field {
	return Field{Name: name, From: from, To: to, numeric: true}
}

func (f *Field) move(from, to int) { f.From, f.To = from, to }

func (f *Field) exists() bool { return f.From > 0 }

func (f Field) width() int { return f.To - f.From + 1 }

// Columns gives the position as the manuals print it, such as "120-134".
func (f Field) Columns() string {
	switch f.From {
	case 0:
		return ""
	case f.To:
		return fmt.Sprint(f.From)
	}
	return fmt.Sprintf("%d-%d", f.From, f.To)
}

// A record is one line of the file, brought to exactly 240 one-byte columns.
type record struct {
	columns string // Windows-1252, so that a byte is a column
	line    int
	saved   int  // the columns that it had in the file
	accents bool // some column is not ASCII
}

func (r *record) raw(f Field) string {
	if !f.exists() {
		return ""
	}
	return r.columns[f.From-1 : f.To]
}

// text returns a field in UTF-8, without the blanks around it.
func (r *record) text(f Field) string {
	s := trimBlanks(r.raw(f))
	if r.accents {
		return fromColumns(s)
	}
	return s
}

// number reports false unless every column of the field is a digit.
func (r *record) number(f Field) (int64, bool) {
	s := r.raw(f)
	var n int64
	for i := range len(s) {
		d := s[i] - '0'
		if d > 9 {
			return 0, false
		}
		n = n*10 + int64(d)
	}
	return n, s != ""
}

// unused reports whether a field holds nothing but blanks and zeros.
func (r *record) unused(f Field) bool { return isUnused(r.raw(f)) }

func (r *record) kind() byte { return r.columns[recordType.From-1] }

func (r *record) segment() byte { return r.columns[segmentCode.From-1] }

const eightBlanks = "        "

// trimBlanks is strings.Trim, quicker on the long padding that fills a record.
func trimBlanks(s string) string {
	for len(s) >= len(eightBlanks) && s[len(s)-len(eightBlanks):] == eightBlanks {
		s = s[:len(s)-len(eightBlanks)]
	}
	for s != "" && s[len(s)-1] == ' ' {
		s = s[:len(s)-1]
	}
	for s != "" && s[0] == ' ' {
		s = s[1:]
	}
	return s
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return s != ""
}

func isUnused(s string) bool {
	for i := range len(s) {
		if s[i] != ' ' && s[i] != '0' {
			return false
		}
	}
	return true
}

// withoutZeros drops leading zeros, but keeps at least width characters.
func withoutZeros(s string, width int) string {
	for len(s) > width && s[0] == '0' {
		s = s[1:]
	}
	return s
}

func zeroPadded(s string, width int) string {
	if len(s) >= width {
		return s
	}
	return strings.Repeat("0", width-len(s)) + s
}
