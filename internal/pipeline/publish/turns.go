package publish

import (
	"context"
	"sync"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

const (
	// A batch that takes turns keeps its place in the publisher's pool for long, so these
	// leave places for small batches, and for other customers.
	maxPassing            = batchConcurrency * 3 / 4
	maxPassingPerCustomer = 4

	lookForRoomEvery = 20 * time.Millisecond
)

// turns shares the express lane among this node's mid-size batches.
type turns struct {
	// current has a value while a batch has the turn. A channel serves its waiters in order.
	current chan struct{}

	mu         sync.Mutex
	passing    int
	byCustomer map[splitter.CustomerName]int
}

func newTurns() *turns {
	return &turns{current: make(chan struct{}, 1), byCustomer: map[splitter.CustomerName]int{}}
}

func (t *turns) join(customer splitter.CustomerName) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.passing == maxPassing || t.byCustomer[customer] == maxPassingPerCustomer {
		return false
	}
	t.passing++
	t.byCustomer[customer]++
	return true
}

func (t *turns) leave(customer splitter.CustomerName) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.passing--
	t.byCustomer[customer]--
}

// A turnTaker publishes one mid-size batch, and picks the lane anew for each turn.
type turnTaker struct {
	queue splitter.Queue
	turns *turns
	batch *payment.BatchHeader

	lane broker.Lane
	// left is how many more messages this turn has, and onItems how many have gone on Items.
	left, onItems   int
	joined, hasTurn bool
}

// Publish implements [splitter.Publisher], and ignores the caller's lane.
func (t *turnTaker) Publish(ctx context.Context, _ broker.Lane, m broker.Message) (broker.Confirm, error) {
	if t.left == 0 {
		if err := t.awaitTurn(ctx); err != nil {
			return nil, err
		}
		t.left = broker.Turn
	}
	t.left--
	if t.lane == broker.Items {
		t.onItems++
	}
	return t.queue.Publish(ctx, t.lane, m)
}

func (t *turnTaker) awaitTurn(ctx context.Context) error {
	t.endTurn()
	for {
		depth, err := t.queue.Depth(ctx)
		if err != nil {
			return err
		}
		depth.Items -= t.onItems // A batch has no need to pass itself.
		t.lane = depth.LaneFor(t.batch.Total)
		t.joined = t.joined || t.lane == broker.Express && t.turns.join(t.batch.Customer)
		switch {
		case t.lane == broker.Items || !t.joined:
			t.lane = broker.Items
			t.endTurn()
			return nil
		case !t.hasTurn:
			select {
			case t.turns.current <- struct{}{}:
				t.hasTurn = true
			case <-ctx.Done():
				return ctx.Err()
			}
		case depth.HasRoom():
			return nil
		case !loop.Sleep(ctx, lookForRoomEvery):
			return ctx.Err()
		}
	}
}

func (t *turnTaker) endTurn() {
	if t.hasTurn {
		<-t.turns.current
		t.hasTurn = false
	}
}

func (t *turnTaker) close() {
	t.endTurn()
	if t.joined {
		t.turns.leave(t.batch.Customer)
	}
}
