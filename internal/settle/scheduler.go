package settle

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// SchedulerJournal is the journal, as the scheduler uses it.
type SchedulerJournal interface {
	Controls(ctx context.Context) (payment.Controls, error)
	HasDue(ctx context.Context, parked bool, now time.Time) (bool, error)
	TakeDue(ctx context.Context, pick payment.Pick, now time.Time, limit int) ([]*payment.Entry, error)
	LostMessages(ctx context.Context, before time.Time, limit int) ([]int64, error)
	ChangeAll(ctx context.Context, numbers []int64, move func(*payment.Entry)) error
	Due() <-chan struct{}
}

// Queue is where the scheduler publishes.
type Queue interface {
	splitter.Publisher
	Depth(ctx context.Context) (broker.Depth, error)
}

// A Scheduler publishes payments again: when their time comes, when sending
// resumes, and when the broker has lost their message.
type Scheduler struct {
	Journal SchedulerJournal
	Queue   Queue
	Now     func() time.Time
	Log     *slog.Logger

	probedAt  time.Time
	lastProbe payment.Pick
	// emptyAt is the time of the last sweep, if it found the queue empty.
	emptyAt time.Time
}

const (
	tickEvery       = 200 * time.Millisecond
	sweepEvery      = 3 * time.Second
	publishPageSize = 256
	// probeSpacing gives one probe time to reach a worker before the next is sent.
	probeSpacing = time.Second
)

// Run schedules until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	sweeper := make(chan struct{})
	go func() {
		defer close(sweeper)
		loop.Loop{Name: "look for lost messages", Every: sweepEvery, Log: s.Log}.Run(ctx, s.Sweep)
	}()
	loop.Loop{Name: "publish what is due", Every: tickEvery, Rest: 10 * time.Millisecond, Wake: s.Journal.Due, Log: s.Log}.Run(ctx, s.tick)
	<-sweeper
}

// tick publishes everything that is due.
func (s *Scheduler) tick(ctx context.Context) error {
	for {
		controls, err := s.Journal.Controls(ctx)
		if err != nil {
			return err
		}
		now := s.Now()
		due, err := s.publish(ctx, payment.PickDue, publishPageSize)
		parked := 0
		switch {
		case err != nil:
		case controls.Open():
			parked, err = s.publish(ctx, payment.PickLongestParked, publishPageSize)
		case controls.ProbeDue(now) && now.Sub(s.probedAt) >= probeSpacing:
			_, err = s.publish(ctx, s.nextProbe(&controls, now), 1)
		}
		if err != nil || due < publishPageSize && parked < publishPageSize {
			return err
		}
	}
}

// nextProbe alternates between the newest and the longest parked payment. It starts
// with the newest, which is the least likely to be one of those that failed, so
// that a few bad payments cannot make every probe fail.
func (s *Scheduler) nextProbe(controls *payment.Controls, now time.Time) payment.Pick {
	if s.probedAt.Before(controls.FaultSince) || s.lastProbe == payment.PickLongestParked {
		s.lastProbe = payment.PickNewestParked
	} else {
		s.lastProbe = payment.PickLongestParked
	}
	s.probedAt = now
	return s.lastProbe
}

func (s *Scheduler) publish(ctx context.Context, pick payment.Pick, limit int) (int, error) {
	// Most ticks find nothing, and should cost neither a commit nor a call to the broker.
	if some, err := s.Journal.HasDue(ctx, pick != payment.PickDue, s.Now()); err != nil || !some {
		return 0, err
	}
	depth, err := s.Queue.Depth(ctx)
	if err != nil {
		return 0, err
	}
	entries, err := s.Journal.TakeDue(ctx, pick, s.Now(), limit)
	if err != nil {
		return 0, err
	}
	// What has been taken is published even at shutdown.
	ctx = context.WithoutCancel(ctx)
	lanes := map[broker.Lane][]*payment.Entry{}
	for _, e := range entries {
		lane := depth.LaneFor(e.Batch.Total)
		lanes[lane] = append(lanes[lane], e)
	}
	for lane, entries := range lanes {
		err = errors.Join(err, s.publishOn(ctx, lane, entries))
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
	if depth, err := s.Queue.Depth(ctx); err != nil || depth.Waiting() > 0 {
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
