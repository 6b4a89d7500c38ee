package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/ingest/format"
	"github.com/remessa/remessa/message"
)

// A visitor is given what a file holds, whichever way it is saved.
type visitor interface {
	visitRow(*line) error
	// visitMerge is called after the last row.
	visitMerge(area)
	visitUnreadSheet(note message.Message)
}

// A line is a row that is not empty. It is valid until the next.
type line struct {
	number int
	hidden bool
	// cells are those that are filled, from left to right.
	cells []cell
	// width is the number of fields in a row of a CSV, and delimiter what parts them.
	width     int
	delimiter rune
}

type cellKind int

const (
	textCell cellKind = iota // as is every cell of a CSV
	numberCell
	dateCell // its text is YYYY-MM-DD
	// otherCell is a percentage, a truth value or the like.
	otherCell
	// uncalculatedCell is a formula that was saved without a value that can be trusted.
	uncalculatedCell
)

// A cell is empty if it has no text.
type cell struct {
	column int
	kind   cellKind
	text   string
	// A number has a value, of which its format shows so many decimals.
	value    float64
	decimals int
	// unformatted is the text without what its format adds, if that makes a difference. See [record.asWritten].
	unformatted string
	// label is what the format shows with the number, such as USD.
	label string
	// month is how a date is shown, if that is without its day.
	month string

	hidden, struck bool
	// mayBeStruck means that a rule strikes the cell through on a condition that cannot be worked out.
	mayBeStruck bool
}

// An area is a rectangle of cells, edges included.
type area struct{ left, top, right, bottom int }

// A place is a cell, a row if it has no column, or the file if it has neither.
type place struct {
	row, column int
	heading     string
}

// cellName gives a name such as C7. A whole row, or the file, has none.
func (at place) cellName() string {
	name, _ := excelize.CoordinatesToCellName(at.column, at.row)
	return name
}

func problem(at place, code cnab.Code, why message.Message) format.Problem {
	return format.Problem{Line: at.row, Cell: at.cellName(), Field: at.heading}.Because(code, why)
}

func expected(found string, what message.Message) message.Message {
	return message.New("found %q, expected %s", found, what)
}

// cleaned turns line breaks and unusual spaces into plain ones, and drops what cannot be seen.
func cleaned(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < unicode.MaxASCII:
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf):
			return -1
		}
		return r
	}, s))
}

var (
	// errorValue is what Excel or LibreOffice shows, in English or in Portuguese, in place of a value.
	errorValue = regexp.MustCompile(`^(#[A-ZÚ/0]+[!?]|#N/[AD]|#{3,}|Erro?:\d{3})$`)
	scientific = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+\d+$`)
)

// damage says what a spreadsheet has done to a cell that should be a name or a code, if anything.
func (c *cell) damage() message.Message {
	switch {
	case c.text == "":
	case errorValue.MatchString(c.text):
		return message.New("found the error %s in place of a value", c.text)
	case scientific.MatchString(c.text):
		return message.New("found %q: the spreadsheet took it for a number, and lost digits. Format the column as text, and type it again", c.text)
	case c.kind == dateCell || c.kind == otherCell || c.kind == numberCell && c.value != math.Trunc(c.value):
		return message.New("found %q: the spreadsheet took it for a date or a quantity. Format the column as text, and type it again", c.text)
	}
	return message.Message{}
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func zeroPadded(digits string, width int) string { return fmt.Sprintf("%0*s", width, digits) }
