package fair

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/splitter"
)

const workers, prefetch = 32, 96

// A node runs the whole rule without a clock: lanes, the messages received from each, and calls that end in order.
type node struct {
	picker   Picker
	lanes    [broker.LaneCount][]*splitter.Batch
	received [broker.LaneCount]int
	jobs     *Queue[message]
	calls    []func()
	batches  int
}

type message struct {
	batch *splitter.Batch
	lane  broker.Lane
}

func newNode() *node {
	n := &node{picker: Picker{pending: map[group]int{}}, jobs: NewQueue[message]()}
	for _, lane := range broker.Lanes {
		n.picker.depth.Consumed[lane] = true
	}
	n.jobs.Close() // So that Take never waits.
	return n
}

func (n *node) send(customer splitter.CustomerName, total int) *splitter.Batch {
	n.batches++
	b := &splitter.Batch{Customer: customer, Total: total, Key: splitter.Key{byte(n.batches), byte(n.batches >> 8)}}
	lane := n.picker.Pick(b, total)
	n.lanes[lane] = append(n.lanes[lane], slices.Repeat([]*splitter.Batch{b}, total)...)
	n.receive(lane)
	for len(n.calls) < workers && n.startCall() != nil {
		continue
	}
	return b
}

func (n *node) receive(lane broker.Lane) {
	for ; n.received[lane] < prefetch && len(n.lanes[lane]) > 0; n.received[lane]++ {
		n.jobs.Add(n.lanes[lane][0], message{n.lanes[lane][0], lane})
		n.lanes[lane] = n.lanes[lane][1:]
	}
	n.picker.depth.Messages[lane] = len(n.lanes[lane])
}

func (n *node) startCall() *splitter.Batch {
	m, done, ok := n.jobs.Take()
	if !ok {
		return nil
	}
	n.calls = append(n.calls, done)
	n.received[m.lane]--
	n.receive(m.lane)
	return m.batch
}

// callsUntilSent counts the calls that start, up to and including the batch's last.
func (n *node) callsUntilSent(b *splitter.Batch) (calls int) {
	for left := b.Total; left > 0; calls++ {
		n.calls[0]()
		n.calls = n.calls[1:]
		if n.startCall() == b {
			left--
		}
	}
	return calls
}

func TestABatchGetsItsShareWhateverIsAhead(t *testing.T) {
	times := func(n, total int) []int { return slices.Repeat([]int{total}, n) }
	for _, c := range []struct {
		name string
		// Each of so many customers has sent the batches ahead.
		customers int
		ahead     []int
		sender    splitter.CustomerName
		total     int
		maxCalls  int
	}{
		{"one behind 900", 1, []int{900}, "new", 1, 1},
		{"one behind 11,000 and fifteen of 100", 1, append([]int{11_000}, times(15, 100)...), "new", 1, 1},
		{"one behind 900 batches of one", 1, times(900, 1), "new", 1, 1},
		{"one behind batches of every size", 1, []int{200_000, 100_000, 10_000, 1_000, 100, 10}, "new", 1, 1},
		{"one behind 20 customers' payrolls", 20, []int{5_000}, "new", 1, workers},
		{"one behind 100 customers' small payrolls", 100, []int{50}, "new", 1, workers},
		{"five behind their own customer's 100,000", 1, []int{100_000}, "0", 5, 10},
		{"five behind their own customer's two of 100,000", 1, times(2, 100_000), "0", 5, 15},
		{"300 behind 900", 1, []int{900}, "new", 300, 600},
		{"1,000 behind 100,000", 1, []int{100_000}, "new", 1_000, 2_000},
		{"1,000 behind ten of 100,000", 1, times(10, 100_000), "new", 1_000, 2_000},
		{"1,000 behind 100 of 1,000", 1, times(100, 1_000), "new", 1_000, 6_000},
		{"100,000 behind 100,000", 1, []int{100_000}, "new", 100_000, 200_000},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := newNode()
			for customer := range c.customers {
				for _, total := range c.ahead {
					n.send(splitter.CustomerName(fmt.Sprint(customer)), total)
				}
			}
			if got := n.callsUntilSent(n.send(c.sender, c.total)); got > c.maxCalls {
				t.Errorf("it took %d calls, want at most %d", got, c.maxCalls)
			}
		})
	}
}

func TestTheNextJobIsThatOfTheCustomerWithFewestUnderWay(t *testing.T) {
	q := NewQueue[string]()
	for _, job := range strings.Fields("ax1 ax2 ax3 ay1 bx1 bx2 bx3 bx4") {
		q.Add(&splitter.Batch{Customer: splitter.CustomerName(job[:1]), Key: splitter.Key{job[1]}}, job)
	}
	q.Close()
	var order []string
	var slow []func()
	for job, done, ok := q.Take(); ok; job, done, ok = q.Take() {
		order = append(order, job)
		if job[0] == 'a' {
			slow = append(slow, done)
		} else {
			done()
		}
	}
	if got, want := strings.Join(order, " "), "ax1 bx1 bx2 bx3 bx4 ay1 ax2 ax3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, done := range slow {
		done()
	}
	if len(q.customers) != 0 {
		t.Errorf("%d idle customers are remembered", len(q.customers))
	}
}
