package journal_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/search"
	"github.com/remessa/remessa/internal/kit/sqlite"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// pagesOf returns the numbers on each page of a search.
func (s subject) pagesOf(in journal.Scoped, text string, within *payment.BatchHeader, w journal.Window) (pages [][]int64) {
	for {
		found, err := in.Search(s.t.Context(), new(search.Parse(text)), within, w)
		rig.Must(s.t, err)
		var numbers []int64
		for _, e := range found {
			numbers, w.Past = append(numbers, e.Number), e.Number
		}
		if len(found) > 0 || pages == nil {
			pages = append(pages, numbers)
		}
		if len(found) < w.Limit {
			return pages
		}
	}
}

func (s subject) search(text string, limit int) string {
	return fmt.Sprint(s.pagesOf(s.Everything(), text, nil, journal.Window{Limit: limit}))
}

// filled seals a payer's batch, which it stages a number of payments at a time.
func (s subject) filled(id, payer string, total, atATime int, nth func(number int64) splitter.Payment) *payment.Batch {
	ctx := s.t.Context()
	b := &payment.Batch{Source: s.blob(nil), BatchHeader: payment.BatchHeader{
		Batch: splitter.Batch{ID: id, Key: splitter.NewKey("", id, [32]byte{}), Total: total}, Payer: payer, AcceptedAt: now,
	}}
	_, err := s.Admit(ctx, b)
	rig.Must(s.t, err)
	var entries []*payment.Entry
	for i := range total {
		e, err := rules.NewEntry(b, &splitter.Item{Envelope: b.Envelope(i + 1), Details: splitter.Details{Payment: nth(b.First + int64(i))}})
		rig.Must(s.t, err)
		entries = append(entries, e)
	}
	for chunk := range slices.Chunk(entries, atATime) {
		rig.Must(s.t, s.Stage(ctx, journal.NewChunk(chunk)))
	}
	rig.Must(s.t, errors.Join(s.Seal(ctx, &b.BatchHeader, 0, now), s.SetPublished(ctx, &b.BatchHeader, total, now)))
	return b
}

// indexed gives the first and the last batch that have rows in a table of the index.
func (s subject) indexed(table string) string {
	open := func() (*sql.DB, error) { return sqlite.Open(s.at.Path) }
	if s.at.URL != "" {
		open = func() (*sql.DB, error) { return sql.Open("pgx", s.at.URL) }
	}
	db, err := open()
	rig.Must(s.t, err)
	var least, most int64
	err = db.QueryRowContext(s.t.Context(), `SELECT COALESCE(MIN(batch), 0), COALESCE(MAX(batch), 0) FROM `+table).Scan(&least, &most)
	rig.Must(s.t, errors.Join(err, db.Close()))
	return fmt.Sprint(least, " to ", most)
}

func toAna(int64) splitter.Payment {
	return splitter.Payment{AmountCents: 100, Payee: splitter.Payee{Name: "Ana"}}
}

func TestSearch(t *testing.T) { onEachEngine(t, searchBehaviours) }

