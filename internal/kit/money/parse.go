package money

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// A Notation is one way to write amounts, named by its decimal mark.
type Notation string

// The notations: 1.234,56 and 1,234.56. Either may group its digits with spaces instead.
const (
	DecimalComma Notation = ","
	DecimalPoint Notation = "."
)

// Why a text cannot be read.
var (
	ErrNotAnAmount    = errors.New("not an amount")
	ErrFractionOfCent = errors.New("a fraction of a cent")
)

var (
	patterns = map[Notation]*regexp.Regexp{
		DecimalComma: regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+))(?:,(\d+))?$`),
		DecimalPoint: regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(?:(?:,\d{3})+|(?: \d{3})+))(?:\.(\d+))?$`),
	}
	withoutGrouping = strings.NewReplacer(".", "", ",", "", " ", "")
)

// Parse reads reais, with no sign or symbol, and returns cents.
func (n Notation) Parse(text string) (int64, error) {
	parts := patterns[n].FindStringSubmatch(text)
	if parts == nil {
		return 0, ErrNotAnAmount
	}
	decimals := strings.TrimRight(parts[2], "0")
	if len(decimals) > 2 {
		return 0, ErrFractionOfCent
	}
	cents, err := strconv.ParseInt(withoutGrouping.Replace(parts[1])+(decimals + "00")[:2], 10, 64)
	if err != nil {
		return 0, ErrNotAnAmount
	}
	return cents, nil
}

// ParseReais reads an amount as Brazilians type it: 50000, 50.000, 87,5 or R$ 1.234,56. It
// refuses 50,000, which may have been meant as thousands.
func ParseReais(text string) (cents int64, ok bool) {
	_, decimals, _ := strings.Cut(text, ",")
	cents, err := DecimalComma.Parse(strings.TrimSpace(strings.TrimPrefix(text, "R$")))
	return cents, err == nil && len(decimals) <= 2
}
