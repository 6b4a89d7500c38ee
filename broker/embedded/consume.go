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

type stored struct {
	broker.Message
	id, publishedAt int64
}

// Consume delivers a lane's messages in order, reading up to prefetch ahead.
// The channel closes when ctx ends; deliveries already received can be settled
// until Close, and the rest come again once the queue is reopened.
func (q *Queue) Consume(ctx context.Context, from broker.Lane, prefetch int) <-chan broker.Delivery {
	out, l := make(chan broker.Delivery), &q.lanes[from]
	l.consumers.Add(1)
	q.done.Go(func() {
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
		err := q.commits.Submit(ctx, job{write: func(tx *transaction) error {
			_, err := tx.ExecContext(context.WithoutCancel(ctx),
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

func (q *Queue) read(ctx context.Context, from broker.Lane, after int64, limit int) ([]stored, error) {
	rows, err := q.db.QueryContext(context.WithoutCancel(ctx), `
		SELECT id, published_at, message_id, correlation_id, body FROM messages
		WHERE lane = ? AND id > ? ORDER BY id LIMIT ?`, int64(from), after, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var page []stored
	for rows.Next() {
		var m stored
		if err := rows.Scan(&m.id, &m.publishedAt, &m.ID, &m.CorrelationID, &m.Body); err != nil {
			return nil, err
		}
		page = append(page, m)
	}
	return page, rows.Err()
}

// newDelivery wraps a message. Its Ack does not wait for the commit: as with
// RabbitMQ, a lost ack only causes a redelivery.
func (q *Queue) newDelivery(ctx context.Context, from broker.Lane, m stored) broker.Delivery {
	ctx = context.WithoutCancel(ctx)
	return broker.Delivery{
		Message:     m.Message,
		Redelivered: m.id <= q.lanes[from].seenBefore,
		Ack: func() error {
			q.commits.Submit(ctx, removal(from, m.id))
			return nil
		},
		DeadLetter: func() error {
			return q.commits.Submit(ctx, job{grows: &q.lanes[deadLane], write: func(tx *transaction) error {
				_, err := tx.ExecContext(ctx, `UPDATE messages SET lane = ? WHERE lane = ? AND id = ?`,
					int64(deadLane), int64(from), m.id)
				return err
			}})()
		},
	}
}

func removal(from broker.Lane, id int64) job {
	return job{write: func(tx *transaction) error {
		_, err := tx.remove.ExecContext(context.Background(), int64(from), id)
		return err
	}}
}
