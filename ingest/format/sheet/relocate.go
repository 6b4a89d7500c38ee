package sheet

import (
	"fmt"
	"slices"

	"github.com/remessa/remessa/message"
)

// digitsJoined gives the field in which a check digit is written, together with its number.
var digitsJoined = map[field]field{accountDigitField: accountField, branchDigitField: branchField}

// Relocate rewrites the reason for which a payment was refused, so that it names no place of the original file
// as if it were in this workbook. The payment must be the next one added. "cell C7 (Chave): …" becomes
// "cell G2 (Chave PIX): …", and a place that has no cell here is left out.
func (w *Writer) Relocate(reason message.Message) message.Message {
	at, why, placed := reason.Cut(": ")
	switch {
	case !placed:
		return reason
	case at.Format == "line %d":
		return why
	case at.Format == "line %d, columns %s (%s)":
		return message.New("in the original file, %s", reason)
	case at.Format != "cell %s (%s)":
		return reason
	}
	heading := fmt.Sprint(at.Values[1])
	f, known := fieldOf(heading)
	if number, isDigit := digitsJoined[f]; isDigit {
		f = number
	}
	column := slices.Index(w.fields, f) + 1
	if !known || column == 0 {
		return why
	}
	return problem(place{row: w.rows + 1, column: column, heading: headings[f].in(w.locale)}, "", why).Placed()
}
