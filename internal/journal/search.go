package journal

import (
	"cmp"
	"context"
	"math"

	"github.com/remessa/remessa/internal/payment"
)

// SearchTerms is what a search matches: a seu número or a rail's id, a payee's
// document, or a payment's number.
type SearchTerms struct {
	Text, Document string
	Number         int64
}

// Search lists matching payments, newest first, from before a number or, if
// that is zero, the newest. next is where to go on, or zero at the end.
//
// It reads every payment, and so stops after scanSpan: three more indexes of
// random keys would slow every payment for the sake of a few searches a day.
func (s Scoped) Search(ctx context.Context, terms SearchTerms, before int64, limit int) (found []*payment.Entry, next int64, err error) {
	newest, err := s.journal.newestBefore(ctx, cmp.Or(before, math.MaxInt64))
	if err != nil {
		return nil, 0, err
	}
	oldest := newest - scanSpan + 1
	// Sorting by an expression keeps the scan going forward, as disks read ahead.
	found, err = s.journal.entries(ctx, s.journal, s.where()+`id BETWEEN ? AND ? AND (reference = ? OR rail_id = ? OR document = ? OR id = ?)
		ORDER BY -id LIMIT ?`, s.args(oldest, newest, terms.Text, terms.Text, terms.Document, terms.Number, limit+1)...)
	switch {
	case len(found) > limit:
		return found[:limit], found[limit-1].Number, nil
	case oldest > 1:
		return found, oldest, err
	}
	return found, 0, err
}
