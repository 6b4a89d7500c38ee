package journal

import (
	"context"
	"errors"
	"slices"

	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// A termTable holds [search.TermRow]s.
type termTable string

const (
	// detailTerms is written at staging, and goes with the details that it is made from.
	detailTerms termTable = "search_terms"
	// railIDTerms is written with each report, and stays as the ids themselves do.
	railIDTerms termTable = "search_rail_ids"
)

// bucketSize is more than any payment's number.
const bucketSize = 1 << 48

// bucketStart plus a row's first payment is the row's id, so each bucket's rows are together and in order.
func bucketStart(bucket int) int64 { return int64(bucket) * bucketSize }

func (t *tx) insertSearchIndex(index search.Index) error {
	var names sqldb.RowSet
	for _, row := range index.Names {
		names.Add(row.First, row.Batch, row.Endings, row.Names)
	}
	return errors.Join(t.ExecRows(`INSERT INTO search_names SELECT * FROM ROWS`, names), t.insertTerms(detailTerms, index.Terms))
}

func (t *tx) insertTerms(table termTable, terms []*search.TermRow) error {
	var postings sqldb.RowSet
	for _, row := range terms {
		postings.Add(bucketStart(row.Bucket)+row.First, row.Batch, string(row.Postings))
	}
	return t.ExecRows(`INSERT INTO `+string(table)+` SELECT * FROM ROWS WHERE TRUE
		ON CONFLICT (id) DO UPDATE SET postings = `+string(table)+`.postings || excluded.postings`, postings)
}

// indexRailIDs indexes the providers' ids of a batch's unreported outcomes. It leaves the last
// rows to be written with the report, so that a small batch needs no other transaction.
func (j *Journal) indexRailIDs(ctx context.Context, b *payment.Batch) (last []*search.TermRow, err error) {
	const rowsPerWrite = 5 * search.Buckets
	var terms search.TermRows
	for e, err := range j.stream(ctx, b.First, b.Last(), `revision > ? AND rail_id <> ''`, b.Reported) {
		if err != nil {
			return nil, err
		}
		if terms.Add(e, search.RailIDTerm(e.RailID)); len(terms.Rows) <= rowsPerWrite {
			continue
		}
		if err := j.write(ctx, func(t *tx) error { return t.insertTerms(railIDTerms, terms.Rows) }); err != nil {
			return nil, err
		}
		terms = search.TermRows{}
	}
	return terms.Rows, nil
}

// indexLateRailID indexes a provider's id that no report will, since the outcome is unchanged:
// the rail confirmed a person's finding, or a payment that it has is held. Both are rare.
// While a payment is pending, a search finds its id with no index.
func (t *tx) indexLateRailID(e, was *payment.Entry) error {
	if e.State == payment.Pending || e.Occurrence() != was.Occurrence() || e.RailID == was.RailID && was.State != payment.Pending {
		return nil
	}
	if e.RailID == "" {
		return nil
	}
	return t.insertTerms(railIDTerms, railIDRows(e))
}

func railIDRows(entries ...*payment.Entry) []*search.TermRow {
	var rows search.TermRows
	for _, e := range entries {
		if e.RailID != "" {
			rows.Add(e, search.RailIDTerm(e.RailID))
		}
	}
	return rows.Rows
}

// indexStored indexes payments of one batch that were stored before there was an index.
func (t *tx) indexStored(from, to int64) error {
	entries, err := t.entries(t.Ctx, t, `WHERE id BETWEEN ? AND ? ORDER BY id`, from, to)
	if err != nil {
		return err
	}
	if err := t.insertSearchIndex(search.IndexOf(entries)); err != nil {
		return err
	}
	return t.insertTerms(railIDTerms, railIDRows(entries...))
}

// dropSearchIndex removes all that was indexed of a batch's details.
func (t *tx) dropSearchIndex(b *payment.BatchHeader) error {
	var ids []int64
	for bucket := range search.Buckets {
		for first := b.First; first <= b.Last(); first += search.TermSpan {
			ids = append(ids, bucketStart(bucket)+first)
		}
	}
	for some := range slices.Chunk(ids, rowsPerFetch) {
		if err := t.Exec(`DELETE FROM search_terms WHERE id IN (`+t.SelectNumbers+`)`, sqldb.JSONArray(some)); err != nil {
			return err
		}
	}
	return t.Exec(`DELETE FROM search_names WHERE id BETWEEN ? AND ?`, b.First, b.Last())
}
