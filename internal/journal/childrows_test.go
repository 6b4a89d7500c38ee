package journal_test

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/move"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

func (s subject) countChildRows() int {
	n, err := sqldb.Value[int](s.t.Context(), s, `SELECT (SELECT COUNT(*) FROM attempts) + (SELECT COUNT(*) FROM links) + (SELECT COUNT(*) FROM former_dates)`)
	rig.Must(s.t, err)
	return n
}

func (s subject) entry(number int64) *payment.Entry {
	e, err := s.Entry(s.t.Context(), number)
	rig.Must(s.t, err)
	return e
}

func TestChildRows(t *testing.T) {
	onEachEngine(t, map[string]func(context.Context, *testing.T, subject){
		"a payment that settles at its first attempt has none": func(_ context.Context, t *testing.T, s subject) {
			b := s.sealed("a", today)
			s.change(b.First, func(e *payment.Entry) { respond(e, payment.Response{Status: payment.RailSettled, RailID: "E1"}) })
			rig.Equal(t, "the attempt that paid", s.entry(b.First).PaidAttempt(), 1)
			rig.Equal(t, "saves of child rows", s.entry(b.First).ChildSaves, 0)
			rig.Equal(t, "rows", s.countChildRows(), 0)
		},
		"retention keeps them": func(ctx context.Context, t *testing.T, s subject) {
			b := s.sealed("a", today)
			s.change(b.First, func(e *payment.Entry) {
				e.Link(payment.LinkAccepted, 7, payment.Decided)
				respond(e, payment.Response{Status: payment.RailUnfunded, RailID: "E1"})
				respond(e, payment.Response{Status: payment.RailSettled, RailID: "E2"})
			})
			rig.Must(t, s.Report(ctx, s.batch("a"), nil, now))
			rig.Equal(t, "purged", fmt.Sprint(s.Purge(ctx, now.Add(time.Hour))), "1 <nil>")
			e := s.entry(b.First)
			rig.Equal(t, "what is left", fmt.Sprint(e.Body, e.Accepted(), e.Attempts[0].RailID, len(e.FormerDates)), "[7]E11")
		},
		"an abandoned batch leaves none": func(ctx context.Context, t *testing.T, s subject) {
			b, _ := s.staged("a", today)
			rig.Must(t, s.EditUnsealed(ctx, &b.BatchHeader, nil, linkTo(b.First, 7)))
			rig.Equal(t, "rows before", s.countChildRows(), 1)
			rig.Must(t, s.SetAside(ctx, b, cause, now))
			rig.Must(t, s.Abandon(ctx, b, cause, &outbound.Answer{Name: "n", Batch: b.First, Content: s.blob(nil)}))
			rig.Equal(t, "rows after", s.countChildRows(), 0)
		},
		"a draft keeps its links to itself": func(ctx context.Context, t *testing.T, s subject) {
			b := s.sealed("a", today)
			draft, err := s.NewDraft(ctx, &payment.Batch{})
			rig.Must(t, err)
			rig.Must(t, draft.Edit(ctx, nil, linkTo(b.First, 7)))
			rig.Equal(t, "in the draft", draft.Edited(b.First).Original(), 7)
			rig.Equal(t, "rows", s.countChildRows(), 0)
		},
		"they are read as they were saved with the payment's row": func(ctx context.Context, t *testing.T, s subject) {
			const saves = 50
			b, other := s.sealed("a", today), s.another()
			var writer sync.WaitGroup
			defer writer.Wait()
			writer.Go(func() {
				for n := 1; n <= saves; n++ {
					err := other.ChangeAll(ctx, []int64{b.First}, func(e *payment.Entry) {
						e.Calls = n
						e.Link(payment.LinkRepeat, int64(n), payment.Guessed)
					})
					if err != nil {
						t.Error(err)
					}
				}
			})
			for e := s.entry(b.First); e.Calls < saves && !t.Failed(); e = s.entry(b.First) {
				rig.Equal(t, "the link", e.Original(), int64(e.Calls))
			}
		},
	})
}

func linkTo(number, original int64) func(*journal.Editor) error {
	return func(editor *journal.Editor) error {
		return editor.Each([]int64{number}, func(e *payment.Entry) error {
			e.Link(payment.LinkRepeat, original, payment.Guessed)
			return nil
		})
	}
}

var upgradeOptions = journal.Options{Reread: ingest.Items, Now: time.Now, Log: slog.New(slog.DiscardHandler)}

func locationOf(f rig.Fixture) journal.Location {
	if f.URL != "" {
		return journal.Location{URL: f.URL}
	}
	return journal.Location{Path: filepath.Join(f.Data, "journal.db")}
}

