// Package money writes amounts for people, and reads theirs.
package money

import (
	"fmt"
	"strconv"
	"strings"
)

// Reais formats cents as Brazilians write them: R$ 1.234,56.
func Reais(cents int64) string {
	sign := ""
	if cents < 0 {
		sign, cents = "-", -cents
	}
	return fmt.Sprintf("%sR$ %s,%02d", sign, grouped(cents/100, "."), cents%100)
}

// Count formats a number of things for English text: 490,000.
func Count(n int) string { return grouped(int64(n), ",") }

func grouped(n int64, separator string) string {
	digits := strconv.FormatInt(n, 10)
	var b strings.Builder
	for i, d := range digits {
		if i > 0 && (len(digits)-i)%3 == 0 {
			b.WriteString(separator)
		}
		b.WriteRune(d)
	}
	return b.String()
}

// Payments counts payments in words: "1 payment", "490,000 payments".
func Payments(n int) string {
	if n == 1 {
		return "1 payment"
	}
	return Count(n) + " payments"
}
