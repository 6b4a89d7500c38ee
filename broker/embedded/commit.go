package embedded

import (
	"context"
	"database/sql"
	"time"

	"github.com/remessa/remessa/broker"
)

// A job is one writer's part in a shared transaction.
type job struct {
	// add is a message for the lane in to. It is given an id and a time unless it has them.
	add *stored
	to  broker.Lane
	// remove holds messages that are done with.
	remove removals
	write  func(context.Context, *sql.Tx) error
}

// removals lists the ids of messages by their block.
type removals map[blockRef][]int64

func (r removals) merge(other removals) {
	for b, ids := range other {
		r[b] = append(r[b], ids...)
	}
}

// A transaction keeps its buffers from one commit to the next.
type transaction struct {
	*sql.Tx
	encoder
	decoder
}

func (q *Queue) commit(jobs []job) (err error) {
	ctx := context.Background()
	if q.tx.Tx, err = q.db.BeginTx(ctx, nil); err != nil {
		return err
	}
	if err := q.write(ctx, jobs); err != nil {
		q.tx.reset()
		_ = q.tx.Rollback() // SQLite may have done so already.
		return err
	}
	if err := q.tx.Commit(); err != nil {
		return err
	}
	var added [len(q.lanes)]int64
	for _, j := range jobs {
		if j.add != nil {
			added[j.to]++
		}
	}
	for i, n := range added {
		if n > 0 {
			q.lanes[i].waiting.Add(n)
			q.lanes[i].arrived.Notify()
		}
	}
	return nil
}

func (q *Queue) write(ctx context.Context, jobs []job) error {
	for i := range q.lanes {
		if err := q.add(ctx, &q.lanes[i].table, jobs); err != nil {
			return err
		}
	}
	remove := removals{}
	for _, j := range jobs {
		if j.remove != nil {
			remove.merge(j.remove)
		}
		if j.write != nil {
			if err := j.write(ctx, q.tx.Tx); err != nil {
				return err
			}
		}
	}
	for b, ids := range remove {
		if err := q.removeFrom(ctx, b, ids); err != nil {
			return err
		}
	}
	return nil
}

// add stores the messages that the jobs have for one lane.
func (q *Queue) add(ctx context.Context, t *table, jobs []job) error {
	tx, now := &q.tx, time.Now().UnixMilli()
	for _, j := range jobs {
		if j.add == nil || j.to != t.lane {
			continue
		}
		if j.add.id == 0 {
			q.lastID++
			j.add.id, j.add.publishedAt = q.lastID, now
		}
		if tx.add(j.add); endsBlock(t.lane, &tx.encoder) {
			if err := store(ctx, tx.StmtContext(ctx, t.put), tx.lastID, &tx.encoder); err != nil {
				return err
			}
		}
	}
	if tx.count == 0 {
		return nil
	}
	return store(ctx, tx.StmtContext(ctx, t.put), tx.lastID, &tx.encoder)
}

// endsBlock gives each dead letter a block of its own, so that they lie in the
// order in which they were published.
func endsBlock(l broker.Lane, e *encoder) bool { return l == deadLane || e.full() }
