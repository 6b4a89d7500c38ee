package journal

import (
	"cmp"
	"errors"
	"slices"

	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// segmentOf numbers runs of 4,096 payments. The index of terms is ordered by segment first, so that
// staging writes only to its last few pages. Ordered by term alone, each payment would rewrite several
// pages at random once the journal was large. The price is that a search looks in each segment.
func segmentOf(number int64) int64 { return number / 4096 }

// searchRows are the rows by which a search finds some payments.
type searchRows struct{ names, terms sqldb.RowSet }

func searchRowsOf(entries []*payment.Entry) (rows searchRows) {
	type termOf struct {
		term string
		*payment.Entry
	}
	var terms []termOf
	for _, e := range entries {
		keys := search.KeysOf(e)
		if keys.Name != "" {
			rows.names.Add(e.Number, e.Batch.First, keys.Name, keys.Ending)
		}
		for _, term := range keys.Terms {
			terms = append(terms, termOf{term, e})
		}
	}
	// Sorted rows are quicker to insert, and the sorting takes no turn of the writer's.
	slices.SortFunc(terms, func(a, b termOf) int { return cmp.Or(cmp.Compare(a.term, b.term), cmp.Compare(a.Number, b.Number)) })
	for _, t := range terms {
		rows.terms.Add(segmentOf(t.Number), t.term, t.Number, t.Batch.First)
	}
	return rows
}

func (t *tx) insertSearchRows(rows searchRows) error {
	return errors.Join(
		t.ExecRows(`INSERT`+t.OrFail+` INTO search_names SELECT * FROM ROWS`, rows.names),
		t.ExecRows(`INSERT`+t.OrFail+` INTO search_terms SELECT * FROM ROWS`, rows.terms))
}

// deleteSearchRows deletes the rows of a range of payments, except those that are open.
func (t *tx) deleteSearchRows(from, to int64) error {
	const notOpen = `payment BETWEEN ? AND ? AND NOT EXISTS (SELECT 1 FROM payments WHERE id = payment AND ` + isOpen + `)`
	return errors.Join(
		t.Exec(`DELETE FROM search_names WHERE `+notOpen, from, to),
		t.Exec(`DELETE FROM search_terms WHERE segment BETWEEN ? AND ? AND `+notOpen, segmentOf(from), segmentOf(to), from, to))
}
