package journal

import (
	"context"
	"iter"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/payment"
)

const pageSize = 512

// scanSpan is the most payments that one query reads, so that none outlasts its time-out.
const scanSpan = 1_000_000

// A scan reads, a page at a time, the payments in a range of numbers that meet a condition.
type scan struct {
	size     int
	from, to int64
	where    string
	args     []any
	// span is how many numbers the next query covers, if that is more than a page.
	span int64
}

// nextPage may reuse the entries in spare. A page may be empty and not the last.
//
// Each query covers about as many numbers as filled the last page. LIMIT alone would not do: until it has
// statistics of a new batch, PostgreSQL reads and sorts the whole range for each page.
func (j *Journal) nextPage(ctx context.Context, q sqldb.Querier, s *scan, spare []*payment.Entry) ([]*payment.Entry, error) {
	span, size := min(max(s.span, int64(s.size)), scanSpan), s.size
	last := min(s.to, s.from+span-1)
	page, err := j.readEntries(ctx, q, spare, `WHERE id BETWEEN ? AND ? AND `+s.where+` ORDER BY id LIMIT ?`,
		append(append([]any{s.from, last}, s.args...), size)...)
	s.span = 8 * span
	if len(page) == size {
		last = page[size-1].Number
		s.span = last - s.from + 1
	}
	s.from = last + 1
	return page, err
}

func (j *Journal) pages(ctx context.Context, q sqldb.Querier, from, to int64, where string, args ...any) iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		for s := (scan{size: pageSize, from: from, to: to, where: where, args: args}); s.from <= s.to; {
			page, err := j.nextPage(ctx, q, &s, nil)
			if !yieldPage(page, err, yield) {
				return
			}
		}
	}
}

func yieldPage(page []*payment.Entry, err error, yield func(*payment.Entry, error) bool) bool {
	if err != nil {
		yield(nil, err)
		return false
	}
	for _, e := range page {
		if !yield(e, nil) {
			return false
		}
	}
	return true
}

// stream is pages for a caller that reads a whole batch and keeps no entry: each is valid
// only until the next. The next page is read while this one is used.
func (j *Journal) stream(ctx context.Context, from, to int64, where string, args ...any) iter.Seq2[*payment.Entry, error] {
	type result struct {
		page []*payment.Entry
		err  error
	}
	return func(yield func(*payment.Entry, error) bool) {
		s, read := scan{size: pageSize, from: from, to: to, where: where, args: args}, make(chan result, 1)
		if j.IsRemote() {
			s.size *= 4 // Larger pages save round trips.
		}
		readInto := func(spare []*payment.Entry) {
			var next result
			defer func() { read <- next }()
			defer panics.Recover(&next.err)
			next.page, next.err = j.nextPage(ctx, j, &s, spare)
		}
		if s.from > s.to {
			return
		}
		readInto(nil)
		var used []*payment.Entry
		for more := true; more; {
			current := <-read
			if more = current.err == nil && s.from <= s.to; more {
				go readInto(used)
			}
			if !yieldPage(current.page, current.err, yield) {
				if more {
					<-read
				}
				return
			}
			used = current.page
		}
	}
}
