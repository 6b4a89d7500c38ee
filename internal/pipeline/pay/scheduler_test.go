package pay

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/story"
	"github.com/remessa/remessa/splitter"
)

// dueWork is a journal whose batches are all due, and a queue from which nobody takes messages.
type dueWork struct {
	SchedulerJournal
	batches map[payment.BatchNo]*payment.BatchHeader
	depth   broker.Depth
	// published counts the messages by batch and lane.
	published map[string]int
}

func (d *dueWork) TakeDue(_ context.Context, _ payment.Pick, _ time.Time, limit int, batches ...payment.BatchNo) (entries []*payment.Entry, _ error) {
	for _, no := range batches {
		b := d.batches[no]
		for n := range min(b.Total, limit-len(entries)) {
			entries = append(entries, &payment.Entry{Batch: b, Number: b.First + int64(n), Body: `{"payment":{}}`})
		}
	}
	return entries, nil
}

func (d *dueWork) Backlogs(context.Context) ([]*payment.Backlog, error) { return nil, nil }

func (d *dueWork) Depth(context.Context) (broker.Depth, error) { return d.depth, nil }

func (d *dueWork) Publish(_ context.Context, lane broker.Lane, m broker.Message) (broker.Confirm, error) {
	d.published[m.CorrelationID+" in "+lane.String()]++
	return func() error { return nil }, nil
}

func TestBatchesThatComeDueTogetherEachGetAPageInTheirOwnLane(t *testing.T) {
	batches := []*payment.BatchHeader{
		{First: 1, Batch: splitter.Batch{ID: "a", Total: 100_000}},
		{First: 100_001, Batch: splitter.Batch{ID: "b", Total: 1_000}},
		{First: 101_001, Batch: splitter.Batch{ID: "c", Total: 100}},
		{First: 101_101, Batch: splitter.Batch{ID: "d", Total: 1}},
	}
	work := &dueWork{batches: map[payment.BatchNo]*payment.BatchHeader{}, published: map[string]int{}}
	for _, b := range batches {
		work.batches[b.No()] = b
	}
	for _, lane := range broker.Lanes {
		work.depth.Consumed[lane] = true
	}
	more, err := (&Scheduler{Journal: work, Queue: work, Now: time.Now}).serve(t.Context(), payment.PickDue, batches)
	if err != nil {
		t.Fatal(err)
	}
	story.Equal(t, "published", fmt.Sprint(work.published), "map[a in upto100000:256 b in upto1000:256 c in upto100:100 d in express:1]")
	story.Equal(t, "more is due", more, true)
}
