package journal

import (
	"context"
	"database/sql"
	"slices"

	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// A source returns, in a range's order, the first payments that may match in one way.
type source func(ctx context.Context, r numberRange, limit int) ([]int64, error)

func withNumber(number int64) source {
	return func(_ context.Context, r numberRange, limit int) ([]int64, error) {
		return r.first([]int64{number}, limit), nil
	}
}

// withUnreportedRailID reads the payments whose providers' ids are not indexed yet.
func (s Scoped) withUnreportedRailID(id string) source {
	return func(ctx context.Context, r numberRange, limit int) ([]int64, error) {
		numbers, err := sqldb.Column[int64](ctx, s.journal, `
			SELECT p.id FROM batches b CROSS JOIN payments p WHERE `+s.owns()+` AND b.revision > b.reported
				AND b.first <= ? AND b.first + b.total > ? AND p.id >= b.first AND p.id < b.first + b.total AND p.rail_id = ?
			UNION ALL SELECT id FROM payments WHERE `+isSent+` AND rail_id = ?`, s.args(r.to, r.from, id, id)...)
		return r.first(numbers, limit), err
	}
}

func (s Scoped) withTerm(table termTable, term search.Term) source {
	hash := term.Hash()
	return indexScan{
		Scoped: s, selection: `SELECT id, postings FROM ` + string(table), start: bucketStart(hash.Bucket), span: search.TermSpan,
		filter: s.journal.Contains("postings"), values: []any{hash.Text}, find: hash.Find,
	}.read
}

func (s Scoped) withName(name *search.Name) source {
	scan := indexScan{Scoped: s, selection: `SELECT id, names FROM search_names`, span: search.NameSpan, filter: `TRUE`, find: name.Find}
	for _, filter := range name.Filters() {
		scan.filter += ` AND (` + s.journal.Contains("names") + ` OR ` + s.journal.Contains("endings") + `)`
		scan.values = append(scan.values, filter.Word, filter.Ending)
	}
	return scan.read
}

// An indexScan reads rows of the search's index. The database leaves out those that are
// another customer's or fail the filter, so few cross the network.
type indexScan struct {
	Scoped
	// selection selects a row's id and its text.
	selection string
	// A row's id is start plus its first payment, and it covers at most span payments.
	start, span int64
	filter      string
	values      []any
	find        func(first int64, text string) []int64
}

// One row may fill a page, or thousands may not, so each statement asks for more than the last.
const (
	firstIndexRows = 16
	mostIndexRows  = 4096
)

func (x indexScan) read(ctx context.Context, r numberRange, limit int) (numbers []int64, err error) {
	order := `id DESC`
	if r.rising {
		order = `id`
	}
	query := x.selection + ` WHERE ` + x.holdsSealed() + ` AND id BETWEEN ? AND ? AND ` + x.filter + ` ORDER BY ` + order + ` LIMIT ?`
	rest := numberRange{max(r.from-x.span+1, 1), r.to, r.rising}
	for wanted := firstIndexRows; len(numbers) < limit; wanted = min(4*wanted, mostIndexRows) {
		read := 0
		err := x.journal.Each(ctx, func(rows *sql.Rows) error {
			var id int64
			var text string
			err := rows.Scan(&id, &text)
			numbers = append(numbers, r.first(x.find(id-x.start, text), limit-len(numbers))...)
			rest, read = rest.after(id-x.start), read+1
			return err
		}, query, x.args(slices.Concat([]any{x.start + rest.from, x.start + rest.to}, x.values, []any{wanted})...)...)
		if err != nil || read < wanted {
			return numbers, err
		}
	}
	return numbers, nil
}
