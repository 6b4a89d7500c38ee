package audit

import (
	"cmp"

	"github.com/remessa/remessa/internal/payment"
)

// A Line is one line of the whole trail: an [Entry], or something that was done to a batch or a payment.
type Line struct {
	payment.Event
	Position Position
	Subject  string
	Changes  []Change
	// ActorName and SubjectName are Actor and Subject, with people's names in place of their ids.
	ActorName, SubjectName string
}

// A Position orders the lines: by their time in milliseconds, and then as they were written.
type Position [3]int64

// Compare is for sorting.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p[0], other[0]), cmp.Compare(p[1], other[1]), cmp.Compare(p[2], other[2]))
}
