// Package publish sends one message for each payment of a staged batch to the queue. It saves
// its position as it goes, and goes on from there after a crash.
package publish

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/fair"
	"github.com/remessa/remessa/splitter"
)

const (
	batchConcurrency = 64
	// batchesPerCustomer leaves places for the others, however many batches one customer sends.
	batchesPerCustomer = batchConcurrency / 2
	pollEvery          = 500 * time.Millisecond
	// cursorEvery is how often the cursor is saved. After a crash, the items
	// confirmed since the last save are published again.
	cursorEvery = 100 * time.Millisecond
)

// A Publisher publishes sealed batches, several concurrently.
type Publisher struct {
	Journal *journal.Journal
	Queue   splitter.Queue
	// IDsOnly is set for a queue that keeps no bodies, so that no payment need be read to publish it.
	IDsOnly bool
	// Window is how many items of one batch may be unconfirmed.
	Window    int
	WithLease loop.WithLease
	Now       func() time.Time
	Log       *slog.Logger
}

// Run publishes until ctx ends, and returns once every cursor is saved.
func (p *Publisher) Run(ctx context.Context) {
	pool := loop.Pool[payment.BatchNo]{Size: batchConcurrency}
	defer pool.Wait()
	loop.Loop{
		Name: "publish", Every: pollEvery, Rest: 2 * time.Millisecond, Wake: p.Journal.Sealed, AlsoWake: pool.Freed.Wait, Log: p.Log,
	}.Run(ctx, func(ctx context.Context) error {
		batches, err := p.Journal.Unpublished(ctx, batchesPerCustomer, 2*batchConcurrency)
		if err != nil || len(batches) == 0 {
			return err
		}
		picker, err := fair.NewPicker(ctx, p.Journal, p.Queue)
		if err != nil {
			return err
		}
		for _, b := range batches {
			lane := picker.Pick(&b.Batch, b.Total)
			pool.Go(b.No(), func() { p.publishWithLease(ctx, &b.BatchHeader, lane) })
		}
		return nil
	})
}

func (p *Publisher) publishWithLease(ctx context.Context, batch *payment.BatchHeader, lane broker.Lane) {
	done := false
	err := p.WithLease(ctx, fmt.Sprint("publish ", batch.No()), func(ctx context.Context) error {
		// The cursor is read again, now that nobody else is moving it.
		b, err := p.Journal.Reload(ctx, batch)
		if err == nil && b.Published < b.Total {
			err = panics.Catch(func() error { return p.publish(ctx, b, lane) })
		}
		done = err == nil
		return err
	})
	if err != nil && ctx.Err() == nil {
		p.Log.Warn("publishing was interrupted, and will go on", "batchId", batch.ID, "error", err)
	}
	if !done {
		loop.Sleep(ctx, pollEvery)
	}
}

func (p *Publisher) publish(ctx context.Context, b *payment.Batch, lane broker.Lane) error {
	var confirmed atomic.Int64
	confirmed.Store(int64(b.Published))
	save := func(ctx context.Context) error {
		return p.Journal.SetPublished(ctx, &b.BatchHeader, int(confirmed.Load()), p.Now())
	}

	// The cursor is saved in the background, after the confirms, so that no item waits for the journal.
	saving, stopSaving := context.WithCancel(ctx)
	defer stopSaving()
	var saver sync.WaitGroup
	saver.Go(func() {
		for loop.Sleep(saving, cursorEvery) {
			_ = save(saving) // The last save reports a journal that stays down.
		}
	})
	messages := messagesOf(p.Journal.EntriesToPublish(ctx, b))
	if p.IDsOnly {
		messages = unpublishedIDs(b)
	}
	err := splitter.Publish(ctx, p.Queue, lane, p.Window, messages, func() {
		crashpoint.Reach(crashpoint.Confirmed)
		confirmed.Add(1)
	})
	stopSaving()
	saver.Wait()
	if err := errors.Join(err, save(context.WithoutCancel(ctx))); err != nil {
		return err
	}
	p.Log.Info("batch published", "batchId", b.ID, "total", b.Total)
	return nil
}

func messagesOf(entries iter.Seq2[*payment.Entry, error]) iter.Seq2[broker.Message, error] {
	return func(yield func(broker.Message, error) bool) {
		for e, err := range entries {
			var m broker.Message
			if err == nil {
				m, err = e.Message()
			}
			if !yield(m, err) {
				return
			}
		}
	}
}

// unpublishedIDs yields a message with no body for each payment that the batch has yet to publish.
func unpublishedIDs(b *payment.Batch) iter.Seq2[broker.Message, error] {
	return func(yield func(broker.Message, error) bool) {
		for sequence := b.Published + 1; sequence <= b.Total; sequence++ {
			if !yield(broker.Message{ID: b.Key.PaymentID(sequence).String(), CorrelationID: b.ID}, nil) {
				return
			}
		}
	}
}
