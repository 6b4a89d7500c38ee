package search

import (
	"strings"

	"github.com/remessa/remessa/cnab"
)

// unpadded returns what a number is as a CPF and as a CNPJ. Zeros may have been lost or
// added before it, and some CNAB writers add them after a CPF.
func unpadded(bare string) []string {
	digits := strings.TrimLeft(bare, "0")
	if len(digits) > cnpjLength {
		return []string{bare}
	}
	var readings []string
	for _, length := range []int{cpfLength, cnpjLength} {
		if len(digits) <= length {
			readings = append(readings, strings.Repeat("0", length-len(digits))+digits)
		}
	}
	if len(bare) == cnpjLength && strings.HasSuffix(bare, "000") {
		readings = append(readings, bare[:cpfLength])
	}
	return readings
}

// corrections returns the valid documents that differ from a mistyped one by one wrong
// digit, or by two that changed places. The check digits leave very few.
func corrections(mistyped string) (valid []string) {
	if len(mistyped) > cnpjLength {
		return nil
	}
	digits := []byte(mistyped)
	try := func() {
		if document, ok := cnab.ParseTaxID(string(digits)); ok {
			valid = append(valid, document)
		}
		copy(digits, mistyped)
	}
	for i := range digits {
		for digit := byte('0'); digit <= '9'; digit++ {
			digits[i] = digit
			try()
		}
		for k := range i {
			digits[i], digits[k] = digits[k], digits[i]
			try()
		}
	}
	return valid
}
