package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/kit/brcode"
)

// isDash reports whether a cell has only what people and programs write in place of a blank.
func (c *cell) isDash() bool { return strings.Trim(c.text, "-–—− ") == "" }

// prose has three words in a row, as no amount, key or account has.
var prose = regexp.MustCompile(`\pL+,? \pL+,? \pL+`)

// isLegend reports whether a row is a remark that a gap sets apart from the payments above it.
// A row with a CPF or CNPJ is not one: it is a payment that somebody left unfinished.
func (r *Reader) isLegend(row *record) bool {
	hasValue := func(f field) bool { return row.has(f) && (!prose.MatchString(row.text(f)) || brcode.Is(row.text(f))) }
	return r.last > 0 && row.number > r.last+1 && !row.hasValidDocument() &&
		!hasValue(amountField) && !hasValue(revenueField) && !slices.ContainsFunc(destinationFields, hasValue)
}
