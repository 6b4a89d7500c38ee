package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/remessa/remessa/internal/journal/matchkeys"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/payment"
)

// A tx is one write transaction, shared by a group of callers.
//
// Transactions take turns on the journal's head row, but take that lock as late as they can.
// Statements wait in a queue until something must be read, and what was read before the lock is
// checked once it is taken. So a group that only settles payments goes to the database whole,
// and holds the lock for no round trip. If a check fails, the group runs again, locked from the start.
type tx struct {
	*Journal
	head
	*sqldb.Tx

	// fetched holds the payments that were read ahead for the jobs, as the jobs have left them.
	fetched map[int64]*payment.Entry
	unsaved
	consequences
	// toSignal marks the topics to signal once the transaction has committed.
	toSignal [topicCount]bool
}

// A job is one caller's part of a transaction. It is run again after a conflict, or if
// another job of the group fails, so it must build its results afresh each time.
type job struct {
	run func(*tx) error
	// needs, if set, is the payment that it will load.
	needs int64
}

// submit queues a job, and returns a function that waits for its commit.
func (j *Journal) submit(ctx context.Context, run func(*tx) error) (wait func() error) {
	sqldb.NoteProgress(ctx)
	return j.commits.Submit(ctx, job{run: run})
}

func (j *Journal) write(ctx context.Context, run func(*tx) error) error { return j.submit(ctx, run)() }

// writeOrRefuse is like write, for a job that may return a refusal before it has written
// anything. The caller gets the refusal as its error, but the other jobs of the group are
// not rolled back.
func (j *Journal) writeOrRefuse(ctx context.Context, needs int64, run func(*tx) (refusal, err error)) error {
	sqldb.NoteProgress(ctx)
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

func (j *Journal) newTx(ctx context.Context) (*tx, error) {
	if err := j.connectWriter(ctx); err != nil {
		return nil, err
	}
	t := &tx{
		Journal: j, Tx: j.writer.NewTx(ctx), fetched: map[int64]*payment.Entry{},
		consequences: consequences{
			tallies: map[tallyKey]payment.Tally{}, outcomeChangedAt: map[int64]time.Time{},
			originals: map[int64]*payment.Entry{}, debts: map[int64]bool{}, unapproved: map[int64]bool{}, matchKeys: matchkeys.Set{},
		},
	}
	t.Flush = t.queueSaves
	return t, nil
}

func (j *Journal) commit(jobs []job) error {
	err := j.tryCommit(jobs)
	if errors.Is(err, sqldb.ErrConflict) {
		j.conflicts.Add(1)
		j.writer.forget()
		err = j.tryCommit(jobs)
	}
	if err != nil {
		// Closing the connection rolls back, whatever state it is in.
		j.dropWriter()
	}
	return err
}

// Conflicts counts the groups that had to run again, since another process had changed what they read.
func (j *Journal) Conflicts() int64 { return j.conflicts.Load() }

func (j *Journal) tryCommit(jobs []job) error {
	ctx, cancel := j.WithTimeout(context.Background())
	defer cancel()
	t, err := j.newTx(ctx)
	if err != nil {
		return fmt.Errorf("journal: %w", err)
	}
	if err := panics.Catch(func() error { return t.run(jobs) }); err != nil {
		return err
	}
	j.writer.remember(t)
	for topic, wanted := range t.toSignal {
		if wanted {
			j.signals[topic].Notify()
		}
	}
	return nil
}

func (t *tx) run(jobs []job) error {
	var needed []int64
	for _, job := range jobs {
		if job.needs != 0 {
			needed = append(needed, job.needs)
		}
	}
	start := t.startUnlocked
	if t.writer.head == nil {
		start = t.startLocked
	}
	if err := start(needed); err != nil {
		return err
	}
	if err := t.requireLastCommit(); err != nil {
		return err
	}
	before := t.head
	for t.Job = range jobs {
		// Jobs run on the committer's goroutine, where their callers cannot recover a panic.
		if err := panics.Catch(func() error { return jobs[t.Job].run(t) }); err != nil {
			return t.Blame(err)
		}
	}
	t.Job = sqldb.NoJob
	t.toSignal[due] = t.toSignal[due] || t.controls.Open() && !before.controls.Open()
	return t.finish(&before)
}

// finish writes what the jobs have gathered, and commits. before is the head as they found it.
func (t *tx) finish(before *head) error {
	emptied := false
	if err := t.writeConsequences(&emptied); err != nil {
		return err
	}
	if err := t.saveHead(before); err != nil {
		return err
	}
	err := t.commitWithNote()
	t.toSignal[reportable] = t.toSignal[reportable] || emptied
	return err
}
