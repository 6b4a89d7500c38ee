// Package embedded is a durable queue inside the process, in a SQLite table,
// with the same confirm, ack, redelivery and dead-letter behaviour as RabbitMQ.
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

// version is that of the stored format, kept in SQLite's user_version. The
// first release left zero there, and its files are format 1.
const version = 1

// deadLane holds the dead letters.
const deadLane broker.Lane = 2

// The table "lent" holds, for each lane, the highest id that a consumer may have
// seen. Its row -1 is what Check writes.
const schema = `
CREATE TABLE IF NOT EXISTS messages (
	lane INTEGER NOT NULL, id INTEGER NOT NULL, published_at INTEGER NOT NULL,
	message_id TEXT NOT NULL, correlation_id TEXT NOT NULL, body BLOB,
	PRIMARY KEY (lane, id)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS lent (lane INTEGER PRIMARY KEY, id INTEGER NOT NULL);`

// Queue is the embedded broker.
type Queue struct {
	db      *sql.DB
	lock    *flock.Flock
	commits *groupcommit.Committer[job]
	lastID  int64 // owned by the committer
	insert  *sql.Stmt
	remove  *sql.Stmt
	lanes   [3]lane
	done    sync.WaitGroup
}

type lane struct {
	waiting   atomic.Int64
	consumers atomic.Int64
	arrived   loop.Signal
	// seenBefore is the highest id marked as delivered when the queue was opened.
	seenBefore int64

	taking                  sync.Mutex
	cursor, markedDelivered int64
}

// A job writes in a shared transaction, and may add one message to the lane in grows.
type job struct {
	write func(*transaction) error
	grows *lane
}

type transaction struct {
	*sql.Tx
	insert, remove *sql.Stmt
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
	return q, nil
}

// prepare makes the tables and records their format, unless the file is from a newer release.
func (q *Queue) prepare(ctx context.Context) error {
	var found int
	if err := q.db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&found); err != nil {
		return err
	}
	switch {
	case found > version:
		return fmt.Errorf("it has format %d, from a newer release; this one reads format %d, and has left it untouched", found, version)
	case found == version:
		return nil
	}
	// The version comes last, so that after a crash the tables are made again.
	_, err := q.db.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d;", schema, version))
	return err
}

func (q *Queue) load(ctx context.Context) error {
	q.db.SetMaxOpenConns(3)
	q.db.SetMaxIdleConns(3)
	err := q.prepare(ctx)
	if err != nil {
		return err
	}
	for i := range q.lanes {
		var waiting, last int64
		err := q.db.QueryRowContext(ctx, `
			SELECT COUNT(*), COALESCE(MAX(id), 0), COALESCE((SELECT id FROM lent WHERE lane = ?1), 0)
			FROM messages WHERE lane = ?1`, i).Scan(&waiting, &last, &q.lanes[i].seenBefore)
		if err != nil {
			return err
		}
		q.lanes[i].waiting.Store(waiting)
		q.lastID = max(q.lastID, last, q.lanes[i].seenBefore)
	}
	if q.insert, err = q.db.PrepareContext(ctx, `INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)`); err != nil {
		return err
	}
	q.remove, err = q.db.PrepareContext(ctx, `DELETE FROM messages WHERE lane = ? AND id = ?`)
	return err
}

// Close writes the acks that are outstanding. Consumers must have been told to stop.
func (q *Queue) Close() error {
	q.done.Wait()
	q.commits.Close()
	return errors.Join(q.db.Close(), q.lock.Close())
}

func (q *Queue) commit(jobs []job) error {
	ctx := context.Background()
	begun, err := q.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	tx := &transaction{begun, begun.StmtContext(ctx, q.insert), begun.StmtContext(ctx, q.remove)}
	for _, j := range jobs {
		if err := j.write(tx); err != nil {
			_ = tx.Rollback() // SQLite may have done so already.
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for _, j := range jobs {
		if j.grows != nil {
			j.grows.waiting.Add(1)
			j.grows.arrived.Notify()
		}
	}
	return nil
}

// Publish stores a message. It is confirmed once it is on disk.
func (q *Queue) Publish(ctx context.Context, to broker.Lane, m broker.Message) (broker.Confirm, error) {
	return q.commits.Submit(ctx, job{grows: &q.lanes[to], write: func(tx *transaction) error {
		q.lastID++
		_, err := tx.insert.ExecContext(context.WithoutCancel(ctx),
			int64(to), q.lastID, time.Now().UnixMilli(), m.ID, m.CorrelationID, m.Body)
		return err
	}}), nil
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
	return q.commits.Submit(ctx, job{write: func(tx *transaction) error {
		_, err := tx.ExecContext(context.WithoutCancel(ctx), `INSERT OR REPLACE INTO lent VALUES (-1, ?)`, time.Now().UnixMilli())
		return err
	}})()
}

// DropDeadLetters removes, from the oldest on, those published before a time.
// It passes each to seen first.
func (q *Queue) DropDeadLetters(ctx context.Context, before time.Time, seen func(broker.Message)) error {
	for {
		page, err := q.read(ctx, deadLane, 0, 256)
		if err != nil || len(page) == 0 {
			return err
		}
		var removed func() error
		n := 0
		for ; n < len(page) && page[n].publishedAt < before.UnixMilli(); n++ {
			seen(page[n].Message)
			removed = q.commits.Submit(ctx, removal(deadLane, page[n].id))
		}
		if n == 0 {
			return nil
		}
		if err := removed(); err != nil {
			return err
		}
		q.lanes[deadLane].waiting.Add(int64(-n))
	}
}
