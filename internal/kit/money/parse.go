package money

import (
	"regexp"
	"strconv"
	"strings"
)

var writtenReais = regexp.MustCompile(`^(?:R\$\s*)?(\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d\d?))?$`)

// ParseReais reads an amount as Brazilians type it: 50000, 50.000, 87,5 or R$ 1.234,56.
func ParseReais(text string) (cents int64, ok bool) {
	parts := writtenReais.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	cents, err := strconv.ParseInt(strings.ReplaceAll(parts[1], ".", "")+(parts[2] + "00")[:2], 10, 64)
	return cents, err == nil
}
