package embedded

import (
	"context"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/kit/loop"
)

const (
	// writeAcksAfter is how long acks gather in memory. As with RabbitMQ, a lost
	// ack only causes a redelivery.
	writeAcksAfter = 100 * time.Millisecond
	// eraseAfter is how long after the last ack the write-ahead log is emptied.
	eraseAfter = 2 * time.Second
)

// acks are those that have not been written yet.
type acks struct {
	mu      sync.Mutex
	pending removals
	// arrived holds a value while some are pending.
	arrived chan struct{}
}

func (a *acks) add(b blockRef, ids ...int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.pending[b] = append(a.pending[b], ids...)
	select {
	case a.arrived <- struct{}{}:
	default:
	}
}

func (a *acks) take() removals {
	a.mu.Lock()
	defer a.mu.Unlock()
	taken := a.pending
	a.pending = removals{}
	return taken
}

// keepWritingAcks returns when ctx has ended and the last acks are written.
func (q *Queue) keepWritingAcks(ctx context.Context) {
	defer q.writeAcks(ctx)
	var idle <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-q.acks.arrived:
			loop.Sleep(ctx, writeAcksAfter)
			q.writeAcks(ctx)
			idle = time.After(eraseAfter)
		case <-idle:
			// Deleted messages stay in the files until a checkpoint, which an idle
			// queue never reaches. If this one fails, the next acks bring another.
			_, _ = q.db.ExecContext(context.WithoutCancel(ctx), `PRAGMA wal_checkpoint(TRUNCATE)`)
		}
	}
}

// writeAcks keeps for the next time those that it cannot write.
func (q *Queue) writeAcks(ctx context.Context) {
	taken := q.acks.take()
	if len(taken) > 0 && q.commits.Submit(context.WithoutCancel(ctx), job{remove: taken})() != nil {
		for b, ids := range taken {
			q.acks.add(b, ids...)
		}
	}
}
