package fair

import (
	"slices"
	"sync"

	"github.com/remessa/remessa/splitter"
)

// A Queue holds jobs in memory until a worker is free. The next job is that of the customer with
// the fewest under way. Customers with equally few take turns, and so do one customer's batches.
// Within a batch, jobs keep their order. A Queue is safe for concurrent use.
type Queue[Job any] struct {
	mu      sync.Mutex
	changed sync.Cond
	closed  bool
	// customers are those that have a job waiting or under way.
	customers map[splitter.CustomerName]*customer[Job]
	// turns are those that have a job waiting. The one served last is at the end.
	turns []*customer[Job]
}

type customer[Job any] struct {
	name     splitter.CustomerName
	underWay int
	waiting  map[splitter.Key][]Job
	// turns are the batches in waiting. The one served last is at the end.
	turns []splitter.Key
}

// NewQueue returns an empty queue.
func NewQueue[Job any]() *Queue[Job] {
	q := &Queue[Job]{customers: map[splitter.CustomerName]*customer[Job]{}}
	q.changed.L = &q.mu
	return q
}

// Add never waits, so the caller bounds how many jobs are held.
func (q *Queue[Job]) Add(b *splitter.Batch, job Job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	c := q.customers[b.Customer]
	if c == nil {
		c = &customer[Job]{name: b.Customer, waiting: map[splitter.Key][]Job{}}
		q.customers[c.name] = c
	}
	if len(c.turns) == 0 {
		q.turns = append(q.turns, c)
	}
	if len(c.waiting[b.Key]) == 0 {
		c.turns = append(c.turns, b.Key)
	}
	c.waiting[b.Key] = append(c.waiting[b.Key], job)
	q.changed.Signal()
}

// Take waits for the next job, which is under way until done is called.
// It reports false once the queue is closed and empty.
func (q *Queue[Job]) Take() (job Job, done func(), ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.turns) == 0 {
		if q.closed {
			return job, nil, false
		}
		q.changed.Wait()
	}
	c := slices.MinFunc(q.turns, func(a, b *customer[Job]) int { return a.underWay - b.underWay })
	q.turns = slices.DeleteFunc(q.turns, func(other *customer[Job]) bool { return other == c })
	job = c.take()
	if len(c.turns) > 0 {
		q.turns = append(q.turns, c)
	}
	return job, func() { q.finish(c) }, true
}

func (c *customer[Job]) take() Job {
	batch := c.turns[0]
	jobs := c.waiting[batch]
	c.turns = c.turns[1:]
	if len(jobs) > 1 {
		c.waiting[batch], c.turns = jobs[1:], append(c.turns, batch)
	} else {
		delete(c.waiting, batch)
	}
	c.underWay++
	return jobs[0]
}

func (q *Queue[Job]) finish(c *customer[Job]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	c.underWay--
	if c.underWay == 0 && len(c.turns) == 0 {
		delete(q.customers, c.name)
	}
}

// Close says that no more jobs will be added.
func (q *Queue[Job]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Broadcast()
}
