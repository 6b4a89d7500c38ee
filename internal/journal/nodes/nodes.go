// Package nodes stores the processes that share a journal, and their leases on tasks.
package nodes

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
)

// A Store keeps the nodes and their leases.
type Store struct{ db sqldb.Database }

// New returns the store of a database.
func New(db sqldb.Database) *Store { return &Store{db} }

const (
	// HeartbeatInterval is how often a node must call [Node.Heartbeat].
	HeartbeatInterval = 2 * time.Second
	// nodeTimeout is how long a node keeps its leases without a heartbeat.
	nodeTimeout = 10 * time.Second
	stuckAfter  = 2 * time.Minute
)

// A Node is one process among those that share the journal. Its leases only spare the
// others duplicate work: every step under one is also guarded in the transaction that
// records it, so a node that resumes after a long stall cannot corrupt anything.
type Node struct {
	// StuckAfter is how long a task keeps its lease without using the journal.
	StuckAfter time.Duration
	Log        *slog.Logger

	db        sqldb.Database
	id, queue string
}

// A QueueConflict means that a live node publishes its items to a different queue.
type QueueConflict struct{ Other string }

func (c *QueueConflict) Error() string {
	return fmt.Sprintf("another process uses this journal with %s, and would not see this one's items", c.Other)
}

// Join registers a process. One that restarts under its old id need not wait
// for its old leases to lapse. queue describes where its items go.
func (s *Store) Join(ctx context.Context, id, queue string) (*Node, error) {
	n := &Node{StuckAfter: stuckAfter, Log: slog.Default(), db: s.db, id: id, queue: queue}
	var others []string
	err := s.db.Write(ctx, func(t *sqldb.Tx) (err error) {
		others, err = sqldb.Column[string](ctx, t, `SELECT queue FROM nodes WHERE id <> ? AND queue <> ? AND seen_at > ?`,
			id, queue, aliveSince())
		if err != nil || len(others) > 0 {
			return err
		}
		if err := n.leave(t); err != nil {
			return err
		}
		return n.heartbeat(t)
	})
	if err != nil {
		return nil, err
	}
	if len(others) > 0 {
		return nil, &QueueConflict{Other: others[0]}
	}
	return n, nil
}

func aliveSince() int64 { return sqldb.Millis(time.Now().Add(-nodeTimeout)) }

// Heartbeat records a heartbeat, which keeps the node's leases alive.
func (n *Node) Heartbeat(ctx context.Context) error { return n.db.Write(ctx, n.heartbeat) }

func (n *Node) heartbeat(t *sqldb.Tx) error {
	return t.Exec(`INSERT INTO nodes VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`,
		n.id, n.queue, sqldb.Millis(time.Now()))
}

// Leave gives up the node's leases.
func (n *Node) Leave(ctx context.Context) error { return n.db.Write(ctx, n.leave) }

func (n *Node) leave(t *sqldb.Tx) error {
	if err := t.Exec(`DELETE FROM leases WHERE node = ?`, n.id); err != nil {
		return err
	}
	return t.Exec(`DELETE FROM nodes WHERE id = ?`, n.id)
}

// WithLease runs work unless another live node holds the lease for the same task. The node's heartbeat
// goes on while one goroutine is stuck, so the lease is also given up if work stops using the journal.
func (n *Node) WithLease(ctx context.Context, task string, work func(context.Context) error) error {
	const heldByAnother = `SELECT node FROM leases WHERE name = ? AND node <> ? AND node IN (SELECT id FROM nodes WHERE seen_at > ?)`
	holders, err := sqldb.Column[string](ctx, n.db, heldByAnother, task, n.id, aliveSince())
	if err != nil || len(holders) > 0 {
		return err
	}
	var taken bool
	err = n.db.Write(ctx, func(t *sqldb.Tx) (err error) {
		taken, err = t.CheckAtCommit(`NOT EXISTS (`+heldByAnother+`)`, task, n.id, aliveSince())
		if !taken {
			return err
		}
		return t.Exec(`INSERT INTO leases VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET node = excluded.node`, task, n.id)
	})
	if err != nil || !taken {
		return err
	}
	// Nobody waits for this. If it fails, this node can still take the task again.
	release := func() {
		n.db.Submit(context.WithoutCancel(ctx), func(t *sqldb.Tx) error {
			return t.Exec(`DELETE FROM leases WHERE name = ? AND node = ?`, task, n.id)
		})
	}
	defer release()
	// The work is not cancelled, since it may only be slow, and would then never finish.
	watch := &watchdog{limit: n.StuckAfter}
	watch.timer = time.AfterFunc(n.StuckAfter, func() {
		n.Log.Error("a task seems stuck; giving up its lease, so that another node can take over", "task", task)
		release()
	})
	defer watch.stop()
	return work(sqldb.WithProgress(ctx, watch.postpone))
}

// A watchdog fires when the work under a lease has not used the journal for its limit.
type watchdog struct {
	mu    sync.Mutex
	timer *time.Timer
	limit time.Duration
}

// postpone restarts the timer, unless it has fired or been stopped.
func (w *watchdog) postpone() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer.Stop() {
		w.timer.Reset(w.limit)
	}
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
}
