package pay

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// dueWork is a journal whose batches are all due, and a queue from which only the test takes messages.
type dueWork struct {
	SchedulerJournal
	batches map[payment.BatchNo]*payment.BatchHeader
	depth   broker.Depth
	taken   []string
}

func (d *dueWork) TakeDue(_ context.Context, _ payment.Pick, _ time.Time, limit int, batches ...payment.BatchNo) (entries []*payment.Entry, _ error) {
	b := d.batches[batches[0]]
	d.taken = append(d.taken, fmt.Sprint(b.ID, ":", limit))
	for n := range limit {
		entries = append(entries, &payment.Entry{Batch: b, Number: b.First + int64(n), Body: `{"payment":{}}`})
	}
	return entries, nil
}

func (d *dueWork) Depth(context.Context) (broker.Depth, error) { return d.depth, nil }

func (d *dueWork) Publish(_ context.Context, lane broker.Lane, _ broker.Message) (broker.Confirm, error) {
	if lane == broker.Express {
		d.depth.Express++
	} else {
		d.depth.Items++
	}
	return func() error { return nil }, nil
}

func TestBatchesThatComeDueTogetherAreServedInTurn(t *testing.T) {
	batches := []*payment.BatchHeader{
		{First: 1, Batch: splitter.Batch{ID: "large", Total: 100_000}},
		{First: 100_001, Batch: splitter.Batch{ID: "a", Total: 5_000}},
		{First: 105_001, Batch: splitter.Batch{ID: "b", Total: 1_000}},
	}
	work := &dueWork{batches: map[payment.BatchNo]*payment.BatchHeader{}, depth: broker.Depth{Consumed: true}}
	for _, b := range batches {
		work.batches[b.No()] = b
	}
	s := &Scheduler{Journal: work, Queue: work, Now: time.Now, lastTurn: map[payment.Pick]payment.BatchNo{}}
	for i, want := range []string{"large:256 a:256 b:256", "large:256 a:100", "b:100 large:256", "large:256 a:100"} {
		work.taken, work.depth.Express = nil, 0
		if err := s.serve(t.Context(), payment.PickDue, batches, &round{}); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(work.taken, " "); got != want {
			t.Errorf("round %d: got %s, want %s", i+1, got, want)
		}
	}
}
