package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/remessa/remessa/internal/kit/groupcommit"
)

// A Tx is a write transaction that several jobs share (group commit).
//
// Statements wait in a queue until something must be read, and then go to the database in one round
// trip. The transaction takes the write lock only then. Until that moment it is optimistic: a job
// may act on what it read earlier, provided that it queues a [Tx.CheckAtCommit] of it.
type Tx struct {
	Ctx context.Context //nolint:containedctx // A group has no one caller whose context it could take.
	DB  *DB
	// Job is the index of the job that is running, or [NoJob].
	Job int
	// Unqueued sends each statement at once, for work that changes the schema.
	Unqueued bool
	// Flush, if set, runs before a statement is queued and before the queue is sent. It lets
	// the owner gather rows for [Tx.QueueShared] and still keep the order of its writes.
	Flush func()

	conn  *Conn
	queue []statement
	// locked means that the write lock has been taken, so whatever is read now stays true.
	locked bool
	// failure is the error that ended the transaction. Nothing more is sent, since SQLite may
	// have rolled back by itself, and would commit each further statement alone.
	failure     error
	afterCommit []func()
}

// NoJob marks a statement that no single job is to blame for.
const NoJob = -1

// A statement is one that waits in a transaction's queue.
type statement struct {
	query string
	args  []any
	job   int
	// affected, if set, is told whether the statement changed any row.
	affected *bool
}

// noStatement stands for a failure that is not known to be one statement's, after which the transaction may have committed.
const noStatement = -1

// NewTx returns a transaction that has not begun yet.
func (c *Conn) NewTx(ctx context.Context) *Tx {
	return &Tx{Ctx: ctx, DB: c.db, Job: NoJob, Flush: func() {}, conn: c}
}

// Begin queues the start of the transaction.
func (t *Tx) Begin() error {
	if err := t.Exec(t.DB.begin); err != nil || t.DB.obeyReadOnly == "" {
		return err
	}
	return t.Exec(t.DB.obeyReadOnly)
}

// LockSchema keeps other processes from creating or migrating tables until the transaction ends.
func (t *Tx) LockSchema() error { return t.Exec(t.DB.lockSchema) }

// AfterCommit registers a function to call if the transaction commits.
func (t *Tx) AfterCommit(call func()) { t.afterCommit = append(t.afterCommit, call) }

// Commit sends what is still queued, and returns once the transaction is on disk.
func (t *Tx) Commit() error {
	if err := errors.Join(t.Exec("COMMIT"), t.send()); err != nil {
		return err
	}
	for _, call := range t.afterCommit {
		call()
	}
	return nil
}

// Each reads under the write lock, and sees all that the transaction has written.
func (t *Tx) Each(_ context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	if err := t.send(); err != nil {
		return err
	}
	return t.conn.Each(t.Ctx, scan, query, args...)
}

// Exec queues a statement. If the statement fails, the call that sends the queue returns the error.
func (t *Tx) Exec(query string, args ...any) error { return t.ExecReporting(nil, query, args...) }

// ExecReporting is [Tx.Exec], and sets affected to whether any row changed once the queue is sent.
func (t *Tx) ExecReporting(affected *bool, query string, args ...any) error {
	t.Flush()
	t.queue = append(t.queue, statement{query, sanitizeText(args), t.Job, affected})
	return t.sendIfUnqueued()
}

// ExecRows is [Tx.Exec] for a statement that selects from ROWS, whose columns are column1, column2 and so on.
func (t *Tx) ExecRows(query string, r RowSet) error {
	t.Flush()
	t.queueRows(query, r, t.Job)
	return t.sendIfUnqueued()
}

// QueueShared is [Tx.ExecRows] for rows that were gathered from several jobs. Call it from [Tx.Flush].
func (t *Tx) QueueShared(query string, r RowSet) { t.queueRows(query, r, NoJob) }

func (t *Tx) queueRows(query string, r RowSet, job int) {
	sanitizeText(r.Values)
	for source, args := range t.DB.rowSources(r) {
		t.queue = append(t.queue, statement{query: strings.Replace(query, "ROWS", source, 1), args: args, job: job})
	}
}

