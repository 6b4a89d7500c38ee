package repeat

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sort"

	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

type indexKey struct {
	payee, reference fingerprint.Hash
	cents            int64
}

var indexSeed = maphash.MakeSeed()

func (k indexKey) sum() uint64 { return maphash.Comparable(indexSeed, k) }

// An index finds positions in a list by key and day. It is a sorted slice, since a map
// of lists would take several times the memory.
type index []indexed

type indexed struct {
	key      uint64
	day      calendar.Day
	position int32
}

func (x index) sort() {
	slices.SortFunc(x, func(a, b indexed) int {
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.day, b.day), cmp.Compare(a.position, b.position))
	})
}

func (x index) find(key uint64) index {
	from, _ := slices.BinarySearchFunc(x, key, func(e indexed, key uint64) int { return cmp.Compare(e.key, key) })
	count, _ := slices.BinarySearchFunc(x[from:], key, func(e indexed, key uint64) int {
		return cmp.Or(cmp.Compare(e.key, key), -1) // Equal keys count as lower, so this finds their end.
	})
	return x[from : from+count]
}

// between returns those of one key's entries that are from one day to another.
func (x index) between(first, last calendar.Day) index {
	x = x[sort.Search(len(x), func(i int) bool { return x[i].day >= first }):]
	return x[:sort.Search(len(x), func(i int) bool { return x[i].day > last })]
}

// eachDay yields one key's entries a day at a time, and reports whether yield took them all.
func (x index) eachDay(yield func(index) bool) bool {
	for len(x) > 0 {
		day := x.between(x[0].day, x[0].day)
		if !yield(day) {
			return false
		}
		x = x[len(day):]
	}
	return true
}
