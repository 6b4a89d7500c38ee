package journal

import (
	"context"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// Search lists the payments that match a query, within one batch unless that is nil.
func (s Scoped) Search(ctx context.Context, q *search.Query, within *payment.BatchHeader, w Window) (found []*payment.Entry, err error) {
	r := numberRange{from: 1, rising: w.Rising}
	if within != nil {
		r.from, r.to = within.First, within.Last()
	} else if r.to, err = sqldb.Value[int64](ctx, s.journal, `SELECT COALESCE(MAX(id), 0) FROM payments`); err != nil {
		return nil, err
	}
	if w.Past != 0 {
		r = r.after(w.Past)
	}
	// A text with a digit is seldom part of a name, and reading every name is slow. So that reading is the last resort.
	nameIsLikely := q.Name != nil && !q.Name.HasDigit()
	found, err = s.firstMatches(ctx, q, nameIsLikely, r, w.Limit)
	if err == nil && len(found) == 0 && q.Name != nil && !nameIsLikely {
		return s.firstMatches(ctx, q, true, r, w.Limit)
	}
	return found, err
}

// firstMatches goes through a range in growing steps, so that a common value is found without
// sorting all of its payments, and a rare one without many round trips.
func (s Scoped) firstMatches(ctx context.Context, q *search.Query, byName bool, r numberRange, limit int) (found []*payment.Entry, err error) {
	j := s.journal
	for size := int64(10_000); r.from <= r.to && len(found) < limit; size = min(10*size, scanSpan) {
		step, wanted := r.head(size), limit-len(found)
		numbers, err := s.mayMatch(ctx, q, byName, step, wanted)
		if err != nil {
			return nil, err
		}
		if len(numbers) == wanted {
			r = r.after(numbers[wanted-1])
		} else {
			r = r.after(step.end())
		}
		if len(numbers) == 0 {
			continue
		}
		entries, err := j.entries(ctx, j, `WHERE id IN (`+j.SelectNumbers+`) ORDER BY id`+r.direction(), sqldb.JSONArray(numbers))
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(entries, func(e *payment.Entry) bool { return !q.Matches(e) })...)
	}
	return found, nil
}

// mayMatch returns the first payments of the scope, in a range's order, that an index has for any reading of a query.
func (s Scoped) mayMatch(ctx context.Context, q *search.Query, byName bool, r numberRange, limit int) ([]int64, error) {
	j := s.journal
	// The call to substr repeats that of the index payments_by_rail_id.
	hits := `SELECT id AS payment, batch FROM payments WHERE id = ?
		UNION ALL SELECT id, batch FROM payments WHERE rail_id <> '' AND substr(rail_id, 1, 100) = substr(?, 1, 100)`
	args := []any{q.Number, q.RailID}
	for _, term := range q.Terms {
		hits += ` UNION ALL SELECT payment, batch FROM search_terms WHERE segment IN (` + j.SelectNumbers + `) AND term = ?`
		args = append(args, sqldb.JSONArray(r.segments()), term.Key())
	}
	if byName {
		filters, filterArgs := j.nameFilters(q.Name)
		hits += ` UNION ALL SELECT payment, batch FROM search_names WHERE payment BETWEEN ? AND ?` + filters
		args = append(append(args, r.from, r.to), filterArgs...)
	}
	if q.Facts != nil {
		withFacts, factArgs := j.withFacts(q.Facts, r)
		hits += ` UNION ALL ` + withFacts
		args = append(args, factArgs...)
	}
	return sqldb.Column[int64](ctx, j, `SELECT payment FROM (`+hits+`) hits WHERE `+s.holdsSealed()+` AND payment BETWEEN ? AND ?
		GROUP BY payment ORDER BY payment`+r.direction()+` LIMIT ?`, append(args, s.args(r.from, r.to, limit)...)...)
}

// nameFilters returns the conditions, each after an AND, that a row of search_names meets if it may match a name.
func (j *Journal) nameFilters(name *search.Name) (conditions string, args []any) {
	for _, filter := range name.Filters() {
		conditions += ` AND (` + j.Contains("name") + ` OR ending = ?)`
		args = append(args, filter.Word, filter.Ending)
	}
	return conditions, args
}

// withFacts selects the payments that may have all of some facts. It reads only the names of those that have the values.
func (j *Journal) withFacts(facts *search.Facts, r numberRange) (query string, args []any) {
	var selects []string
	for _, terms := range facts.Values {
		selects = append(selects, `SELECT payment, batch FROM search_terms WHERE segment IN (`+j.SelectNumbers+`) AND term IN (`+sqldb.Placeholders(len(terms))+`)`)
		args = append(args, sqldb.JSONArray(r.segments()))
		for _, term := range terms {
			args = append(args, term.Key())
		}
	}
	query = `SELECT payment, batch FROM (` + strings.Join(selects, ` INTERSECT `) + `) valued`
	if facts.Name == nil {
		return query, args
	}
	filters, filterArgs := j.nameFilters(facts.Name)
	return query + ` WHERE (SELECT TRUE FROM search_names WHERE payment = valued.payment` + filters + `)`, append(args, filterArgs...)
}
