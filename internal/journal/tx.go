package journal

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"time"

	"github.com/remessa/remessa/internal/kit/groupcommit"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// writer is the one connection that writes, with its prepared statements.
type writer struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// updates holds the text of the statement that sets each set of columns.
	updates map[fieldSet]string
}

// head is the single row of the table named journal.
type head struct {
	revision, nextNumber, matchEpoch int64
	controls                         payment.Controls
	payersPaused                     bool
}

const selectHead = `SELECT revision, next_number, match_epoch, payers_paused,
	paused, paused_at, paused_by, pause_reason, fault, fault_since, probe_at, probe_after FROM journal`

func (h *head) columns() []any {
	c := &h.controls
	return []any{&h.revision, &h.nextNumber, &h.matchEpoch, &h.payersPaused,
		&c.Paused, (*millisTime)(&c.Pause.At), &c.Pause.Actor, &c.Pause.Reason,
		&c.Fault, (*millisTime)(&c.FaultSince), (*millisTime)(&c.ProbeAt), &c.ProbeAfter}
}

// A tx is one write transaction, shared by a group of callers. What they all
// change (the head, the tallies) is gathered here and written once.
type tx struct {
	*Journal
	head
	ctx     context.Context //nolint:containedctx // A group has no one caller whose context it could take.
	tallies map[tallyKey]payment.Tally
	// outcomeChangedAt holds, for each batch with a changed outcome, when it changed.
	outcomeChangedAt map[int64]time.Time
	// fetched holds payments that were read ahead for the jobs, and not changed since.
	fetched map[int64]*payment.Entry
	// originals holds, by the number that copies refer to, the payments that they must now follow.
	originals map[int64]*payment.Entry
	// unapproved holds the batches in which a payment needs approval again.
	unapproved map[int64]bool
	// payers holds the controls that have been read, by payer.
	payers    map[string]payment.PayerControls
	matchKeys []paymentKey
	events    int
	// toSignal marks the topics to signal once the transaction has committed.
	toSignal [topicCount]bool

	// announcements and needs, which is by batch, become webhook events.
	announcements []announcement
	needs         map[int64]*batchNeeds
}

type tallyKey struct {
	batch  int64
	method splitter.Method
	payment.Group
}

// A job is one caller's part of a transaction. If another job of the group
// fails, it is run again, so it must build its results afresh each time.
type job struct {
	run func(*tx) error
	// needs, if set, is the payment that it will load.
	needs int64
}

// submit queues a job, and returns a function that waits for its commit.
func (j *Journal) submit(ctx context.Context, run func(*tx) error) (wait func() error) {
	return j.commits.Submit(ctx, job{run: run})
}

func (j *Journal) write(ctx context.Context, run func(*tx) error) error { return j.submit(ctx, run)() }

// writeOrRefuse is like write, for a job that may return a refusal before it has written
// anything. The caller gets the refusal as its error, but the other jobs of the group are
// not rolled back.
func (j *Journal) writeOrRefuse(ctx context.Context, needs int64, run func(*tx) (refusal, err error)) error {
	var refusal error
	err := j.commits.Submit(ctx, job{needs: needs, run: func(t *tx) (err error) {
		refusal, err = run(t)
		return err
	}})()
	if err != nil {
		return err
	}
	return refusal
}

func (j *Journal) newTx(ctx context.Context) *tx {
	return &tx{
		Journal: j, ctx: ctx, tallies: map[tallyKey]payment.Tally{}, outcomeChangedAt: map[int64]time.Time{},
		fetched: map[int64]*payment.Entry{}, originals: map[int64]*payment.Entry{}, unapproved: map[int64]bool{},
	}
}

func (j *Journal) commit(jobs []job) error {
	ctx, cancel := j.withTimeout(context.Background())
	defer cancel()
	t := j.newTx(ctx)
	if err := t.run(jobs); err != nil {
		// Closing the connection rolls back, whatever state it is in.
		j.dropWriter()
		return err
	}
	for topic, wanted := range t.toSignal {
		if wanted {
			j.signals[topic].Notify()
		}
	}
	return nil
}

