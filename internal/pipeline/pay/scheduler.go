package pay

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// SchedulerJournal is the journal, as the scheduler uses it.
type SchedulerJournal interface {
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
	Now     func() time.Time
	Log     *slog.Logger

	// probes holds the last probe for each payer, and for everyone.
	probes map[string]probe
	// lastTurn is the batch that last had a turn on the express lane.
	lastTurn map[payment.Pick]payment.BatchNo
	// emptyAt is the time of the last sweep, if it found the queue empty.
	emptyAt time.Time
}

const (
	tickEvery        = 200 * time.Millisecond
	sweepEvery       = 3 * time.Second
	publishPageSize  = 256
	lookForRoomEvery = 40 * time.Millisecond
)

// Run schedules until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	s.probes, s.lastTurn = map[string]probe{}, map[payment.Pick]payment.BatchNo{}
	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	sweeper.Go(func() {
		loop.Loop{Name: "look for lost messages", Every: sweepEvery, Log: s.Log}.Run(ctx, s.Sweep)
	})
	loop.Loop{Name: "publish what is due", Every: tickEvery, Rest: 10 * time.Millisecond, Wake: s.Journal.Due, Log: s.Log}.Run(ctx, s.tick)
}

// A round says what is left after each batch has been served once.
type round struct {
	// more means that more may be published at once, and blocked that a batch waits for its turn.
	more, blocked bool
}

// tick publishes everything that is due.
func (s *Scheduler) tick(ctx context.Context) error {
	for {
		var r round
		due, err := s.dueBatches(ctx, false)
		if err != nil {
			return err
		}
		if err := s.serve(ctx, payment.PickDue, due, &r); err != nil {
			return err
		}
		if err := s.serveParked(ctx, &r); err != nil {
			return err
		}
		if !r.more && (!r.blocked || !loop.Sleep(ctx, lookForRoomEvery)) {
			return nil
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

// serve publishes some of each batch, so that none waits for the whole of another.
func (s *Scheduler) serve(ctx context.Context, pick payment.Pick, batches []*payment.BatchHeader, r *round) error {
	if len(batches) == 0 {
		return nil
	}
	depth, err := s.Queue.Depth(ctx)
	if err != nil {
		return err
	}
	publish := func(lane broker.Lane, limit int, batches ...payment.BatchNo) error {
		n, err := s.publish(ctx, pick, lane, limit, batches)
		r.more = r.more || n == limit
		if lane == broker.Express {
			depth.Express += n
		} else {
			depth.Items += n
		}
		return err
	}
	var small []payment.BatchNo
	next := max(0, slices.IndexFunc(batches, func(b *payment.BatchHeader) bool { return b.No() > s.lastTurn[pick] }))
	for _, b := range slices.Concat(batches[next:], batches[:next]) {
		switch {
		case b.Total <= broker.Turn:
			small = append(small, b.No())
		case depth.LaneFor(b.Total) == broker.Items:
			err = publish(broker.Items, publishPageSize, b.No())
		case depth.HasRoom():
			s.lastTurn[pick] = b.No()
			err = publish(broker.Express, broker.Turn, b.No())
		default:
			r.blocked = true
		}
		if err != nil {
			return err
		}
	}
	if len(small) == 0 {
		return nil
	}
	// Small batches share a commit.
	return publish(depth.LaneFor(broker.Turn), publishPageSize, small...)
}

func (s *Scheduler) publish(ctx context.Context, pick payment.Pick, lane broker.Lane, limit int, batches []payment.BatchNo) (int, error) {
	entries, err := s.Journal.TakeDue(ctx, pick, s.Now(), limit, batches...)
	if err != nil || len(entries) == 0 {
		return 0, err
	}
	// What has been taken is published even at shutdown.
	return len(entries), s.publishOn(context.WithoutCancel(ctx), lane, entries)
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
