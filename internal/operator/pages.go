package operator

import (
	"errors"
	"slices"
	"strconv"

	"github.com/remessa/remessa/internal/journal"
)

// A Page is part of a list. Next and Previous, unless they are empty, ask for the pages on either side.
type Page[T any] struct {
	Items          []T
	Next, Previous string
}

// A Cursor asks for a page: the first, the one After a page's Next, or the one Before a page's Previous.
type Cursor struct {
	After, Before string
	Limit         int
}

// pageOf takes one item more than limit as the sign that there are more.
func pageOf[T any](items []T, limit int, cursor func(T) int64) Page[T] {
	if len(items) <= limit {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items[:limit], Next: strconv.FormatInt(cursor(items[limit-1]), 10)}
}

func parseCursor(after string) (int64, error) {
	n, err := strconv.ParseUint("0"+after, 10, 53)
	if err != nil {
		return 0, Invalid("after", `expected the "next" of the page before`)
	}
	return int64(n), nil
}

// A list can be read from either end.
type list[T any] struct {
	// rising means that it is shown with the lowest number first.
	rising bool
	number func(T) int64
	read   func(journal.Window) ([]T, error)
}

func (l list[T]) page(at Cursor) (Page[T], error) {
	after, err := parseCursor(at.After)
	before, badBefore := parseCursor(at.Before)
	if badBefore != nil || before != 0 && after != 0 {
		err = errors.Join(err, Invalid("before", `expected the "previous" of the page after, and no "after" with it`))
	}
	if err != nil {
		return Page[T]{}, err
	}
	backward := before != 0
	items, err := l.read(journal.Window{Past: max(after, before), Rising: l.rising != backward, Limit: at.Limit + 1})
	page := pageOf(items, at.Limit, l.number)
	if max(after, before) != 0 && len(items) > 0 {
		page.Previous = strconv.FormatInt(l.number(items[0]), 10)
	}
	if backward {
		slices.Reverse(page.Items)
		page.Next, page.Previous = page.Previous, page.Next
	}
	return page, err
}
