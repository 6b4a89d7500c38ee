package normalize

import (
	"strings"

	"github.com/remessa/remessa/cnab"
)

// filledTypedLine fills with zeros a boleto's typed line whose last field is short, as on a
// credit card's bill. That field has no check digit of its own, and one line in ten that was
// cut short would pass. So a field that is not all zeros must give the payment's own amount.
func filledTypedLine(written string, amountCents int64) string {
	const lastFieldAt, lineLength = 33, 47
	digits := dotsAndSpaces.Replace(strings.TrimSpace(written))
	if _, err := cnab.ParseBarcode(written); err == nil || len(digits) < lastFieldAt || len(digits) >= lineLength {
		return written
	}
	start, last, zeros := digits[:lastFieldAt], digits[lastFieldAt:], strings.Repeat("0", lineLength-len(digits))
	line := start + zeros + last
	if barcode, err := cnab.ParseBarcode(line); err == nil && (strings.Trim(last, "0") == "" || barcode.AmountCents() == amountCents) {
		return line
	}
	return written
}
