package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/remessa/remessa/internal/kit/groupcommit"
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
	ctx context.Context //nolint:containedctx // A group has no one caller whose context it could take.
	// locked means that the lock has been taken, so that whatever is read now stays true.
	locked bool
	// unqueued sends each statement at once, for work that changes the schema.
	unqueued bool
	queue    []statement
	// job is the index of the job that is running, or noJob.
	job int

	// fetched holds the payments that were read ahead for the jobs, as the jobs have left them.
	fetched map[int64]*payment.Entry
	unsaved
	consequences
	// toSignal marks the topics to signal once the transaction has committed.
	toSignal [topicCount]bool
}

const noJob = -1

// A job is one caller's part of a transaction. It is run again after a conflict, or if
// another job of the group fails, so it must build its results afresh each time.
type job struct {
	run func(*tx) error
	// needs, if set, is the payment that it will load.
	needs int64
}

// submit queues a job, and returns a function that waits for its commit.
func (j *Journal) submit(ctx context.Context, run func(*tx) error) (wait func() error) {
	noteProgress(ctx)
	return j.commits.Submit(ctx, job{run: run})
}

func (j *Journal) write(ctx context.Context, run func(*tx) error) error { return j.submit(ctx, run)() }

// writeOrRefuse is like write, for a job that may return a refusal before it has written
// anything. The caller gets the refusal as its error, but the other jobs of the group are
// not rolled back.
func (j *Journal) writeOrRefuse(ctx context.Context, needs int64, run func(*tx) (refusal, err error)) error {
	noteProgress(ctx)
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
		Journal: j, ctx: ctx, job: noJob, fetched: map[int64]*payment.Entry{},
		consequences: consequences{
			tallies: map[tallyKey]payment.Tally{}, outcomeChangedAt: map[int64]time.Time{},
			originals: map[int64]*payment.Entry{}, unapproved: map[int64]bool{}, matchKeys: keySet{},
		},
	}
}

func (j *Journal) commit(jobs []job) error {
	err := j.tryCommit(jobs)
	if errors.Is(err, errConflict) {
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
	ctx, cancel := j.withTimeout(context.Background())
	defer cancel()
	t := j.newTx(ctx)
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
	if err := t.connect(); err != nil {
		return fmt.Errorf("journal: %w", err)
	}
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
	for t.job = range jobs {
		// Jobs run on the committer's goroutine, where their callers cannot recover a panic.
		if err := panics.Catch(func() error { return jobs[t.job].run(t) }); err != nil {
			return t.blame(err)
		}
	}
	t.job = noJob
	t.toSignal[due] = t.toSignal[due] || t.controls.Open() && !before.controls.Open()
	return t.finish(&before)
}

// blame marks an error as the running job's, unless it is known not to be.
func (t *tx) blame(err error) error {
	var earlier *groupcommit.JobError
	switch {
	case errors.As(err, &earlier):
		return earlier
	case t.ctx.Err() != nil || errors.Is(err, errConflict):
		return err
	}
	return &groupcommit.JobError{Index: t.job, Err: err}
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