var searchBehaviours = map[string]func(context.Context, *testing.T, subject){
	"pages have every match once, in either order": func(_ context.Context, t *testing.T, s subject) {
		// "rosa" is in some names and some references, and "7" is an amount and a reference.
		nth := func(n int64) splitter.Payment {
			p := splitter.Payment{AmountCents: 100 * (n % 50), Reference: fmt.Sprint(n % 301), Payee: splitter.Payee{Name: "Ana Lima"}}
			if n%33 == 0 {
				p.Payee.Name = "Rosa Dias"
			}
			if n%209 == 0 {
				p.Reference = "ROSA"
			}
			return p
		}
		s.filled("a", rig.CNPJ(1), 40, 40, nth)
		large := s.filled("b", rig.CNPJ(2), 11_000, 1_500, nth)
		last := s.filled("c", rig.CNPJ(1), 70, 70, nth).Last()
		for text, matches := range map[string]func(n int64) bool{
			"rosa":       func(n int64) bool { return n%33 == 0 || n%209 == 0 },
			"7":          func(n int64) bool { return n%50 == 7 || n%301 == 7 && n%209 != 0 },
			"rosa lima":  func(int64) bool { return false },
			"dias 7,00":  func(n int64) bool { return n%33 == 0 && n%50 == 7 },
			"ana 7 9,00": func(n int64) bool { return n%33 != 0 && n%50 == 9 && n%301 == 7 && n%209 != 0 },
			"7; 9,00":    func(n int64) bool { return n%50 == 9 && n%301 == 7 && n%209 != 0 },
		} {
			for _, c := range []struct {
				payer  string
				within *payment.BatchHeader
				has    func(n int64) bool
			}{
				{has: func(int64) bool { return true }},
				{within: &large.BatchHeader, has: func(n int64) bool { return n >= large.First && n <= large.Last() }},
				{payer: rig.CNPJ(1), has: func(n int64) bool { return n < large.First || n > large.Last() }},
			} {
				var want []int64
				for n := int64(1); n <= last; n++ {
					if matches(n) && c.has(n) {
						want = append(want, n)
					}
				}
				for _, w := range []journal.Window{{Rising: true, Limit: 7}, {Limit: 30}} {
					got := slices.Concat(s.pagesOf(s.Within(account.Scope{Payer: c.payer}), text, c.within, w)...)
					rig.Equal(t, fmt.Sprint(text, " in ", c.payer, c.within != nil, w), fmt.Sprint(got), fmt.Sprint(want))
					slices.Reverse(want)
				}
			}
		}
	},
	"a provider's id is found from the moment that it is known": func(ctx context.Context, t *testing.T, s subject) {
		s.filled("a", "", 3, 3, toAna)
		report := func() { rig.Must(t, s.Report(ctx, s.batch("a"), nil, now)) }
		report()
		s.change(2, func(e *payment.Entry) { respond(e, payment.Response{Status: payment.RailAccepted, RailID: "Pending"}) })
		rig.Equal(t, "while pending", s.search("Pending", 9), "[[2]]")
		s.change(3, func(e *payment.Entry) { respond(e, payment.Response{Status: payment.RailSettled, RailID: "Paid"}) })
		rig.Equal(t, "before the report", s.search("Paid", 9), "[[3]]")
		report()
		rig.Equal(t, "after it", s.search("Paid", 9), "[[3]]")
		s.change(3, func(e *payment.Entry) { e.RailID = "Confirmed" })
		rig.Equal(t, "changed with no new outcome", s.search("Confirmed", 9)+s.search("Paid", 9), "[[3]][[]]")
		s.change(2, func(e *payment.Entry) { e.State = payment.Held })
		report()
		rig.Equal(t, "while held", s.search("Pending", 9), "[[2]]")
	},
	"a long or odd value is found, and not taken for one that starts alike": func(_ context.Context, t *testing.T, s subject) {
		var long strings.Builder // PostgreSQL compresses what it indexes, so the text must not repeat.
		for n := range 3_000 {
			fmt.Fprint(&long, "é", n*n)
		}
		references := []string{long.String() + "a", long.String() + "b", "r\x001", "r1"}
		s.filled("a", "", 4, 4, func(n int64) splitter.Payment { return splitter.Payment{Reference: references[n-1]} })
		for i, reference := range references {
			rig.Equal(t, "by reference", s.search(reference, 1), fmt.Sprintf("[[%d]]", i+1))
		}
		s.change(3, func(e *payment.Entry) {
			respond(e, payment.Response{Status: payment.RailSettled, RailID: long.String()})
		})
		rig.Equal(t, "by a provider's id", s.search(long.String(), 9), "[[3]]")
	},
	"retention and abandoning remove a batch's rows, and no other's": func(ctx context.Context, t *testing.T, s subject) {
		old := s.filled("old", "", 2_001, 2_000, toAna)
		var numbers []int64
		for n := old.First + 1; n <= old.Last(); n++ {
			numbers = append(numbers, n)
		}
		rig.Must(t, s.Edit(ctx, numbers, func(editor *journal.Editor) error { return editor.Each(numbers, cancel) }))
		s.change(old.First, func(e *payment.Entry) { respond(e, payment.Response{Status: payment.RailSettled, RailID: "E1"}) })
		rig.Must(t, s.Report(ctx, s.batch("old"), nil, now))
		s.filled("open", "", 1, 1, toAna)
		aside, _ := s.staged("aside", today)
		rig.Equal(t, "terms at first", s.indexed("search_terms"), "1 to 2003")

		rig.Must(t, s.SetAside(ctx, aside, cause, now))
		rig.Must(t, s.Abandon(ctx, aside, cause, &outbound.Answer{Name: "n", Batch: aside.First, Content: s.blob(nil)}))
		purged, err := s.Purge(ctx, now.Add(time.Hour))
		rig.Equal(t, "purged", fmt.Sprint(purged, err), "1 <nil>")
		rig.Equal(t, "names", s.indexed("search_names"), "2002 to 2002")
		rig.Equal(t, "terms", s.indexed("search_terms"), "2002 to 2002")
		rig.Equal(t, "by name and by amount", s.search("ana", 9)+s.search("1,00", 9), "[[2002]][[2002]]")
		rig.Equal(t, "by what retention keeps", s.search("E1", 9)+s.search("000000002", 9), "[[1]][[2]]")
	},
}
