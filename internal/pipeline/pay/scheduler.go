package pay

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/fair"
	"github.com/remessa/remessa/splitter"
)

// SchedulerJournal is the journal, as the scheduler uses it.
type SchedulerJournal interface {
	fair.Journal
	Controls(ctx context.Context) (account.Controls, error)
	HasDue(ctx context.Context, parked bool, now time.Time) (bool, error)
	PayerControls(ctx context.Context) (map[string]account.PayerControls, error)
	DueBatches(ctx context.Context, parked bool, now time.Time) ([]*payment.BatchHeader, error)
	TakeDue(ctx context.Context, pick payment.Pick, now time.Time, limit int, batches ...payment.BatchNo) ([]*payment.Entry, error)
	LostMessages(ctx context.Context, before time.Time, limit int) ([]int64, error)
	ChangeAll(ctx context.Context, numbers []int64, edit func(*payment.Entry)) error
	Due() <-chan struct{}
}

// A Scheduler publishes payments again: when their time comes, when sending
// resumes, and when the broker has lost their message.
type Scheduler struct {
	Journal SchedulerJournal
	Queue   splitter.Queue
	// Held is this node's [Worker.Held]. Those messages are not lost, though no queue counts them.
	Held func() int
	Now  func() time.Time
	Log  *slog.Logger

	// probes holds the last probe for each payer, and for everyone.
	probes map[string]probe
	// emptyAt is the time of the last sweep, if it found the queue empty.
	emptyAt time.Time
}

const (
	tickEvery       = 200 * time.Millisecond
	sweepEvery      = 3 * time.Second
	publishPageSize = 256
)

// Run schedules until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	s.probes = map[string]probe{}
	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	sweeper.Go(func() {
		loop.Loop{Name: "look for lost messages", Every: sweepEvery, Log: s.Log}.Run(ctx, s.Sweep)
	})
	loop.Loop{Name: "publish what is due", Every: tickEvery, Rest: 10 * time.Millisecond, Wake: s.Journal.Due, Log: s.Log}.Run(ctx, s.tick)
}

// tick publishes everything that is due.
func (s *Scheduler) tick(ctx context.Context) error {
	for {
		due, err := s.dueBatches(ctx, false)
		if err != nil {
			return err
		}
		moreDue, err := s.serve(ctx, payment.PickDue, due)
		if err != nil {
			return err
		}
		moreParked, err := s.serveParked(ctx)
		if err != nil || !moreDue && !moreParked {
			return err
		}
	}
}

func (s *Scheduler) dueBatches(ctx context.Context, parked bool) ([]*payment.BatchHeader, error) {
	// Most ticks find nothing, and should cost neither a commit nor a call to the broker.
	if some, err := s.Journal.HasDue(ctx, parked, s.Now()); err != nil || !some {
		return nil, err
	}
	return s.Journal.DueBatches(ctx, parked, s.Now())
}

// serve publishes a page of each batch, so that none waits for the whole of another.
// It reports whether more may be due.
func (s *Scheduler) serve(ctx context.Context, pick payment.Pick, batches []*payment.BatchHeader) (more bool, err error) {
	if len(batches) == 0 {
		return false, nil
	}
	picker, err := fair.NewPicker(ctx, s.Journal, s.Queue)
	if err != nil {
		return false, err
	}
	for _, page := range pagesOf(batches) {
		n, err := s.publish(ctx, pick, publishPageSize, page, func(b *splitter.Batch) broker.Lane { return picker.Pick(b, 1) })
		if err != nil {
			return false, err
		}
		more = more || n == publishPageSize
	}
	return more, nil
}

// pagesOf says which batches each page is taken from. Those that
// cannot fill a page share one, and so share a commit.
func pagesOf(batches []*payment.BatchHeader) (pages [][]payment.BatchNo) {
	var small []payment.BatchNo
	for _, b := range batches {
		if b.Total < publishPageSize {
			small = append(small, b.No())
		} else {
			pages = append(pages, []payment.BatchNo{b.No()})
		}
	}
	if len(small) > 0 {
		pages = append(pages, small)
	}
	return pages
}

// publish takes up to limit of the batches' due payments, and returns how many it took.
func (s *Scheduler) publish(
	ctx context.Context, pick payment.Pick, limit int, batches []payment.BatchNo, laneFor func(*splitter.Batch) broker.Lane,
) (int, error) {
	entries, err := s.Journal.TakeDue(ctx, pick, s.Now(), limit, batches...)
	byLane := map[broker.Lane][]*payment.Entry{}
	for _, e := range entries {
		lane := laneFor(&e.Batch.Batch)
		byLane[lane] = append(byLane[lane], e)
	}
	for lane, inLane := range byLane {
		// What has been taken is published even at shutdown.
		err = errors.Join(err, s.publishOn(context.WithoutCancel(ctx), lane, inLane))
	}
	return len(entries), err
}

func (s *Scheduler) publishOn(ctx context.Context, lane broker.Lane, entries []*payment.Entry) error {
	confirmed := 0
	err := splitter.Publish(ctx, s.Queue, lane, len(entries), func(yield func(broker.Message, error) bool) {
		for _, e := range entries {
			if !yield(e.Message()) {
				return
			}
		}
	}, func() { confirmed++ })
	if err == nil {
		return nil
	}
	var unconfirmed []int64
	for _, e := range entries[confirmed:] {
		unconfirmed = append(unconfirmed, e.Number)
	}
	return errors.Join(err, s.makeDue(ctx, unconfirmed, tickEvery))
}

func (s *Scheduler) makeDue(ctx context.Context, numbers []int64, after time.Duration) error {
	return s.Journal.ChangeAll(ctx, numbers, func(e *payment.Entry) {
		now := s.Now()
		e.Requeue(now.Add(after), now)
	})
}

// Sweep makes due again the payments whose message is lost. It takes a message
// for lost only if the queue was empty at two consecutive sweeps, and nothing
// touched the payment in between; so a queue that is merely long gets no copies.
func (s *Scheduler) Sweep(ctx context.Context) error {
	before := s.emptyAt
	s.emptyAt = time.Time{}
	now := s.Now()
	if depth, err := s.Queue.Depth(ctx); err != nil || depth.Waiting()+s.Held() > 0 {
		return nil //nolint:nilerr // The broker logs its own outage.
	}
	s.emptyAt = now
	for total := 0; !before.IsZero(); {
		lost, err := s.Journal.LostMessages(ctx, before, 8*publishPageSize)
		if err != nil || len(lost) == 0 {
			if total > 0 {
				s.Log.Warn("unfinished payments were not on the queue; publishing them again", "count", total)
			}
			return err
		}
		if err := s.makeDue(ctx, lost, 0); err != nil {
			return err
		}
		total += len(lost)
	}
	return nil
}