// Affects runs a statement now, and reports whether it changed any row.
func (t *Tx) Affects(query string, args ...any) (affected bool, err error) {
	if err = t.ExecReporting(&affected, query, args...); err == nil {
		err = t.send()
	}
	return affected && err == nil, err
}

// ExecScript runs a script of several statements now, with the engine's own keywords for ROWKEY, INDEXONLY and POSTGRESONLY.
func (t *Tx) ExecScript(script string) error {
	if err := t.send(); err != nil {
		return err
	}
	_, err := t.conn.ExecContext(t.Ctx, t.DB.dialect.Replace(script))
	return err
}

// ErrConflict means that a condition of [Tx.CheckAtCommit] was false. The transaction has been rolled back.
var ErrConflict = errors.New("journal: another process changed what this one had read")

// conflictConstraint is the name of the constraint on write_conflicts, by which a check ends its transaction.
const conflictConstraint = "changed_since_read_so_remessa_tries_again"

// CheckAtCommit tests a condition that is nearly always true. Before the write lock is taken, it
// returns true and queues the check; if the condition is then false, the transaction fails with
// [ErrConflict] and should be run again. Under the lock, it asks the database at once.
func (t *Tx) CheckAtCommit(condition string, args ...any) (bool, error) {
	if t.locked {
		return Value[bool](t.Ctx, t, `SELECT (`+condition+`)`, args...)
	}
	return true, t.Exec(`INSERT INTO write_conflicts SELECT TRUE WHERE NOT (`+condition+`)`, args...)
}

// Blame marks an error as the running job's, so that the other jobs are run again without that job.
// A time-out, a conflict, and the failure of an earlier job's statement are not the running job's fault.
func (t *Tx) Blame(err error) error {
	if earlier, ok := errors.AsType[*groupcommit.JobError](err); ok {
		return earlier
	}
	if t.Ctx.Err() != nil || errors.Is(err, ErrConflict) {
		return err
	}
	return &groupcommit.JobError{Index: t.Job, Err: err}
}

func (t *Tx) sendIfUnqueued() error {
	if t.Unqueued {
		return t.send()
	}
	return nil
}

// send runs the statements in the queue, and so takes the write lock.
func (t *Tx) send() error {
	if t.failure != nil {
		return t.failure
	}
	t.Flush()
	queue := t.queue
	if len(queue) == 0 {
		return nil
	}
	t.queue, t.locked = nil, true
	failed, err := t.DB.runAll(t.Ctx, t.conn, queue)
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), conflictConstraint):
		t.failure = ErrConflict
		if _, err := t.conn.ExecContext(t.Ctx, "ROLLBACK"); err != nil {
			t.failure = fmt.Errorf("journal: %w", err)
		}
	case failed != noStatement && queue[failed].job != NoJob && t.Ctx.Err() == nil:
		t.failure = &groupcommit.JobError{Index: queue[failed].job, Err: fmt.Errorf("journal: %w", err)}
	default:
		t.failure = fmt.Errorf("journal: %w", err)
	}
	return t.failure
}

// A RowSet is the values of several rows, one row after another. Each is an int64, a string, a bool or a []byte.
type RowSet struct {
	Columns int
	Values  []any
}

// Add appends a row.
func (r *RowSet) Add(values ...any) { r.Columns, r.Values = len(values), append(r.Values, values...) }

// A Database is what a store of one table needs from the journal that holds it.
type Database interface {
	Querier
	// Submit queues a job for the next transaction, and returns a function that waits for the commit.
	// The job may run more than once, so it must build its results afresh each time.
	Submit(ctx context.Context, job func(*Tx) error) (wait func() error)
	// Write submits a job and waits for it.
	Write(ctx context.Context, job func(*Tx) error) error
	// AwaitStandby returns once the synchronous standby, if there is one, has all that has been read so far.
	AwaitStandby(ctx context.Context) error
}
