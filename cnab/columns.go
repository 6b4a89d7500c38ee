package cnab

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/message"
)

var blankRecord = strings.Repeat(" ", RecordLength)

// A glyph is one character as a reader sees it.
type glyph struct {
	column byte // in Windows-1252
	// width is how many columns each measure gives it.
	width [measures]uint8
}

// narrow is the width of a glyph on which the measures agree.
var narrow = [measures]uint8{1, 1, 1, 1}

// Writers of UTF-8 disagree on what a column is.
const (
	byCharacter = iota
	byCodePoint // a decomposed accent counts apart
	byByte
	byComposedByte // padded by bytes, then decomposed when saved
	measures
)

// isPlain reports whether a line is all printable ASCII, eight bytes at a time.
func isPlain(line string) bool {
	const each = 0x0101010101010101
	var marks uint64
	for ; len(line) >= 8; line = line[8:] {
		word := binary.LittleEndian.Uint64([]byte(line[:8]))
		marks |= word | (word - ' '*each)
	}
	for _, c := range []byte(line) {
		marks |= uint64(c | (c - ' '))
	}
	return marks&(0x80*each) == 0
}

func plainRecord(line string) record {
	if len(line) < RecordLength {
		return record{columns: line + blankRecord[len(line):], saved: len(line)}
	}
	return record{columns: line, saved: len(line)}
}

func glyphsOf(line string) []glyph {
	text, name := DecodeText(line)
	decoded := []byte(text)
	glyphs := make([]glyph, 0, len(decoded))
	for len(decoded) > 0 {
		if len(decoded) > 1 && decoded[0] < utf8.RuneSelf && decoded[1] < utf8.RuneSelf {
			glyphs, decoded = append(glyphs, glyph{decoded[0], narrow}), decoded[1:]
			continue
		}
		size := norm.NFC.NextBoundary(decoded, true)
		if decoded[0] < utf8.RuneSelf && size == len(decoded) {
			size = 1
		}
		saved, composed := decoded[:size], norm.NFC.Bytes(decoded[:size])
		r, _ := utf8.DecodeRune(composed)
		g := glyph{column: toColumn(r), width: narrow}
		if name == "utf-8" {
			g.width = [measures]uint8{1, uint8(utf8.RuneCount(saved)), uint8(len(saved)), uint8(len(composed))} //nolint:gosec // norm ends a glyph within 128 bytes.
		}
		glyphs, decoded = append(glyphs, g), decoded[size:]
	}
	return glyphs
}

func toColumn(r rune) byte {
	if r == '\u00a0' {
		return ' ' // A no-break space comes from pasting.
	}
	if c, ok := charmap.Windows1252.EncodeRune(r); ok {
		return c
	}
	return '?'
}

func toColumns(s string) string {
	var b []byte
	for _, r := range norm.NFC.String(s) {
		b = append(b, toColumn(r))
	}
	return string(b)
}

func fromColumns(s string) string {
	decoded, _ := charmap.Windows1252.NewDecoder().String(s)
	return decoded
}

// fills reports whether some measure gives a line exactly 240 columns.
func fills(line string) bool {
	if len(line) == RecordLength {
		return true
	}
	var widths [measures]int
	for _, g := range glyphsOf(line) {
		for m, w := range g.width {
			widths[m] += int(w)
		}
	}
	return slices.Contains(widths[:], RecordLength)
}

// arrange lays glyphs out by one measure. The columns that a wide glyph took
// up come back as blanks at the end of its field.
func arrange(glyphs []glyph, measure int, fields []Field) record {
	var edges [RecordLength + 1]bool
	for _, f := range fields {
		edges[f.From-1], edges[f.To] = true, true
	}
	columns, position := make([]byte, 0, RecordLength), 0
	for _, g := range glyphs {
		if position <= RecordLength && edges[position] {
			columns = append(columns, blankRecord[len(columns):position]...)
		}
		columns = append(columns, g.column)
		position += int(g.width[measure])
	}
	r := plainRecord(string(columns))
	r.saved, r.accents = position, !isPlain(r.columns)
	return r
}

