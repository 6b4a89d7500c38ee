package embedded

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/kit/loop"
)

// writeAcksAfter is how long acks gather in memory. As with RabbitMQ, a lost
// ack only causes a redelivery.
const writeAcksAfter = 100 * time.Millisecond

// acks holds the ids of a lane's messages that are acked, and not yet deleted.
type acks struct {
	mu  sync.Mutex
	ids []int64
}

func (a *acks) add(ids ...int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ids = append(a.ids, ids...)
}

func (a *acks) take() (ids []int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	ids, a.ids = a.ids, nil
	return ids
}

// keepWritingAcks returns when ctx has ended and the last acks are written.
func (q *Queue) keepWritingAcks(ctx context.Context) {
	for running := true; running; {
		running = loop.Sleep(ctx, writeAcksAfter)
		for l := range q.lanes {
			acked := &q.lanes[l].acks
			if ids := acked.take(); len(ids) > 0 && q.remove(context.WithoutCancel(ctx), broker.Lane(l), ids) != nil {
				acked.add(ids...) // The next round tries them again.
			}
		}
	}
}

func (q *Queue) remove(ctx context.Context, from broker.Lane, ids []int64) error {
	list, err := json.Marshal(ids)
	if err != nil {
		return err
	}
	return q.exec(ctx, `DELETE FROM queue WHERE lane = ? AND id IN (SELECT value FROM json_each(?))`, int64(from), string(list))
}