// describeChildRows gives a line for each payment that has attempts or links. Payments go by number and reference.
func describeChildRows(t *testing.T, at journal.Location) string {
	t.Helper()
	j, err := journal.Open(t.Context(), at, upgradeOptions)
	rig.Must(t, err)
	defer func() { rig.Must(t, j.Close()) }()
	numbers, err := sqldb.Column[int64](t.Context(), j, `SELECT id FROM payments ORDER BY id`)
	rig.Must(t, err)
	entries, err := j.EntriesByNumber(t.Context(), numbers)
	rig.Must(t, err)
	var lines strings.Builder
	for _, number := range numbers {
		e, line := entries[number], ""
		for _, a := range e.Attempts {
			line += fmt.Sprintf(", attempt %d %s", a.Number, a.Outcome)
			if a.ByFinding {
				line += " by finding"
			}
			if a.Main {
				line += " main"
			}
		}
		for _, l := range e.Links {
			line += fmt.Sprintf(", %s %s %d %s", l.Basis, l.Kind, l.To, entries[l.To].Reference)
		}
		if line != "" {
			fmt.Fprintf(&lines, "\n%d %s %s%s", number, e.Reference, e.State, line)
		}
	}
	return lines.String()
}

// These follow the stories that the fixtures' README files tell.
const (
	format1ChildRows = `
11 R16 settled, attempt 1 paid by finding main
14 R19 refused, attempt 1 failed by finding
23 R10 refused, certain copy 5 R10
24 R20 refused, certain copy 15 R20
25 R21 refused, certain copy 16 R21
26 R22 held, guessed repeat 17 R22
31 R10 refused, certain target 5 R10
34 R30 refused, certain copy 32 R30
35 R31 held, guessed repeat 33 R31`
	format2ChildRows = `
10000015 R20 settled, attempt 1 paid
10000017 R22 settled, attempt 1 returned
10000027 R40 refused, certain ordered-again 10000033 R40
10000028 R41 refused, certain owed-by 10000034 R41
10000030 R43 returned, certain ordered-again 10000035 R43
10000031 R44 refused, certain ordered-again 10000036 R44
10000033 R40 scheduled, certain resends 10000027 R40, certain succeeds 10000027 R40
10000034 R41 refused, certain resends 10000028 R41, certain succeeds 10000028 R41
10000035 R43 scheduled, certain resends 10000030 R43, certain succeeds 10000030 R43
10000036 R44 scheduled, certain resends 10000031 R44, certain succeeds 10000031 R44
10000037 R50 settled, attempt 1 paid by finding main
10000039 R52 refused, attempt 1 failed by finding
10000049 R62 applied, certain target 10000044 R62
10000050 R63 applied, certain target 10000045 R63
10000053 R30 refused, certain target 10000018 R30
10000058 R74 cancelled, decided replaced-by 10000064 R74
10000059 R75 cancelled, decided replaced-by-batch 10000060 R70
10000060 R70 refused, certain copy 10000054 R70
10000061 R71 refused, certain copy 10000055 R71
10000062 R72 refused, certain copy 10000056 R72
10000063 R73 refused, certain copy 10000057 R73
10000064 R74 scheduled, guessed repeat 10000058 R74
10000069 R80 scheduled, decided accepted-beside 10000065 R80, guessed repeat 10000065 R80
10000070 R81 cancelled, decided repeat 10000066 R81
10000071 R82 held, guessed repeat 10000067 R82
10000072 R83 cancelled, decided repeat 10000068 R83
10000073 R83 applied, certain target 10000072 R83`
)

func TestChildRows_ComeFromOldFormats(t *testing.T) {
	t.Parallel()
	for _, database := range rig.Databases {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			t.Run("format 1", func(t *testing.T) {
				rig.Equal(t, "rows", describeChildRows(t, locationOf(rig.NewFormat1(t, database).Fixture)), format1ChildRows)
			})
			t.Run("format 2", func(t *testing.T) {
				rig.Equal(t, "rows", describeChildRows(t, locationOf(rig.NewFormat2(t, database).Fixture)), format2ChildRows)
			})
		})
	}
}

func TestChildRows_AreMovedAndVerified(t *testing.T) {
	t.Parallel()
	source := locationOf(rig.NewFormat2(t, "sqlite").Fixture)
	before, target := describeChildRows(t, source), journal.Location{URL: rig.Database(t)}
	m := move.Move{At: journal.Location{Path: source.Path, URL: target.URL}, Options: upgradeOptions, Progress: func(move.Progress) {}}
	_, err := m.Run(t.Context())
	rig.Must(t, err)
	rig.Equal(t, "after the move", describeChildRows(t, target), before)

	rig.Equal(t, "damaged batches", count(journal.Verify(t.Context(), target)), 0)
	rig.Must(t, rig.Exec(target.URL, `DELETE FROM links WHERE kind = 'resends'`))
	rig.Equal(t, "damaged batches, once the resends have lost their links", count(journal.Verify(t.Context(), target)), 1)
}
