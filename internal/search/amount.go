package search

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// These are an amount with a decimal comma, and one with a decimal point. 4.200 fits both. What
// starts with a zero is a code, and so is what has as many digits as a phone number.
var amountPatterns = []*regexp.Regexp{
	regexp.MustCompile(`^(0|[1-9]\d{0,9}|[1-9]\d{0,2}(?:\.\d{3}){1,3})(?:,(\d\d?)0?)?$`),
	regexp.MustCompile(`^(0|[1-9]\d{0,9}|[1-9]\d{0,2}(?:,\d{3}){1,3})(?:\.(\d\d?)0?)?$`),
}

// amountsIn returns, in cents, each amount that a text may mean.
func amountsIn(text string) (amounts []int64) {
	text = strings.TrimPrefix(strings.Join(strings.Fields(strings.ToLower(text)), ""), "r$")
	for _, pattern := range amountPatterns {
		parts := pattern.FindStringSubmatch(text)
		if parts == nil {
			continue
		}
		reais, fraction := strings.NewReplacer(".", "", ",", "").Replace(parts[1]), (parts[2] + "00")[:2]
		cents, _ := strconv.ParseInt(reais+fraction, 10, 64)
		amounts = append(amounts, cents)
	}
	return slices.Compact(amounts)
}
