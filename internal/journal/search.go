package journal

import (
	"context"
	"slices"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/search"
)

// Search lists the payments that match a query, within one batch unless that is nil.
func (s Scoped) Search(ctx context.Context, q *search.Query, within *payment.Identity, w Window) ([]*payment.Entry, error) {
	r := numberRange{from: 1, to: bucketSize - 1, rising: w.Rising}
	if within != nil {
		r.from, r.to = within.First, within.Last()
	}
	if w.Past != 0 {
		r = r.after(w.Past)
	}
	for _, sources := range s.sourcesFor(q) {
		if found, err := s.searchIn(ctx, sources, q, r, w.Limit); err != nil || len(found) > 0 {
			return found, err
		}
	}
	return nil, nil
}

// sourcesFor says where to look, in steps. The later ones are slow and seldom what
// was meant, so each is taken only if nothing has been found.
func (s Scoped) sourcesFor(q *search.Query) [][]source {
	var likely, unlikely []source
	if q.Number != 0 {
		likely = append(likely, withNumber(q.Number))
	}
	for _, term := range q.Terms {
		likely = append(likely, s.withTerm(detailTerms, term))
	}
	if q.RailID != "" {
		indexed := s.withTerm(railIDTerms, search.RailIDTerm(q.RailID))
		likely = append(likely, indexed)
		// The index is read again, since a report may have moved the id there meanwhile.
		unlikely = append(unlikely, s.withUnreportedRailID(q.RailID), indexed)
	}
	switch {
	case q.Name == nil:
		return [][]source{likely, unlikely}
	case q.Name.HasDigit():
		return [][]source{likely, unlikely, {s.withName(q.Name)}}
	}
	return [][]source{append(likely, s.withName(q.Name)), unlikely}
}

// searchIn merges what the sources find. Once it has a page, it looks only for what comes before its end.
func (s Scoped) searchIn(ctx context.Context, sources []source, q *search.Query, r numberRange, limit int) (found []*payment.Entry, err error) {
	for _, source := range sources {
		for rest, more := r, true; more; {
			numbers, err := source(ctx, rest, limit)
			if err != nil {
				return nil, err
			}
			matches, err := s.confirm(ctx, q, numbers)
			if err != nil {
				return nil, err
			}
			found = append(found, matches...)
			slices.SortFunc(found, func(a, b *payment.Entry) int { return r.compare(a.Number, b.Number) })
			found = slices.CompactFunc(found, func(a, b *payment.Entry) bool { return a.Number == b.Number })
			if len(found) >= limit {
				found = found[:limit]
				r, rest = r.before(found[limit-1].Number), rest.before(found[limit-1].Number)
			}
			if more = len(numbers) == limit && rest.has(numbers[limit-1]); more {
				rest = rest.after(numbers[limit-1])
			}
		}
	}
	return found, nil
}

// confirm returns those of the payments that are in the scope, and do match.
func (s Scoped) confirm(ctx context.Context, q *search.Query, numbers []int64) ([]*payment.Entry, error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	j := s.journal
	entries, err := j.entries(ctx, j, `WHERE `+s.holdsSealed()+` AND id IN (`+j.selectNumbers+`)`, s.args(jsonArray(numbers))...)
	return slices.DeleteFunc(entries, func(e *payment.Entry) bool { return !q.Matches(e) }), err
}
