package cnab

import (
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/message"
)

// A draft is a record being written. It keeps its first error.
type draft struct {
	columns [RecordLength]byte
	err     error
	accents bool // some value was not ASCII
}

func draftFrom(columns string) draft {
	var d draft
	copy(d.columns[:], columns)
	return d
}

func newDetail(segment byte) draft {
	d := draftFrom(blankRecord)
	d.columns[segmentCode.From-1] = segment
	return d
}

// set writes a value, zero-filled on the left if the field is numeric and
// blank-filled on the right if not. A value that does not fit is an error.
func (d *draft) set(f Field, value string) {
	if f.From == 0 {
		return
	}
	if value != "" && !isPlain(value) {
		value, d.accents = toColumns(strings.Map(blankForControl, value)), true
	}
	field := d.columns[f.From-1 : f.To]
	spare := len(field) - len(value)
	switch {
	case spare < 0:
		d.overflow(f)
	case f.numeric:
		copy(field[:spare], allZeros)
		copy(field[spare:], value)
	default:
		copy(field, value)
		copy(field[len(value):], blankRecord)
	}
}

var allZeros = strings.Repeat("0", RecordLength)

func (d *draft) overflow(f Field) {
	if d.err == nil {
		d.err = refusal(message.New("%s does not fit columns %s", message.Term(f.Name), f.Columns()))
	}
}

func (d *draft) setDate(f Field, date Date) {
	if len(date) != len(time.DateOnly) || f.width() != len("DDMMYYYY") || !isPlain(string(date)) {
		d.set(f, string(date))
		return
	}
	field := d.columns[f.From-1 : f.To]
	copy(field, date[8:])
	copy(field[2:], date[5:7])
	copy(field[4:], date[:4])
}

// setCut writes text that may lose its end without harm, such as a name.
func (d *draft) setCut(f Field, value string) {
	if f.exists() && len(value) > f.width() {
		runes := []rune(value)
		value = string(runes[:min(len(runes), f.width())])
	}
	d.set(f, value)
}

func (d *draft) setNumber(f Field, n int64) {
	if n < 0 || !f.numeric || f.From == 0 {
		d.set(f, strconv.FormatInt(n, 10))
		return
	}
	field := d.columns[f.From-1 : f.To]
	copy(field, allZeros)
	for i := len(field) - 1; i >= 0 && n > 0; i-- {
		field[i], n = byte('0'+n%10), n/10
	}
	if n > 0 {
		d.overflow(f)
	}
}

// setPadded writes a number that may have letters, such as a CNPJ.
func (d *draft) setPadded(f Field, value string) {
	f.numeric = true
	d.set(f, value)
}

func (d *draft) setWithDigit(number, digit Field, value string) {
	n, dv, _ := strings.Cut(value, "-")
	d.set(number, n)
	if digit.exists() {
		d.set(digit, blankRecord[:max(0, digit.width()-len(dv))]+dv)
	}
}

func (d *draft) setDocument(typeField, f Field, taxID string) {
	d.set(typeField, documentTypeOf(taxID))
	d.setPadded(f, taxID)
}

func (d *draft) zero(fields ...Field) {
	for i := range fields {
		if f := &fields[i]; f.exists() {
			copy(d.columns[f.From-1:f.To], allZeros)
		}
	}
}

func blankForControl(r rune) rune {
	if r < ' ' {
		return ' '
	}
	return r
}