func (t *tx) run(jobs []job) error {
	if err := t.connect(); err != nil {
		return fmt.Errorf("journal: %w", err)
	}
	if err := t.exec(t.begin); err != nil {
		return err
	}
	if err := t.lockHead(); err != nil {
		return err
	}
	wasOpen := t.controls.Open()
	var needed []int64
	for _, job := range jobs {
		if job.needs != 0 {
			needed = append(needed, job.needs)
		}
	}
	if err := t.fetch(needed); err != nil {
		return err
	}
	for i, job := range jobs {
		if err := job.run(t); err != nil {
			if t.ctx.Err() != nil {
				return err
			}
			return &groupcommit.JobError{Index: i, Err: err}
		}
	}
	t.toSignal[due] = t.toSignal[due] || t.controls.Open() && !wasOpen
	if err := t.flush(); err != nil {
		return err
	}
	return t.exec("COMMIT")
}

func (t *tx) lockHead() error {
	h, err := firstRow(queryAll(t.ctx, t, (*head).columns, selectHead+t.lockClause))
	if err != nil {
		return err
	}
	t.head = *h
	t.revision++
	return nil
}

func (t *tx) flush() error {
	if err := t.updateCopies(); err != nil {
		return err
	}
	if err := t.insertMatchKeys(t.matchKeys); err != nil {
		return err
	}
	for batch := range t.unapproved {
		if err := t.exec(`UPDATE batches SET approved_by = '' WHERE first = ?`, batch); err != nil {
			return err
		}
	}
	for key, change := range t.tallies {
		if change == (payment.Tally{}) {
			continue
		}
		count, err := firstRow(queryColumn[int64](t.ctx, t, `
			INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (batch, state, method, kind, code, holds, unseen)
			DO UPDATE SET count = tallies.count + excluded.count, cents = tallies.cents + excluded.cents
			RETURNING count`, key.batch, string(key.State), string(key.method),
			string(key.Kind), string(key.Code), int(key.Holds), key.Unseen, change.Count, change.Cents))
		if err != nil {
			return err
		}
		if count == 0 || key.State != payment.Pending && change.Count < 0 {
			t.toSignal[reportable] = true
		}
	}
	for batch, at := range t.outcomeChangedAt {
		err := t.exec(`UPDATE batches SET news_at = CASE WHEN revision > reported THEN news_at ELSE ? END, revision = ?
			WHERE first = ?`, millis(at), t.revision, batch)
		if err != nil {
			return err
		}
	}
	if err := t.flushAnnouncements(); err != nil {
		return err
	}
	c := &t.controls
	return t.exec(`UPDATE journal SET revision = ?, next_number = ?, match_epoch = ?,
		paused = ?, paused_at = ?, paused_by = ?, pause_reason = ?, fault = ?, fault_since = ?, probe_at = ?, probe_after = ?`,
		t.revision, t.nextNumber, t.matchEpoch,
		c.Paused, millis(c.Pause.At), c.Pause.Actor, c.Pause.Reason, c.Fault, millis(c.FaultSince), millis(c.ProbeAt), c.ProbeAfter)
}

func (t *tx) connect() error {
	if t.writer != nil {
		return nil
	}
	conn, err := t.db.Conn(t.ctx)
	if err != nil {
		return err
	}
	t.writer = &writer{conn: conn, statements: map[string]*sql.Stmt{}, updates: map[fieldSet]string{}}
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

func (t *tx) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := t.writer.statements[query]; ok {
		return statement, nil
	}
	statement, err := t.writer.conn.PrepareContext(t.ctx, t.rebind(query))
	if err != nil {
		return nil, fmt.Errorf("journal: %w", err)
	}
	t.writer.statements[query] = statement
	return statement, nil
}

func (t *tx) each(_ context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	statement, err := t.prepare(query)
	if err != nil {
		return err
	}
	return scanAll(t.ctx, statement, scan, args)
}

func (t *tx) exec(query string, args ...any) error {
	_, err := t.affects(query, args...)
	return err
}

// affects reports whether a statement changed any row.
func (t *tx) affects(query string, args ...any) (bool, error) {
	statement, err := t.prepare(query)
	if err != nil {
		return false, err
	}
	result, err := statement.ExecContext(t.ctx, sanitizeText(args)...)
	if err != nil {
		return false, fmt.Errorf("journal: %w", err)
	}
	n, _ := result.RowsAffected()
	return n > 0, nil
}

// count adds an entry to its tally, or with a sign of -1 takes it out.
func (t *tx) count(e *payment.Entry, sign int) {
	key := tallyKey{e.Batch.First, e.Method, e.Group()}
	t.tallies[key] = t.tallies[key].Plus(payment.Tally{Count: sign, Cents: int64(sign) * e.AmountCents})
}
