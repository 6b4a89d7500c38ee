package publish

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/remessa/remessa/broker"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// lanes is a queue that has a consumer, from which only the test takes messages.
type lanes struct {
	mu      sync.Mutex
	items   int
	express []string
}

func (l *lanes) Publish(_ context.Context, lane broker.Lane, m broker.Message) (broker.Confirm, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if lane == broker.Items {
		l.items++
	} else {
		l.express = append(l.express, m.ID)
	}
	return func() error { return nil }, nil
}

func (l *lanes) Depth(context.Context) (broker.Depth, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return broker.Depth{Items: l.items, Express: len(l.express), Consumed: true}, nil
}

// drain empties the express lane, and describes what was in it.
func (l *lanes) drain() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer func() { l.express = nil }()
	if len(l.express) == 0 {
		return "-"
	}
	return fmt.Sprint(l.express[0], len(l.express))
}

// start publishes a batch until it ends or must wait.
func (l *lanes) start(t *testing.T, shared *turns, customer splitter.CustomerName, total int) {
	batch := &payment.BatchHeader{Batch: splitter.Batch{Customer: customer, Total: total}}
	go func() {
		taker := &turnTaker{queue: l, turns: shared, batch: batch}
		defer taker.close()
		for range total {
			if _, err := taker.Publish(t.Context(), broker.Items, broker.Message{ID: string(customer)}); err != nil {
				return
			}
		}
	}()
	synctest.Wait()
}

func TestBatchesTakeTurnsPastADeepQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, shared := &lanes{items: 100_000}, newTurns()
		queue.start(t, shared, "a", 500)
		queue.start(t, shared, "b", 200)
		var order []string
		for range 8 {
			order = append(order, queue.drain())
			time.Sleep(lookForRoomEvery)
			synctest.Wait()
		}
		if got, want := strings.Join(order, " "), "a100 a100 b100 a100 b100 a100 a100 -"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestABatchDoesNotPassItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := &lanes{}
		queue.start(t, newTurns(), "a", 5_000)
		if queue.items != 5_000 {
			t.Errorf("%d of 5000 went on items", queue.items)
		}
	})
}

func TestOneCustomerCannotTakeEveryTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, shared := &lanes{items: 100_000}, newTurns()
		for range maxPassingPerCustomer + 1 {
			queue.start(t, shared, "a", 500)
		}
		queue.start(t, shared, "b", 300)
		if queue.items != 100_500 {
			t.Errorf("%d went on items, want only a's last batch", queue.items-100_000)
		}
	})
}
