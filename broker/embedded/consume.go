package embedded

import (
	"context"
	"database/sql"
	"time"

	"github.com/remessa/remessa/broker"
)

const (
	retryAfter = 500 * time.Millisecond
	// markAhead is how many ids are marked as delivered in advance, so that not
	// every page needs a commit. The only cost is that after a restart some
	// messages count as redelivered although no consumer saw them.
	markAhead = 256
)

// Consume delivers a lane's messages in order, reading about prefetch ahead.
// The channel closes when ctx ends; deliveries already received can be settled
// until Close, and the rest come again once the queue is reopened.
func (q *Queue) Consume(ctx context.Context, from broker.Lane, prefetch int) <-chan broker.Delivery {
	out, l := make(chan broker.Delivery), &q.lanes[from]
	l.consumers.Add(1)
	q.consuming.Go(func() {
		defer close(out)
		defer l.consumers.Add(-1)
		for ctx.Err() == nil {
			arrived := l.arrived.Wait()
			page, err := q.take(ctx, from, prefetch)
			for _, b := range page {
				for _, m := range b.messages {
					select {
					case <-ctx.Done():
						return
					case out <- q.newDelivery(ctx, b.blockRef, m):
						l.waiting.Add(-1)
					}
				}
			}
			var retry <-chan time.Time
			if err != nil {
				retry = time.After(retryAfter)
			}
			if len(page) == 0 {
				select {
				case <-ctx.Done():
				case <-arrived:
				case <-retry:
				}
			}
		}
	})
	return out
}

// take records that messages are delivered before it hands them out, so that they
// are known to be redeliveries after a crash.
func (q *Queue) take(ctx context.Context, from broker.Lane, limit int) ([]block, error) {
	l := &q.lanes[from]
	l.taking.Lock()
	defer l.taking.Unlock()
	page, err := q.read(ctx, l, &l.decoder, l.cursor, limit)
	if err != nil || len(page) == 0 {
		return nil, err
	}
	last := page[len(page)-1].id
	if last > l.markedDelivered {
		err := q.commits.Submit(ctx, job{write: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx,
				`INSERT INTO lent VALUES (?1, ?2) ON CONFLICT DO UPDATE SET id = MAX(id, ?2)`, int64(from), last+markAhead)
			return err
		}})()
		if err != nil {
			return nil, err
		}
		l.markedDelivered = last + markAhead
	}
	l.cursor = last
	return page, nil
}

// newDelivery wraps a message. Only its DeadLetter waits for a commit.
func (q *Queue) newDelivery(ctx context.Context, from blockRef, m stored) broker.Delivery {
	id := m.id
	return broker.Delivery{
		Message:     m.Message,
		Redelivered: id <= q.lanes[from.lane].seenBefore,
		Ack: func() error {
			q.acks.add(from, id)
			return nil
		},
		DeadLetter: func() error {
			return q.commits.Submit(context.WithoutCancel(ctx), job{add: new(m), to: deadLane, remove: removals{from: {id}}})()
		},
	}
}
