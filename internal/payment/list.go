package payment

import (
	"slices"
	"strconv"
	"strings"
)

// A NumberList is a few numbers, oldest first. It is kept as text, with spaces
// between them, so that a [Status] can be compared with ==.
type NumberList string

// All returns the numbers.
func (l NumberList) All() []int64 {
	var numbers []int64
	for field := range strings.FieldsSeq(string(l)) {
		n, _ := strconv.ParseInt(field, 10, 64)
		numbers = append(numbers, n)
	}
	return numbers
}

// Has reports whether a number is in the list.
func (l NumberList) Has(n int64) bool { return slices.Contains(l.All(), n) }

// With returns the list with a number added, unless that is zero or there already.
func (l NumberList) With(n int64) NumberList {
	if n == 0 || l.Has(n) {
		return l
	}
	return NumberList(strings.TrimSpace(string(l) + " " + strconv.FormatInt(n, 10)))
}
