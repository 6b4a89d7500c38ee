package journal

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/kit/groupcommit"
	"github.com/remessa/remessa/internal/payment"
)

// writer is the one connection that writes, with its prepared statements.
type writer struct {
	*engine
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	plannedAt  time.Time
	// failure is the error that ended the transaction. Nothing more is sent, since SQLite may
	// have rolled back by itself, and would commit each further statement alone.
	failure error

	// head is as the last transaction left it, or nil if the next must read it.
	head *head
	// calling holds the payments that this process has claimed, so that recording their responses reads nothing.
	calling map[int64]*payment.Entry
}

func (t *tx) connect() error {
	if t.writer != nil {
		return nil
	}
	conn, err := t.db.Conn(t.ctx)
	if err != nil {
		return err
	}
	t.writer = &writer{engine: t.engine, conn: conn, statements: map[string]*sql.Stmt{}, calling: map[int64]*payment.Entry{}}
	_, err = conn.ExecContext(t.ctx, t.writerSetup)
	return err
}

func (j *Journal) dropWriter() {
	if j.writer == nil {
		return
	}
	for _, statement := range j.writer.statements {
		_ = statement.Close()
	}
	// This error makes the pool close the connection instead of keeping it.
	_ = j.writer.conn.Raw(func(any) error { return driver.ErrBadConn })
	j.writer = nil
}

// remember keeps what a transaction has committed.
func (w *writer) remember(t *tx) {
	w.head = &t.head
	for _, e := range t.claimed {
		if t.fetched[e.Number] == e {
			w.calling[e.Number] = e
		}
	}
}

func (w *writer) forget() {
	w.head = nil
	clear(w.calling)
}

func (w *writer) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if statement, ok := w.statements[query]; ok {
		return statement, nil
	}
	statement, err := w.conn.PrepareContext(ctx, w.rebind(query))
	if err == nil {
		w.statements[query] = statement
	}
	return statement, err
}

func (w *writer) each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	statement, err := w.prepare(ctx, query)
	if err != nil {
		return fmt.Errorf("journal: %w", err)
	}
	return scanAll(ctx, statement, scan, args)
}

// each reads under the lock, and sees all that the transaction has written.
func (t *tx) each(_ context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	if err := t.send(); err != nil {
		return err
	}
	return t.writer.each(t.ctx, scan, query, args...)
}

// A statement is one that waits in a transaction's queue.
type statement struct {
	query string
	args  []any
	job   int
	// affected, if set, is told whether the statement changed any row.
	affected *bool
}

// exec queues a statement. Its own error comes from whichever call sends the queue.
func (t *tx) exec(query string, args ...any) error { return t.execReporting(nil, query, args...) }

func (t *tx) execReporting(affected *bool, query string, args ...any) error {
	t.queueSaves()
	t.queue = append(t.queue, statement{query, sanitizeText(args), t.job, affected})
	if t.unqueued {
		return t.send()
	}
	return nil
}

// execRows is exec for a statement that selects from ROWS, whose columns are column1, column2 and so on.
func (t *tx) execRows(query string, r rowSet) error {
	t.queueSaves()
	t.queueRows(query, r, t.job)
	if t.unqueued {
		return t.send()
	}
	return nil
}

func (t *tx) queueRows(query string, r rowSet, job int) {
	sanitizeText(r.values)
	for source, args := range t.rowSources(r) {
		t.queue = append(t.queue, statement{query: strings.Replace(query, "ROWS", source, 1), args: args, job: job})
	}
}

// affects runs a statement now, and reports whether it changed any row.
func (t *tx) affects(query string, args ...any) (affected bool, err error) {
	if err = t.execReporting(&affected, query, args...); err == nil {
		err = t.send()
	}
	return affected && err == nil, err
}

// send runs the statements in the queue, and so takes the lock.
func (t *tx) send() error {
	if t.writer.failure != nil {
		return t.writer.failure
	}
	t.queueSaves()
	queue := t.queue
	if len(queue) == 0 {
		return nil
	}
	t.queue, t.locked = nil, true
	failed, err := t.runAll(t.ctx, t.writer, queue)
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), conflictConstraint):
		if _, err := t.writer.conn.ExecContext(t.ctx, "ROLLBACK"); err != nil {
			return fmt.Errorf("journal: %w", err)
		}
		return errConflict
	case failed != noStatement && queue[failed].job != noJob && t.ctx.Err() == nil:
		t.writer.failure = &groupcommit.JobError{Index: queue[failed].job, Err: fmt.Errorf("journal: %w", err)}
	default:
		t.writer.failure = fmt.Errorf("journal: %w", err)
	}
	return t.writer.failure
}

// noStatement stands for a failure that is not known to be one statement's, after which the transaction may have committed.
const noStatement = -1

// A rowSet is the values of several rows, one row after another. Each is an int64, a string, a bool or a []byte.
type rowSet struct {
	columns int
	values  []any
}

func (r *rowSet) add(values ...any) { r.columns, r.values = len(values), append(r.values, values...) }