// misfits counts the fields that look out of place: a number that is partly
// blank or not a number, text that starts late or has the next field's start
// at its end, data past the last column.
func misfits(r *record, fields []Field) int {
	n := 0
	if r.overflows() {
		n++
	}
	for _, f := range fields {
		s := r.raw(f)
		spilled := s[len(s)-1] != ' ' && strings.Contains(s, "  ")
		if trimBlanks(s) != "" && (f.numeric && !isDigits(s) || s[0] == ' ' || spilled) {
			n++
		}
	}
	return n
}

func (r *record) overflows() bool { return trimBlanks(r.columns[RecordLength:]) != "" }

// An aligner brings a file's lines to 240 columns.
type aligner struct {
	// strikes counts, for each measure, the lines that it fitted worse than another.
	strikes [measures]int
}

// align tries a line with accents by each measure. The one that puts the fields
// in place wins; among equals, the one that has suited the file so far, and
// then one that gives exactly 240 columns. fieldsOf places a record from its
// first, unaccented columns.
func (a *aligner) align(line string, fieldsOf func(*record) []Field) record {
	if isPlain(line) {
		return plainRecord(line)
	}
	glyphs := glyphsOf(line)
	rough := arrange(glyphs, byCharacter, nil)
	if !slices.ContainsFunc(glyphs, func(g glyph) bool { return g.width != narrow }) {
		return rough
	}
	fields := fieldsOf(&rough)
	var candidates [measures]record
	var costs [measures][3]int
	best := byCharacter
	for m := range measures {
		candidates[m] = arrange(glyphs, m, fields)
		costs[m] = [3]int{misfits(&candidates[m], fields), a.strikes[m], 1}
		if candidates[m].saved == RecordLength {
			costs[m][2] = 0
		}
		if slices.Compare(costs[m][:], costs[best][:]) < 0 {
			best = m
		}
	}
	for m := range measures {
		if costs[m][0] > costs[best][0] {
			a.strikes[m]++
		}
	}
	return candidates[best]
}

// unreadable describes what keeps a line from being a record, if anything.
func (r *record) unreadable() *Problem {
	if r.accents {
		if i := strings.IndexFunc(r.columns, func(c rune) bool { return c < ' ' }); i >= 0 {
			why := message.New("found the control character 0x%02X, expected text", r.columns[i])
			return new(r.problem(text("text", i+1, i+1), CodeFile, why))
		}
	}
	if r.overflows() {
		why := message.New("the line has %d columns, expected 240", r.saved)
		return new(r.problem(text("past the end", RecordLength+1, len(r.columns)), CodeFile, why))
	}
	return nil
}

// fieldsIn lists the fields of a record's layout struct.
func fieldsIn[Layout any](l Layout) []Field { return appendFields(nil, reflect.ValueOf(l)) }

func appendFields(fields []Field, v reflect.Value) []Field {
	switch {
	case v.Type() == reflect.TypeFor[Field]():
		f := Field{From: int(v.Field(1).Int()), To: int(v.Field(2).Int()), numeric: v.Field(3).Bool()}
		if f.exists() {
			fields = append(fields, f)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fields = appendFields(fields, v.Field(i))
		}
	}
	return fields
}

// fieldsOf lists the fields of a record that stands in the given lot.
func (d *dialect) fieldsOf(r *record, lot *Lot) []Field {
	switch {
	case r.kind() == typeFileHeader:
		return fieldsIn(d.fileHeader)
	case r.kind() == typeLotHeader:
		return fieldsIn(d.lotHeader)
	case r.kind() != typeDetail || lot == nil:
		return nil
	}
	switch r.segment() {
	case 'A':
		a := d.a
		if !d.payeeInA && lot.product != productPix {
			a.taxID, a.ispb, a.accountType = Field{}, Field{}, Field{}
		}
		return fieldsIn(a)
	case 'B':
		if lot.product == productPix {
			return fieldsIn(d.bPix)
		}
		return fieldsIn(d.b)
	case 'J':
		if !d.isJ52(r) {
			return fieldsIn(d.j)
		}
		j52 := d.j52
		if lot.product == productPixQR {
			j52.drawerTaxID, j52.drawerName = d.qrCode, d.qrTxID
		}
		return fieldsIn(j52)
	case 'N':
		if t := d.taxLayoutOf(r, lot.Forma); t != nil {
			return fieldsIn(*t)
		}
	case 'O':
		return fieldsIn(d.o)
	}
	return nil
}
