package journal

import (
	"cmp"
	"slices"
)

// A numberRange is the payments that a search looks at, with both ends, and the order in which it meets them.
type numberRange struct {
	from, to int64
	rising   bool
}

func (r numberRange) has(number int64) bool { return r.from <= number && number <= r.to }

func (r numberRange) compare(a, b int64) int {
	if r.rising {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}

// before returns the part that is met before a number.
func (r numberRange) before(number int64) numberRange {
	if r.rising {
		r.to = min(r.to, number-1)
	} else {
		r.from = max(r.from, number+1)
	}
	return r
}

// after returns the part that is met after a number.
func (r numberRange) after(number int64) numberRange {
	if r.rising {
		r.from = max(r.from, number+1)
	} else {
		r.to = min(r.to, number-1)
	}
	return r
}

// first puts numbers in the range's order, and keeps the first that are in it.
func (r numberRange) first(numbers []int64, limit int) []int64 {
	numbers = slices.DeleteFunc(numbers, func(n int64) bool { return !r.has(n) })
	slices.SortFunc(numbers, r.compare)
	numbers = slices.Compact(numbers)
	return numbers[:min(limit, len(numbers))]
}
