package search

import (
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/kit/money"
)

// amountsIn returns, in cents, each amount that a text may mean: 4.200 has two.
func amountsIn(text string) (amounts []int64) {
	if isDigits(text) && (text[0] == '0' || len(text) >= cpfLength) {
		return nil // It is a code, a document or a phone number.
	}
	text = strings.TrimPrefix(strings.Join(strings.Fields(strings.ToLower(text)), ""), "r$")
	for _, notation := range []money.Notation{money.DecimalComma, money.DecimalPoint} {
		if cents, err := notation.Parse(text); err == nil {
			amounts = append(amounts, cents)
		}
	}
	return slices.Compact(amounts)
}
