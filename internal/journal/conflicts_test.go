package journal_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/sqlite"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// claimWith claims a payment under the journal's controls. meanwhile runs once, between the reading and the commit.
func (s subject) claimWith(number int64, meanwhile func()) (call *payment.Call) {
	meanwhile = sync.OnceFunc(meanwhile)
	_, err := s.Change(s.t.Context(), number, func(e *payment.Entry, c *account.Controls) error {
		meanwhile()
		call = (&payment.Rules{CallTimeout: time.Hour}).Claim(e, c, false, now).Call
		return nil
	})
	rig.Must(s.t, err)
	return call
}

// Another process can write from inside an edit only because no lock is held then.
var conflictBehaviours = map[string]func(context.Context, *testing.T, subject){
	"a payment that another process claims meanwhile is not claimed again": func(_ context.Context, t *testing.T, s subject) {
		b, other := s.sealed("a", today, today), s.another()
		rig.Equal(t, "beside a claim of another payment", s.claimWith(b.First, func() { other.claimWith(b.Last(), func() {}) }) != nil, true)
		rig.Equal(t, "conflicts so far", s.Conflicts(), 0)
		b = s.sealed("b", today)
		rig.Equal(t, "beside a claim of the same", s.claimWith(b.First, func() { other.claimWith(b.First, func() {}) }), nil)
		rig.Equal(t, "conflicts", s.Conflicts(), 1)
	},
	"a payment that is cancelled meanwhile is not claimed": func(_ context.Context, t *testing.T, s subject) {
		b, other := s.sealed("a", today), s.another()
		call := s.claimWith(b.First, func() { other.change(b.First, func(e *payment.Entry) { rig.Must(t, cancel(e)) }) })
		rig.Equal(t, "the call", call, nil)
		rig.Equal(t, "tallies", s.batch("a").Summary().String(), "1 cancelled")
	},
	"a pause by another process holds, and so does its end": func(ctx context.Context, t *testing.T, s subject) {
		b, other := s.sealed("a", today, today, today), s.another()
		rig.Equal(t, "paused meanwhile", s.claimWith(b.First, func() { rig.Must(t, other.SetPaused(ctx, true, "", cause)) }), nil)
		rig.Must(t, other.SetPaused(ctx, false, "", cause))
		rig.Equal(t, "resumed", s.claimWith(b.First+1, func() {}) != nil, true)
		_, err := other.Change(ctx, b.First, func(_ *payment.Entry, c *account.Controls) error {
			c.Payer.Fault, c.Payer.ProbeAt = reason.NoFunds.With(), now.Add(time.Hour)
			return nil
		})
		rig.Must(t, err)
		rig.Equal(t, "its payer paused", s.claimWith(b.First+2, func() {}), nil)
	},
	"a restore pauses a process that was left running": func(ctx context.Context, t *testing.T, s subject) {
		b := s.sealed("a", today)
		rig.Must(t, journal.MarkRestored(ctx, s.at, now))
		rig.Equal(t, "the call", s.claimWith(b.First, func() {}), nil)
	},
	"a response is recorded on the payment as it is, and not as it was claimed": func(_ context.Context, t *testing.T, s subject) {
		b, other := s.sealed("a", today), s.another()
		call := s.claimWith(b.First, func() {})
		settled := &payment.Response{Status: payment.RailSettled, Attempt: 1, RailID: "x"}
		other.change(b.First, func(e *payment.Entry) { e.ApplyUpdate(settled, &account.Controls{}, now) })
		s.change(b.First, func(e *payment.Entry) { e.Record(call, settled, false, now) })
		rig.Equal(t, "tallies", fmt.Sprint(s.batch("a").Tallies), "map[settled:{1 100}]")
	},
	"one of many claims in a group, and across processes, wins": func(_ context.Context, t *testing.T, s subject) {
		b, nodes := s.sealed("a", today, today, today), []subject{s, s.another()}
		var calls atomic.Int64
		var workers sync.WaitGroup
		for i := range 60 {
			workers.Go(func() {
				if nodes[i%2].claimWith(b.First+int64(i%3), func() {}) != nil {
					calls.Add(1)
				}
			})
		}
		workers.Wait()
		rig.Equal(t, "calls", calls.Load(), 3)
	},
	"an outcome's revision is above that of any report before it": func(ctx context.Context, t *testing.T, s subject) {
		b, other := s.sealed("a", today, today), s.another()
		settle := func(e *payment.Entry) { respond(e, payment.Response{Status: payment.RailSettled}) }
		var reported *payment.Batch
		report := sync.OnceFunc(func() {
			other.change(b.Last(), settle)
			reported = other.batch("a")
			rig.Must(t, other.Report(ctx, reported, nil, now))
		})
		s.change(b.First, func(e *payment.Entry) {
			report()
			settle(e)
		})
		e, err := s.Entry(ctx, b.First)
		rig.Must(t, err)
		rig.Equal(t, "it is left for the next report", e.Revision > reported.Revision && e.Revision == s.batch("a").Revision, true)
		rig.Equal(t, "the same report again", errors.Is(s.Report(ctx, reported, nil, now), journal.ErrAlreadyDone), true)
	},
	"details are kept byte for byte, and one can change alone": func(ctx context.Context, t *testing.T, s subject) {
		s.sealed("before", today)
		dates := make([]splitter.Date, 700)
		for i := range dates {
			dates[i] = today
		}
		b := s.sealed("a", dates...)
		s.sealed("after", today)
		s.change(b.First+63, func(e *payment.Entry) { e.Reference = "changed" })
		read := 0
		for e, err := range s.Stream(ctx, &b.BatchHeader, "") {
			rig.Must(t, err)
			read++
			want := fmt.Sprint("R", read, "'\x00")
			if read == 64 {
				want = "changed"
			}
			rig.Equal(t, "a reference", e.Reference, want)
		}
		rig.Equal(t, "payments", read, len(dates))
	},
}

func TestConflicts(t *testing.T) { onEachEngine(t, conflictBehaviours) }

func TestDamagedDetailsHoldOnlyTheirPayments(t *testing.T) {
	s := subject{t: t, at: journal.Location{Path: filepath.Join(t.TempDir(), "journal.db")}}.another()
	damaged, whole := s.sealed("a", today), s.sealed("b", today)
	db, err := sqlite.Open(s.at.Path)
	rig.Must(t, err)
	_, err = db.ExecContext(t.Context(), `UPDATE details SET body = x'ff' WHERE id = ?`, damaged.First)
	rig.Must(t, errors.Join(err, db.Close()))

	rig.Equal(t, "the damaged payment's call", s.claimWith(damaged.First, func() {}), nil)
	rig.Equal(t, "its state", s.batch("a").Summary().String(), "1 held")
	rig.Equal(t, "the other is called", s.claimWith(whole.First, func() {}) != nil, true)
	for _, err := range s.Stream(t.Context(), &whole.BatchHeader, "") {
		rig.Must(t, err)
	}
	e, err := s.Entry(t.Context(), damaged.First)
	rig.Must(t, err)
	rig.Equal(t, "its holds", e.Holds, payment.HoldDamaged)
}
