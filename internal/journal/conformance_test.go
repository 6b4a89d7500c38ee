package journal_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/nodes"
	"github.com/remessa/remessa/internal/kit/sqlite"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

var (
	options = journal.Options{Log: slog.New(slog.DiscardHandler), Sandbox: true, Now: func() time.Time { return now }}
	now     = time.Date(2027, 1, 5, 13, 0, 0, 0, time.UTC)
	rules   = payment.Rules{HoldRepeats: account.HoldingRules}
	cause   = payment.Cause{At: now, Actor: "ana", Reason: reason.Words("a test")}
)

func cancel(e *payment.Entry) error {
	return rules.Do(e, &payment.Decision{Action: payment.Cancel, Cause: cause}, payment.Others{})
}

func claim(e *payment.Entry, timeout time.Duration) *payment.Call {
	return (&payment.Rules{CallTimeout: timeout}).Claim(e, &account.Controls{}, false, now).Call
}

func respond(e *payment.Entry, response payment.Response) {
	response.Attempt = e.Attempt
	e.Record(claim(e, time.Hour), &response, false, now)
}

// A subject is a journal, and where to open it again as another process would.
type subject struct {
	*journal.Journal
	t  *testing.T
	at journal.Location
}

func (s subject) another() subject {
	j, err := journal.Open(s.t.Context(), s.at, options)
	rig.Must(s.t, err)
	s.t.Cleanup(func() { rig.Must(s.t, j.Close()) })
	s.Journal = j
	return s
}

