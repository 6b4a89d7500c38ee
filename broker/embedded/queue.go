// Package embedded is a durable queue inside the process, in a SQLite file,
// with the same confirm, ack, redelivery and dead-letter behaviour as RabbitMQ.
//
// It keeps a message's two ids and not its body. Only remessa's own workers can read this
// queue, and they take everything but the payment's id from the journal. So a body here would
// only be a second copy of the payee's data.
package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/kit/groupcommit"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/sqlite"
)

// ErrInUse means that another process has the queue open.
var ErrInUse = errors.New("the embedded queue is open in another process")

// deadLane holds the dead letters.
const deadLane broker.Lane = 2

// Queue is the embedded broker.
type Queue struct {
	db        *sql.DB
	insert    *sql.Stmt
	lock      *flock.Flock
	commits   *groupcommit.Committer[job]
	lanes     [broker.LaneCount]lane
	consuming sync.WaitGroup

	stopAcks    context.CancelFunc
	writingAcks sync.WaitGroup

	// lastID is the newest message's id. Only the committer uses it.
	lastID int64
}

type lane struct {
	waiting   atomic.Int64
	consumers atomic.Int64
	arrived   loop.Signal
	acks      acks
	// seenBefore is the highest id marked as delivered when the queue was opened.
	seenBefore int64

	taking                  sync.Mutex
	cursor, markedDelivered int64
}

// Open opens or creates the queue in a file, for this process alone. It
// refuses a file from a newer release.
func Open(path string) (*Queue, error) {
	q := &Queue{lock: flock.New(path + ".lock")}
	locked, err := q.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, ErrInUse
	}
	if q.db, err = sqlite.Open(path); err != nil {
		return nil, errors.Join(err, q.lock.Close())
	}
	if err := q.load(context.Background()); err != nil {
		return nil, errors.Join(fmt.Errorf("open the embedded queue: %w", err), q.db.Close(), q.lock.Close())
	}
	q.commits = groupcommit.Start(q.commit)
	ctx, stop := context.WithCancel(context.Background())
	q.stopAcks = stop
	q.writingAcks.Go(func() { q.keepWritingAcks(ctx) })
	return q, nil
}

func (q *Queue) load(ctx context.Context) (err error) {
	q.db.SetMaxOpenConns(3)
	q.db.SetMaxIdleConns(3)
	if err := migrate(ctx, q.db); err != nil {
		return err
	}
	for i := range q.lanes {
		const summary = `SELECT COUNT(*), COALESCE(MAX(id), 0), COALESCE((SELECT id FROM lent WHERE lane = ?1), 0) FROM queue WHERE lane = ?1`
		l := &q.lanes[i]
		var waiting, last int64
		if err := q.db.QueryRowContext(ctx, summary, i).Scan(&waiting, &last, &l.seenBefore); err != nil {
			return err
		}
		l.waiting.Store(waiting)
		q.lastID = max(q.lastID, last, l.seenBefore)
	}
	q.insert, err = q.db.PrepareContext(ctx, insertMessage)
	return err
}

// Close writes the acks that are outstanding. Consumers must have been told to stop.
func (q *Queue) Close() error {
	q.consuming.Wait()
	q.stopAcks()
	q.writingAcks.Wait()
	q.commits.Close()
	return errors.Join(q.db.Close(), q.lock.Close())
}

// Publish stores a message without its body. The message is confirmed once it is on disk.
func (q *Queue) Publish(ctx context.Context, to broker.Lane, m broker.Message) (broker.Confirm, error) {
	return q.commits.Submit(ctx, job{message: m, lane: to}), nil
}

// Depth counts the messages that have not been handed to a consumer.
func (q *Queue) Depth(context.Context) (broker.Depth, error) {
	waiting := func(l broker.Lane) int { return int(max(0, q.lanes[l].waiting.Load())) }
	depth := broker.Depth{Dead: waiting(deadLane)}
	for _, l := range broker.Lanes {
		depth.Messages[l], depth.Consumed[l] = waiting(l), q.lanes[l].consumers.Load() > 0
	}
	return depth, nil
}

// Check reports an error unless the queue can be written.
func (q *Queue) Check(ctx context.Context) error {
	return q.exec(ctx, `INSERT OR REPLACE INTO lent VALUES (-1, ?)`, time.Now().UnixMilli())
}

// DropDeadLetters removes, from the oldest on, those published before a time.
// It passes each to seen first.
func (q *Queue) DropDeadLetters(ctx context.Context, before time.Time, seen func(broker.Message)) error {
	const pageSize = 256
	for {
		page, err := q.read(ctx, deadLane, 0, pageSize)
		if err != nil {
			return err
		}
		var old []int64
		for _, letter := range page {
			if letter.publishedAt >= before.UnixMilli() {
				break
			}
			seen(letter.Message)
			old = append(old, letter.id)
		}
		if len(old) == 0 {
			return nil
		}
		if err := q.remove(ctx, deadLane, old); err != nil {
			return err
		}
		q.lanes[deadLane].waiting.Add(int64(-len(old)))
	}
}
