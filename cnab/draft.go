package cnab

import (
	"strconv"
	"strings"

	"github.com/remessa/remessa/message"
)

// A draft is a record being written. It keeps its first error.
type draft struct {
	columns [RecordLength]byte
	err     error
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
	if !f.exists() {
		return
	}
	if !isPlain(value) {
		value = toColumns(strings.Map(blankForControl, value))
	}
	if len(value) > f.width() {
		if d.err == nil {
			d.err = refusal(message.New("%s does not fit columns %s", message.Term(f.Name), f.Columns()))
		}
		return
	}
	field := d.columns[f.From-1 : f.To]
	if !f.numeric {
		copy(field[copy(field, value):], blankRecord)
		return
	}
	start := len(field) - len(value)
	for i := range start {
		field[i] = '0'
	}
	copy(field[start:], value)
}

// setCut writes text that may lose its end without harm, such as a name.
func (d *draft) setCut(f Field, value string) {
	if f.exists() && len(value) > f.width() {
		runes := []rune(value)
		value = string(runes[:min(len(runes), f.width())])
	}
	d.set(f, value)
}

func (d *draft) setNumber(f Field, n int64) { d.set(f, strconv.FormatInt(n, 10)) }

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
	for _, f := range fields {
		d.setPadded(f, "")
	}
}

func blankForControl(r rune) rune {
	if r < ' ' {
		return ' '
	}
	return r
}
