package cnab

import (
	"encoding/binary"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/message"
)

var blankRecord = strings.Repeat(" ", RecordLength)

// plainPrefix counts the printable ASCII at the start of s, eight bytes at a time.
func plainPrefix(s string) int {
	const each = 0x0101010101010101
	rest := s
	for ; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64([]byte(rest[:8]))
		if (word|(word-' '*each))&(0x80*each) != 0 {
			break
		}
	}
	for rest != "" && rest[0] >= ' ' && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(s) - len(rest)
}

func isPlain(s string) bool { return plainPrefix(s) == len(s) }

func plainRecord(line string) record {
	if len(line) < RecordLength {
		return record{columns: line + blankRecord[len(line):], saved: len(line)}
	}
	return record{columns: line, saved: len(line)}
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
	if isPlain(s) {
		return s
	}
	decoded := make([]byte, 0, 128)
	for _, c := range []byte(s) {
		if c < utf8.RuneSelf {
			decoded = append(decoded, c)
		} else {
			decoded = utf8.AppendRune(decoded, charmap.Windows1252.DecodeByte(c))
		}
	}
	return string(decoded)
}

func (r *record) overflows() bool { return trimBlanks(r.columns[RecordLength:]) != "" }

// unreadable describes what keeps a line from being a record, if anything.
func (r *record) unreadable() *Problem {
	for i := 0; r.accents && i < len(r.columns); i++ {
		if i += plainPrefix(r.columns[i:]); i < len(r.columns) && r.columns[i] < ' ' {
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
