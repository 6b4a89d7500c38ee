package sheet

import (
	"fmt"
	"regexp"
	"slices"
)

// placedReason matches a row's refusal as it is stored. It captures the heading, if the
// place is a cell, and the message.
var placedReason = regexp.MustCompile(`(?s)^(?:cell [A-Z]+\d+ \((.*?)\)|line \d+): (.*)$`)

var placedInCNAB = regexp.MustCompile(`^line \d+, columns `)

// digitsJoined gives the field in which a check digit is written, together with its number.
var digitsJoined = map[field]field{accountDigitField: accountField, branchDigitField: branchField}

// Relocate rewrites the reason for which a payment was refused, so that it names no place of the original file
// as if it were in this workbook. The payment must be the next one added. "cell C7 (Chave): …" becomes
// "cell G2 (Chave PIX): …", and a place that has no cell here is left out.
func (w *Writer) Relocate(reason string) string {
	parts := placedReason.FindStringSubmatch(reason)
	if parts == nil {
		if placedInCNAB.MatchString(reason) {
			return fmt.Sprintf("in the original file, %s", reason)
		}
		return reason
	}
	heading, message := parts[1], parts[2]
	f, known := fieldOf(heading)
	if number, isDigit := digitsJoined[f]; isDigit {
		f = number
	}
	column := slices.Index(w.fields, f) + 1
	if !known || column == 0 {
		return message
	}
	relocated := problem(place{row: w.rows + 1, column: column, heading: headings[f].in(w.locale)}, "", message)
	return relocated.String()
}
