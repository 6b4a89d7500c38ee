// Package groupcommit lets many writers share one transaction, and so one
// fsync. None waits long for a group to fill.
package groupcommit

import (
	"context"
	"errors"
	"time"
)

const maxGroup = 1024

// ErrClosed is returned for work that arrives after Close.
var ErrClosed = errors.New("the database is closed")

// A Committer runs jobs of type J in groups, one group at a time.
type Committer[J any] struct {
	requests chan request[J]
	closing  chan struct{}
	closed   chan struct{}
}

type request[J any] struct {
	job  J
	done chan error
}

// A JobError is returned by a commit function when one job failed and the
// transaction was rolled back. The other jobs are then run again without it.
type JobError struct {
	Index int
	Err   error
}

func (e *JobError) Error() string { return e.Err.Error() }

// Start begins committing. Each group is whatever arrived during the last commit.
func Start[J any](commit func(jobs []J) error) *Committer[J] {
	c := &Committer[J]{
		requests: make(chan request[J], maxGroup),
		closing:  make(chan struct{}),
		closed:   make(chan struct{}),
	}
	go c.run(commit)
	return c
}

// Submit queues a job, and returns a function that waits for its commit. Once
// queued, a job runs whatever becomes of ctx.
func (c *Committer[J]) Submit(ctx context.Context, job J) (wait func() error) {
	done := make(chan error, 1)
	if err := ctx.Err(); err != nil {
		return func() error { return err }
	}
	select {
	case c.requests <- request[J]{job, done}:
	case <-ctx.Done():
		done <- ctx.Err()
	case <-c.closed:
	}
	return func() error {
		select {
		case err := <-done:
			return err
		case <-c.closed:
			if len(done) > 0 {
				return <-done
			}
			return ErrClosed
		}
	}
}

// Close commits what is queued, and stops.
func (c *Committer[J]) Close() {
	close(c.closing)
	<-c.closed
}

func (c *Committer[J]) run(commit func([]J) error) {
	defer close(c.closed)
	var last lastCommit
	for {
		var group []request[J]
		select {
		case first := <-c.requests:
			group = append(group, first)
		case <-c.closing:
			if len(c.requests) == 0 {
				return
			}
		}
		for len(c.requests) > 0 && len(group) < maxGroup {
			group = append(group, <-c.requests)
		}
		group = c.awaitReturning(group, last)
		begun := time.Now()
		last.jobs = len(group)
		commitGroup(group, commit)
		last.waiting, last.ended = len(c.requests), time.Now()
		last.took = last.ended.Sub(begun)
	}
}

type lastCommit struct {
	// jobs is how many it had, and waiting how many more had come by its end.
	jobs, waiting int
	ended         time.Time
	took          time.Duration
}

const (
	// slowCommit is the time for each job above which a commit is mostly waiting, as for a network.
	slowCommit = 200 * time.Microsecond
	// lingerShare is the part of a commit's time for which the next waits.
	lingerShare = 20
	maxLinger   = 2 * time.Millisecond
)

// awaitReturning gives the callers of a slow commit a moment to come back. Otherwise they would
// split into two groups that take turns, and each caller would wait for two commits instead of one.
func (c *Committer[J]) awaitReturning(group []request[J], last lastCommit) []request[J] {
	left := time.Until(last.ended.Add(min(last.took/lingerShare, maxLinger)))
	if left <= 0 || last.jobs < 2 || last.took < time.Duration(last.jobs)*slowCommit {
		return group
	}
	timer := time.NewTimer(left)
	defer timer.Stop()
	for len(group) < min(last.jobs+last.waiting, maxGroup) {
		select {
		case r := <-c.requests:
			group = append(group, r)
		case <-timer.C:
			return group
		}
	}
	return group
}

func commitGroup[J any](group []request[J], commit func([]J) error) {
	for len(group) > 0 {
		jobs := make([]J, len(group))
		for i, r := range group {
			jobs[i] = r.job
		}
		err := commit(jobs)
		var failed *JobError
		if errors.As(err, &failed) {
			group[failed.Index].done <- failed.Err
			group = append(group[:failed.Index], group[failed.Index+1:]...)
			continue
		}
		for _, r := range group {
			r.done <- err
		}
		return
	}
}
