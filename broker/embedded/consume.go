package embedded

import (
	"context"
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
			for _, m := range page {
				select {
				case <-ctx.Done():
					return
				case out <- q.newDelivery(ctx, from, m):
					l.waiting.Add(-1)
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
func (q *Queue) take(ctx context.Context, from broker.Lane, limit int) ([]stored, error) {
	l := &q.lanes[from]
	l.taking.Lock()
	defer l.taking.Unlock()
	page, err := q.read(ctx, from, l.cursor, limit)
	if err != nil || len(page) == 0 {
		return nil, err
	}
	last := page[len(page)-1].id
	if last > l.markedDelivered {
		err := q.exec(ctx, `INSERT INTO lent VALUES (?1, ?2) ON CONFLICT DO UPDATE SET id = MAX(id, ?2)`, int64(from), last+markAhead)
		if err != nil {
			return nil, err
		}
		l.markedDelivered = last + markAhead
	}
	l.cursor = last
	return page, nil
}

// A stored message is a row of the table queue.
type stored struct {
	broker.Message
	id, publishedAt int64
}

// read returns the first messages of a lane that follow an id.
func (q *Queue) read(ctx context.Context, from broker.Lane, after int64, limit int) (page []stored, err error) {
	rows, err := q.db.QueryContext(context.WithoutCancel(ctx),
		`SELECT id, published_at, message_id, correlation_id FROM queue WHERE lane = ? AND id > ? ORDER BY id LIMIT ?`, int64(from), after, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var m stored
		if err := rows.Scan(&m.id, &m.publishedAt, &m.ID, &m.CorrelationID); err != nil {
			return nil, err
		}
		page = append(page, m)
	}
	return page, rows.Err()
}

// newDelivery wraps a message. Only its DeadLetter waits for a commit.
func (q *Queue) newDelivery(ctx context.Context, from broker.Lane, m stored) broker.Delivery {
	return broker.Delivery{
		Message:     m.Message,
		Redelivered: m.id <= q.lanes[from].seenBefore,
		Ack: func() error {
			q.lanes[from].acks.add(m.id)
			return nil
		},
		DeadLetter: func() error {
			err := q.exec(context.WithoutCancel(ctx), `UPDATE queue SET lane = ? WHERE lane = ? AND id = ?`, int64(deadLane), int64(from), m.id)
			if err == nil {
				q.lanes[deadLane].waiting.Add(1)
			}
			return err
		},
	}
}
