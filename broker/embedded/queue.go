// Package embedded is a durable queue inside the process, in a SQLite file,
// with the same confirm, ack, redelivery and dead-letter behaviour as RabbitMQ.
// A statement costs far more than a message, so those of one commit share a row.
package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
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

// Queue is the embedded broker.
type Queue struct {
	// Log is told of damage. It may be replaced before the queue is first used.
	Log *slog.Logger

	db        *sql.DB
	lock      *flock.Flock
	commits   *groupcommit.Committer[job]
	lanes     [len(tableNames)]lane
	consuming sync.WaitGroup

	acks        acks
	stopAcks    context.CancelFunc
	writingAcks sync.WaitGroup

	// The committer owns these.
	lastID int64
	tx     transaction
}

type lane struct {
	table
	waiting   atomic.Int64
	consumers atomic.Int64
	arrived   loop.Signal
	// seenBefore is the highest id marked as delivered when the queue was opened.
	seenBefore int64

	taking                  sync.Mutex
	decoder                 decoder
	cursor, markedDelivered int64
}

// Open opens or creates the queue in a file, for this process alone. It
// refuses a file from a newer release.
func Open(path string) (*Queue, error) {
	q := &Queue{Log: slog.Default(), lock: flock.New(path + ".lock"), acks: acks{pending: removals{}, arrived: make(chan struct{}, 1)}}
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

func (q *Queue) load(ctx context.Context) error {
	q.db.SetMaxOpenConns(3)
	q.db.SetMaxIdleConns(3)
	if err := migrate(ctx, q.db); err != nil {
		return err
	}
	for i, name := range tableNames {
		l := &q.lanes[i]
		l.table = table{lane: broker.Lane(i), name: name}
		if err := l.prepare(ctx, q.db); err != nil {
			return err
		}
		const summary = `SELECT COALESCE(SUM(count), 0), COALESCE(MAX(id), 0), COALESCE((SELECT id FROM lent WHERE lane = ?), 0) FROM %s`
		var waiting, last int64
		if err := q.db.QueryRowContext(ctx, fmt.Sprintf(summary, name), i).Scan(&waiting, &last, &l.seenBefore); err != nil {
			return err
		}
		l.waiting.Store(waiting)
		q.lastID = max(q.lastID, last, l.seenBefore)
	}
	return nil
}

// Close writes the acks that are outstanding. Consumers must have been told to stop.
func (q *Queue) Close() error {
	q.consuming.Wait()
	q.stopAcks()
	q.writingAcks.Wait()
	q.commits.Close()
	return errors.Join(q.db.Close(), q.lock.Close())
}

// Publish stores a message. It is confirmed once it is on disk.
func (q *Queue) Publish(ctx context.Context, to broker.Lane, m broker.Message) (broker.Confirm, error) {
	return q.commits.Submit(ctx, job{add: &stored{Message: m}, to: to}), nil
}

// Depth counts the messages that have not been handed to a consumer.
func (q *Queue) Depth(context.Context) (broker.Depth, error) {
	waiting := func(l broker.Lane) int { return int(max(0, q.lanes[l].waiting.Load())) }
	return broker.Depth{
		Items: waiting(broker.Items), Express: waiting(broker.Express), Dead: waiting(deadLane),
		Consumed: q.lanes[broker.Items].consumers.Load() > 0,
	}, nil
}

// Check reports an error unless the queue can be written.
func (q *Queue) Check(ctx context.Context) error {
	return q.commits.Submit(ctx, job{write: func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO lent VALUES (-1, ?)`, time.Now().UnixMilli())
		return err
	}})()
}

// DropDeadLetters removes, from the oldest on, those published before a time.
// It passes each to seen first.
func (q *Queue) DropDeadLetters(ctx context.Context, before time.Time, seen func(broker.Message)) error {
	dead := &q.lanes[deadLane]
	for {
		page, err := q.read(ctx, dead, new(decoder), 0, maxBlockMessages)
		if err != nil {
			return err
		}
		old := removals{}
		for _, b := range page {
			letter := b.messages[0]
			if letter.publishedAt >= before.UnixMilli() {
				break
			}
			seen(letter.Message)
			old[b.blockRef] = []int64{letter.id}
		}
		if len(old) == 0 {
			return nil
		}
		if err := q.commits.Submit(ctx, job{remove: old})(); err != nil {
			return err
		}
		dead.waiting.Add(int64(-len(old)))
	}
}
