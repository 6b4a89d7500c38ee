package embedded_test

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/broker/embedded"
	"github.com/remessa/remessa/internal/testing/rig"
)

// A queue carries numbered messages.
type queue struct {
	*embedded.Queue
	t     *testing.T
	path  string
	lanes [2]func() <-chan broker.Delivery
	close func()
}

func open(t *testing.T, path string) *queue {
	t.Helper()
	opened, err := embedded.Open(path)
	rig.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	q := &queue{Queue: opened, t: t, path: path, close: sync.OnceFunc(func() {
		stop()
		rig.Must(t, opened.Close())
	})}
	for l := range q.lanes {
		q.lanes[l] = sync.OnceValue(func() <-chan broker.Delivery { return q.Consume(ctx, broker.Lane(l), 10) })
	}
	t.Cleanup(q.close)
	return q
}

func span(first, last int) (numbers []int) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// publish waits for no confirm until all are sent, so that messages share commits.
func (q *queue) publish(to broker.Lane, numbers ...int) {
	q.t.Helper()
	confirms := make([]broker.Confirm, len(numbers))
	for i, n := range numbers {
		var err error
		confirms[i], err = q.Publish(q.t.Context(), to, broker.Message{ID: strconv.Itoa(n), CorrelationID: "batch", Body: fmt.Append(nil, "body of ", n)})
		rig.Must(q.t, err)
	}
	for _, confirm := range confirms {
		rig.Must(q.t, confirm())
	}
}

func (q *queue) receive(from broker.Lane, numbers ...int) (deliveries []broker.Delivery) {
	q.t.Helper()
	for _, n := range numbers {
		select {
		case d := <-q.lanes[from]():
			rig.Equal(q.t, "message", d.ID+" "+d.CorrelationID, fmt.Sprint(n, " batch"))
			deliveries = append(deliveries, d)
		case <-time.After(rig.WaitTimeout):
			q.t.Fatalf("%d was not delivered", n)
		}
	}
	return deliveries
}

func (q *queue) depth() broker.Depth {
	q.t.Helper()
	depth, err := q.Depth(q.t.Context())
	rig.Must(q.t, err)
	return depth
}

func (q *queue) dropDeadLetters(before time.Time) string {
	q.t.Helper()
	var ids []string
	rig.Must(q.t, q.DropDeadLetters(q.t.Context(), before, func(m broker.Message) { ids = append(ids, m.ID) }))
	return fmt.Sprint(ids)
}

// crash opens a copy of what has been committed by now.
func (q *queue) crash() *queue {
	q.t.Helper()
	path := filepath.Join(q.t.TempDir(), "queue.db")
	rig.Must(q.t, execute(q.t, q.path, fmt.Sprintf(`VACUUM INTO '%s'`, path)))
	return open(q.t, path)
}

func TestOnlyWhatIsUnackedComesAgain(t *testing.T) {
	q := open(t, filepath.Join(t.TempDir(), "queue.db"))
	q.publish(broker.Items, span(0, 999)...)
	deliveries := q.receive(broker.Items, span(0, 999)...)
	for n, d := range deliveries {
		if n != 0 && n != 500 && n != 501 && n != 999 {
			rig.Must(t, d.Ack())
		}
	}
	// A second ack must not be counted for a neighbour.
	rig.Must(t, deliveries[499].Ack())
	rig.Must(t, deliveries[502].Ack())
	rig.Await(t, "the acks to be written", func() (broker.Depth, bool) {
		depth := q.crash().depth()
		return depth, depth.Messages[broker.Items] == 4
	})

	rig.Must(t, deliveries[501].Ack())
	q.close()
	q = open(t, q.path)
	rig.Equal(t, "depth", q.depth(), broker.Depth{Messages: [broker.LaneCount]int{broker.Items: 3}})
	for _, d := range q.receive(broker.Items, 0, 500, 999) {
		rig.Equal(t, "redelivered", d.Redelivered, true)
		rig.Must(t, d.Ack())
	}
	q.close()
	rig.Equal(t, "depth at last", open(t, q.path).depth(), broker.Depth{})
}

func TestADeadLetterLeavesItsLaneAtOnce(t *testing.T) {
	q := open(t, filepath.Join(t.TempDir(), "queue.db"))
	q.publish(broker.Items, span(0, 99)...)
	deliveries := q.receive(broker.Items, span(0, 99)...)
	rig.Must(t, deliveries[99].DeadLetter())
	rig.Must(t, deliveries[50].DeadLetter())

	q = q.crash()
	rig.Equal(t, "depth", q.depth(), broker.Depth{Messages: [broker.LaneCount]int{broker.Items: 98}, Dead: 2})
	q.receive(broker.Items, append(span(0, 49), span(51, 98)...)...)
	rig.Equal(t, "dead letters", q.dropDeadLetters(time.Now().Add(time.Hour)), "[50 99]")
}

func TestNoBodyReachesTheDisk(t *testing.T) {
	q := open(t, filepath.Join(t.TempDir(), "queue.db"))
	q.publish(broker.Items, 987654321)
	onDisk := append(rig.Read(t, q.path), rig.Read(t, q.path+"-wal")...)
	rig.Equal(t, "the id is on disk", bytes.Contains(onDisk, []byte("987654321")), true)
	rig.Equal(t, "the body is on disk", bytes.Contains(onDisk, []byte("body of")), false)
}
