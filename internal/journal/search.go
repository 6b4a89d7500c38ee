package journal

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/payment"
)

// Search lists the payments that match a query, within one batch unless that is nil.
func (s Scoped) Search(ctx context.Context, q *search.Query, within *payment.BatchHeader, w Window) ([]*payment.Entry, error) {
	r := numberRange{from: 1, to: bucketSize - 1, rising: w.Rising}
	if within != nil {
		r.from, r.to = within.First, within.Last()
	}
	if w.Past != 0 {
		r = r.after(w.Past)
	}
	var found []*payment.Entry
	for _, step := range s.stepsFor(q) {
		if step.lastResort && len(found) > 0 {
			break
		}
		matches, err := s.takeStep(ctx, step, q, r, w.Limit)
		if err != nil {
			return nil, err
		}
		found = append(found, matches...)
		slices.SortFunc(found, func(a, b *payment.Entry) int { return r.compare(a.Number, b.Number) })
		found = slices.CompactFunc(found, func(a, b *payment.Entry) bool { return a.Number == b.Number })
		if len(found) >= w.Limit {
			found, r = found[:w.Limit], r.before(found[w.Limit-1].Number)
		}
	}
	return found, nil
}

// A searchStep is sources that are read at the same time, so that their round trips overlap.
type searchStep struct {
	sources []source
	// lastResort marks one that is slow and seldom what was meant. It is taken only if nothing has been found.
	lastResort bool
}

func (s Scoped) stepsFor(q *search.Query) []searchStep {
	var exact []source
	if q.Number != 0 {
		exact = append(exact, withNumber(q.Number))
	}
	for _, term := range q.Terms {
		exact = append(exact, s.withTerm(detailTerms, term))
	}
	if q.RailID == "" {
		return []searchStep{{sources: exact}}
	}
	byRailID := s.withTerm(railIDTerms, search.RailIDTerm(q.RailID))
	steps := []searchStep{{sources: append(exact, byRailID)}}
	if q.Name != nil && !q.Name.HasDigit() {
		steps = append(steps, searchStep{sources: []source{s.withName(q.Name)}})
	}
	steps = append(steps,
		searchStep{[]source{s.withUnreportedRailID(q.RailID)}, true},
		searchStep{[]source{byRailID}, true}) // A report may have moved the id to the index meanwhile.
	if q.Name != nil && q.Name.HasDigit() {
		steps = append(steps, searchStep{[]source{s.withName(q.Name)}, true})
	}
	return steps
}

func (s Scoped) takeStep(ctx context.Context, step searchStep, q *search.Query, r numberRange, limit int) ([]*payment.Entry, error) {
	matches := make([][]*payment.Entry, len(step.sources))
	var group errgroup.Group
	group.SetLimit(sqldb.MaxReaders - 2) // Settlement needs readers too.
	for i, source := range step.sources {
		group.Go(func() (err error) {
			defer panics.Recover(&err)
			matches[i], err = s.firstMatches(ctx, source, q, r, limit)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(matches...), err
}

// firstMatches reads a source until it has given enough payments that do match, or has no more.
func (s Scoped) firstMatches(ctx context.Context, from source, q *search.Query, r numberRange, limit int) (found []*payment.Entry, err error) {
	for {
		numbers, err := from(ctx, r, limit)
		if err != nil || len(numbers) == 0 {
			return found, err
		}
		matches, err := s.confirm(ctx, q, numbers)
		found = append(found, matches...)
		if err != nil || len(numbers) < limit || len(found) >= limit {
			return found, err
		}
		r = r.after(numbers[limit-1])
	}
}

// confirm returns those of the payments that are in the scope, and do match.
func (s Scoped) confirm(ctx context.Context, q *search.Query, numbers []int64) ([]*payment.Entry, error) {
	j := s.journal
	entries, err := j.entries(ctx, j, `WHERE `+s.holdsSealed()+` AND id IN (`+j.SelectNumbers+`)`, s.args(sqldb.JSONArray(numbers))...)
	return slices.DeleteFunc(entries, func(e *payment.Entry) bool { return !q.Matches(e) }), err
}