func (s subject) blob(content []byte) payment.BlobID {
	id, err := s.StoreBlob(s.t.Context(), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	rig.Must(s.t, err)
	return id
}

// staged enters a batch of one payment of 100 cents for each date.
func (s subject) staged(id string, dates ...splitter.Date) (*payment.Batch, []*payment.Entry) {
	return s.stagedFor(account.Institution, "", id, dates...)
}

func (s subject) stagedFor(customer splitter.CustomerName, payer, id string, dates ...splitter.Date) (*payment.Batch, []*payment.Entry) {
	b := &payment.Batch{AmountCents: int64(100 * len(dates)), Source: s.blob(nil), FileName: "a\x00\xff.rem", BatchHeader: payment.BatchHeader{
		Batch: splitter.Batch{Customer: customer, ID: id, Key: splitter.NewKey("", id, [32]byte{}), Total: len(dates), Date: min(today, dates[0])}, Payer: payer, AcceptedAt: now,
	}}
	_, err := s.Admit(s.t.Context(), b)
	rig.Must(s.t, err)
	var entries []*payment.Entry
	for i, date := range dates {
		e, err := rules.NewEntry(b, &splitter.Item{Envelope: b.Envelope(i + 1), Details: splitter.Details{Payment: splitter.Payment{
			Method: splitter.Pix, AmountCents: 100, Date: date, Reference: fmt.Sprint("R", i+1, "'\x00"),
			Payee: splitter.Payee{PixKey: fmt.Sprint(i), TaxID: rig.CPF(i)},
		}}})
		rig.Must(s.t, err)
		entries = append(entries, e)
	}
	rig.Must(s.t, s.Stage(s.t.Context(), journal.NewChunk(entries)))
	return b, entries
}

func (s subject) sealed(id string, dates ...splitter.Date) *payment.Batch {
	b, _ := s.staged(id, dates...)
	_, _, err := s.IndexAndFindCandidates(s.t.Context(), &b.BatchHeader, 0)
	rig.Must(s.t, err)
	rig.Must(s.t, s.Seal(s.t.Context(), &b.BatchHeader, 0, now))
	rig.Must(s.t, s.SetPublished(s.t.Context(), &b.BatchHeader, b.Total, now))
	return s.batch(id)
}

func (s subject) batch(id string) *payment.Batch {
	b, err := s.Batch(s.t.Context(), account.Institution, id)
	rig.Must(s.t, err)
	return b
}

func (s subject) change(number int64, move func(*payment.Entry)) {
	_, err := s.Change(s.t.Context(), number, func(e *payment.Entry, _ *account.Controls) error {
		move(e)
		return nil
	})
	rig.Must(s.t, err)
}

// count turns a list and an error into the list's length, or -1.
func count[T any](list []T, err error) int {
	if err != nil {
		fmt.Println(err)
		return -1
	}
	return len(list)
}

const today, tomorrow splitter.Date = "2027-01-05", "2027-01-06"

var behaviours = map[string]func(context.Context, *testing.T, subject){
	"blobs come back whole, and loose ones expire": func(ctx context.Context, t *testing.T, s subject) {
		for _, size := range []int{0, 1, 512 << 10, 1<<20 + 7} {
			content := make([]byte, size)
			_, _ = rand.NewChaCha8([32]byte{}).Read(content)
			got, err := io.ReadAll(s.OpenBlob(ctx, s.blob(content)))
			rig.Must(t, err)
			rig.Equal(t, fmt.Sprint(size, " bytes"), bytes.Equal(got, content), true)
		}
		loose, kept := s.blob([]byte("x")), s.sealed("a", today).Source
		rig.Must(t, s.DropLooseBlobs(ctx, time.Now().Add(time.Minute)))
		_, err := io.ReadAll(s.OpenBlob(ctx, loose))
		rig.Equal(t, "a missing blob is an error, not an empty file", err != nil, true)
		_, err = io.ReadAll(s.OpenBlob(ctx, kept))
		rig.Must(t, err)
	},
	"an id is admitted once": func(ctx context.Context, t *testing.T, s subject) {
		first := s.sealed("a", today, today)
		existing, err := s.another().Admit(ctx, &payment.Batch{BatchHeader: payment.BatchHeader{Batch: splitter.Batch{ID: "a"}}})
		rig.Must(t, err)
		rig.Equal(t, "the existing batch", existing.Key, first.Key)
		rig.Equal(t, "the next batch's first number", s.sealed("b", today).First, 3)
		rig.Equal(t, "batches", count(s.Everything().Batches(ctx, "", journal.Window{Limit: 10})), 2)
		rig.Equal(t, "another submitter's", count(s.Everything().Batches(ctx, "bob", journal.Window{Limit: 10})), 0)
	},
	"staged entries count only once sealed, and a late stager changes nothing": func(ctx context.Context, t *testing.T, s subject) {
		b, entries := s.staged("a", today, tomorrow)
		_, err := s.Change(ctx, b.First, nil)
		rig.Equal(t, "changing before the seal", errors.Is(err, payment.ErrNotFound), true)
		rig.Equal(t, "due before the seal", count(s.TakeDue(ctx, payment.PickDue, now.AddDate(1, 0, 0), 9)), 0)
		rig.Equal(t, "tallies before the seal", fmt.Sprint(s.batch("a").Tallies), "map[pending:{2 200}]")
		rig.Must(t, s.Seal(ctx, &b.BatchHeader, 0, now))
		rig.Equal(t, "tallies", fmt.Sprint(s.batch("a").Tallies), "map[pending:{1 100} scheduled:{1 100}]")

		late := s.another()
		for _, err := range []error{late.Stage(ctx, journal.NewChunk(entries)), late.EditUnsealed(ctx, &b.BatchHeader, nil, nil), late.Seal(ctx, &b.BatchHeader, 0, now)} {
			rig.Equal(t, "overtaken", errors.Is(err, journal.ErrAlreadyDone), true)
		}
		rig.Must(t, s.SetPublished(ctx, &b.BatchHeader, 2, now))
		rig.Must(t, late.SetPublished(ctx, &b.BatchHeader, 1, now))
		rig.Equal(t, "the cursor", s.batch("a").Published, 2)
	},
	"every field of a status is kept": func(ctx context.Context, t *testing.T, s subject) {
		b := s.sealed("a", today)
		at := func(n int) time.Time { return time.UnixMilli(int64(n)) }
		want := payment.Status{
			State: payment.Held, Code: "c", Reason: reason.Words("r"), Holds: 3, Waived: 4, Date: tomorrow, DueAt: at(5), Parked: true, NeedsDeadLetter: true,
			Attempt: 6, Calls: 7, SentAt: at(8), Deadline: at(9), Calling: true, RailID: "i", SettledAt: at(10), AttemptFailed: true, OriginalUnpaid: true, UpdatedAt: at(12),
			Attention: "a", InDoubt: true, Failing: true, Misread: true, FormerDates: []calendar.Day{14, 13},
			Links: []payment.Link{{Kind: payment.LinkAccepted, To: 15, Basis: payment.Decided}, {Kind: payment.LinkRepeat, To: 14, Basis: payment.Guessed}},
			Attempts: []payment.Attempt{
				{Number: 2, SentTo: "r", SentAt: at(16), RailID: "j", Outcome: payment.OutcomePaid, Main: true},
				{Number: 1, Outcome: payment.OutcomeFailed, ByFinding: true},
			},
		}
		s.change(b.First, func(e *payment.Entry) { e.Status = want })
		number, err := s.another().Locate(ctx, b.Key.PaymentID(1))
		rig.Must(t, err)
		e, err := s.Entry(ctx, number)
		rig.Must(t, err)
		if !e.Equal(&want) {
			t.Errorf("the status is %+v, want %+v", e.Status, want)
		}
		_, err = s.Locate(ctx, b.Key.PaymentID(2))
		rig.Equal(t, "a sequence past the total", errors.Is(err, payment.ErrNotFound), true)
	},
	"of two processes that race for a payment, one wins": func(ctx context.Context, t *testing.T, s subject) {
		const total = 60
		dates := make([]splitter.Date, total)
		for i := range dates {
			dates[i] = today
		}
		b, other := s.sealed("a", dates...), s.another()
		var sent, cancelled atomic.Int64
		var racers sync.WaitGroup
		for number := b.First; number <= b.Last(); number++ {
			racers.Go(func() {
				if _, err := s.Change(ctx, number, func(e *payment.Entry, _ *account.Controls) error { return cancel(e) }); err == nil {
					cancelled.Add(1)
				}
			})
			racers.Go(func() {
				e, _ := other.Change(ctx, number, func(e *payment.Entry, _ *account.Controls) error {
					claim(e, 0)
					return nil
				})
				if e.Sent() {
					sent.Add(1)
				}
			})
		}
		racers.Wait()
		rig.Equal(t, "winners", sent.Load()+cancelled.Load(), total)
		rig.Equal(t, "tally", int64(s.batch("a").Tallies[payment.Cancelled].Count), cancelled.Load())
	},
	"a job that fails takes no other with it, and leaves nothing": func(ctx context.Context, t *testing.T, s subject) {
		b := s.sealed("a", today, today, today)
		var jobs sync.WaitGroup
		for range 20 {
			jobs.Go(func() {
				_ = s.Edit(ctx, nil, func(editor *journal.Editor) error {
					return errors.Join(editor.Each([]int64{b.First}, cancel), io.EOF)
				})
			})
			jobs.Go(func() { s.change(b.Last(), func(e *payment.Entry) { e.Calls++ }) })
		}
		jobs.Wait()
		e, err := s.Entry(ctx, b.Last())
		rig.Must(t, err)
		rig.Equal(t, "changes that stayed", fmt.Sprint(e.Calls, s.batch("a").Tallies), "20 map[pending:{3 300}]")
	},
	"what is due is taken once, and what is stranded is found": func(ctx context.Context, t *testing.T, s subject) {
		b := s.sealed("a", today, today, today, tomorrow, "2020-01-01")
		s.change(b.First, func(e *payment.Entry) { rules.Claim(e, &account.Controls{Paused: true}, false, now) })
		s.change(b.First+1, func(e *payment.Entry) { claim(e, time.Hour) })
		stranded, err := s.LostMessages(ctx, now.Add(time.Minute), 9)
		rig.Must(t, err)
		rig.Equal(t, "stranded", fmt.Sprint(stranded), "[5 3]")
		rig.Equal(t, "stranded too lately", count(s.LostMessages(ctx, now, 9)), 0)

		some, err := s.HasDue(ctx, false, now)
		rig.Equal(t, "due today", fmt.Sprint(some, err), "false <nil>")
		later := now.AddDate(0, 0, 1)
		rig.Equal(t, "due tomorrow", count(s.TakeDue(ctx, payment.PickDue, later, 9)), 1)
		rig.Equal(t, "due again", count(s.another().TakeDue(ctx, payment.PickDue, later, 9)), 0)
		rig.Equal(t, "parked", count(s.TakeDue(ctx, payment.PickNewestParked, later, 9)), 1)
	},
	"candidates are found within reach, and those that ended unpaid are not live": func(ctx context.Context, t *testing.T, s subject) {
		for i, day := range []splitter.Date{"2026-11-01", "2027-01-05", "2027-01-09", "2027-06-30"} {
			b := s.sealed(fmt.Sprint("earlier", i), day, day)
			s.change(b.First, func(e *payment.Entry) { e.State = payment.Settled })
			s.change(b.Last(), func(e *payment.Entry) { rig.Must(t, cancel(e)) })
			_, _, err := s.IndexAndFindCandidates(ctx, &b.BatchHeader, 20)
			rig.Equal(t, "indexing once sealed", errors.Is(err, journal.ErrAlreadyDone), true)
		}
		b, _ := s.staged("later", "2027-01-09", "2027-01-09", "2027-01-09")
		own, others, err := s.IndexAndFindCandidates(ctx, &b.BatchHeader, 20)
		rig.Must(t, err)
		live := map[int64]bool{}
		for _, c := range others {
			live[c.Number] = c.Live
		}
		rig.Equal(t, "its own, and the others", fmt.Sprint(len(own), live), "3 map[3:true 4:false 5:true 6:false 7:true 8:false]")
	},
	"an outcome is reported once": func(ctx context.Context, t *testing.T, s subject) {
		b := s.sealed("a", today, tomorrow)
		rig.Equal(t, "in flight", count(s.Unreported(ctx, now, now.Add(-time.Minute), 9)), 0)
		rig.Equal(t, "in flight, but overdue", count(s.Unreported(ctx, now, now, 9)), 1)
		s.change(b.First, func(e *payment.Entry) { respond(e, payment.Response{Status: payment.RailSettled}) })
		b = s.batch("a")
		s.change(b.Last(), func(e *payment.Entry) { _ = cancel(e) })
		answer := func(name string) []*outbound.Answer {
			return []*outbound.Answer{{Name: name, Kind: outbound.AnswerRetorno, Batch: b.First, Content: s.blob(nil), CreatedAt: now}}
		}
		first := answer("1")
		rig.Must(t, s.Report(ctx, b, first, now))
		rig.Equal(t, "a second report of that round", errors.Is(s.another().Report(ctx, b, answer("2"), now), journal.ErrAlreadyDone), true)
		rig.Equal(t, "outcomes that came meanwhile", count(s.Unreported(ctx, now, time.Time{}, 9)), 1)
		rig.Equal(t, "undelivered", count(s.Undelivered(ctx, 9)), 1)

		rig.Must(t, s.Report(ctx, s.batch("a"), nil, now))
		purged, err := s.Purge(ctx, now.Add(time.Hour))
		rig.Equal(t, "purged before delivery", fmt.Sprint(purged, err), "0 <nil>")
		rig.Must(t, s.SetDelivered(ctx, first))
		purged, err = s.Purge(ctx, now.Add(time.Hour))
		rig.Equal(t, "purged", fmt.Sprint(purged, err), "1 <nil>")
		rig.Equal(t, "found by document after that", s.search(rig.CPF(0), 9), "[[]]")
	},
	"a task has one leader, and nodes share one queue": func(ctx context.Context, t *testing.T, s subject) {
		// Opening a journal may take longer than a node stays alive without a heartbeat.
		second := s.another()
		a, err := s.Join(ctx, "a", "queue")
		rig.Must(t, err)
		b, err := second.Join(ctx, "b", "queue")
		rig.Must(t, err)
		_, err = s.Join(ctx, "c", "another queue")
		rig.Equal(t, "a conflict", errors.As(err, new(*nodes.QueueConflict)), true)
		var ran []string
		run := func(name string) func(context.Context) error {
			return func(context.Context) error {
				ran = append(ran, name)
				return nil
			}
		}
		rig.Must(t, a.WithLease(ctx, "task", func(ctx context.Context) error {
			return errors.Join(b.WithLease(ctx, "task", run("beside a")), b.WithLease(ctx, "other", run("another task")), a.Leave(ctx), b.WithLease(ctx, "task", run("after a")))
		}))
		rig.Equal(t, "what ran", fmt.Sprint(ran), "[another task after a]")
	},
	"a lease lasts while its task uses the journal, and passes on once the task is stuck": func(ctx context.Context, t *testing.T, s subject) {
		a, err := s.Join(ctx, "a", "queue")
		rig.Must(t, err)
		b, err := s.another().Join(ctx, "b", "queue")
		rig.Must(t, err)
		log := &rig.Log{}
		a.StuckAfter, a.Log = time.Second, slog.New(slog.NewTextHandler(log, nil))
		takenOver := func() (taken bool) {
			rig.Must(t, a.Heartbeat(ctx))
			rig.Must(t, b.WithLease(ctx, "task", func(context.Context) error {
				taken = true
				return nil
			}))
			return taken
		}
		rig.Must(t, a.WithLease(ctx, "task", func(leased context.Context) error {
			for start := time.Now(); time.Since(start) < a.StuckAfter*3/2; {
				rig.Must(t, s.Check(leased))
				rig.Equal(t, "taken from a task at work", takenOver(), false)
			}
			log.Await(t, "seems stuck")
			rig.Await(t, "the other node to take over", func() (string, bool) { return log.String(), takenOver() })
			return nil
		}))
	},
	"searches and exports go on past one span of numbers": func(ctx context.Context, t *testing.T, s subject) {
		s.sealed("a", today, today)
		s.sealed("b", today)
		rig.Must(t, journal.MarkRestored(ctx, s.at, now)) // It skips ten million numbers.
		s.sealed("c", today)
		s.staged("d", today)
		rig.Equal(t, "in every batch", s.search(rig.CPF(0), 1), "[[10000004] [3] [1]]")
		rig.Equal(t, "in the oldest", s.search(rig.CPF(1), 9), "[[2]]")
		var exported []int64
		for e, err := range s.Everything().EntriesInDays(ctx, calendar.Days{From: today, To: today}) {
			rig.Must(t, err)
			exported = append(exported, e.Number)
		}
		rig.Equal(t, "exported", fmt.Sprint(exported), "[1 2 3 10000004]")
	},
	"operators' queries": func(ctx context.Context, t *testing.T, s subject) {
		b := s.sealed("a", today, today, tomorrow)
		s.change(b.First, func(e *payment.Entry) { claim(e, time.Hour); e.RailID = "E1" })
		s.change(b.First+1, func(e *payment.Entry) { _ = cancel(e) })
		rig.Must(t, errors.Join(s.SetPaused(ctx, true, "", cause), s.Approve(ctx, &b.BatchHeader, cause), s.SetWatchedUntil(ctx, now)))
		rig.Equal(t, "by rail's id", s.search("E1", 9), "[[1]]")
		rig.Equal(t, "in a state", count(s.Everything().Payments(ctx, payment.Filter{State: payment.Cancelled}, journal.Window{Limit: 9})), 1)
		rig.Equal(t, "unknown", count(s.Everything().Unknown(ctx, time.Time{}, now.Add(time.Second), 9)), 1)
		totals, err := s.Everything().Totals(ctx, payment.Scheduled)
		rig.Equal(t, "totals", fmt.Sprint(slices.Collect(maps.Values(totals)), err), "[{1 100}] <nil>")
		backlog, err := s.Everything().Backlog(ctx, now.Add(48*time.Hour))
		rig.Equal(t, "backlog", fmt.Sprint(backlog, err), "{{1 100} {0 0} {1 100}} <nil>")
		var seen []string
		for event, err := range s.Everything().Actions(ctx, now, now.Add(time.Second)) {
			rig.Must(t, err)
			seen = append(seen, string(event.Verb)+":"+event.BatchID)
		}
		for e, err := range s.Everything().EntriesInDays(ctx, calendar.Days{From: tomorrow, To: tomorrow}) {
			rig.Must(t, err)
			seen = append(seen, fmt.Sprint(e.Sequence()))
		}
		rig.Equal(t, "actions, then the dated", fmt.Sprint(seen), "[accepted:a cancelled:a paused: approved:a 3]")
	},
	"a newer journal is refused, untouched": func(ctx context.Context, t *testing.T, s subject) {
		const future = `UPDATE journal SET version = 4; ALTER TABLE journal DROP COLUMN sandbox`
		if s.at.URL != "" {
			rig.Must(t, rig.Exec(s.at.URL, future))
		} else {
			db, err := sqlite.Open(s.at.Path)
			rig.Must(t, err)
			_, err = db.ExecContext(ctx, future)
			rig.Must(t, errors.Join(err, db.Close()))
		}
		stored := func() string {
			wal, _ := os.ReadFile(s.at.Path + "-wal")
			return string(wal)
		}
		before := stored()
		_, err := journal.Open(ctx, s.at, options)
		rig.Contains(t, fmt.Sprint(err), "format 4, from a newer release")
		rig.Equal(t, "untouched", stored() == before, true)
	},
}

func TestConformance(t *testing.T) { onEachEngine(t, behaviours) }

func onEachEngine(t *testing.T, behaviours map[string]func(context.Context, *testing.T, subject)) {
	t.Helper()
	for engine, locate := range map[string]func(*testing.T) journal.Location{
		"sqlite": func(t *testing.T) journal.Location {
			return journal.Location{Path: filepath.Join(t.TempDir(), "a b?#%.db")}
		},
		"postgresql": func(t *testing.T) journal.Location { return journal.Location{URL: rig.Database(t)} },
	} {
		for name, behaviour := range behaviours {
			t.Run(engine+"/"+name, func(t *testing.T) {
				t.Parallel()
				behaviour(t.Context(), t, subject{t: t, at: locate(t)}.another())
			})
		}
	}
}
