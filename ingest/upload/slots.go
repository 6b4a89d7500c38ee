package upload

import (
	"context"
	"sync"
	"time"

	"github.com/remessa/remessa/splitter"
)

const (
	// MaxUploads is how many of one customer's bodies are read concurrently, if nobody else sends any.
	MaxUploads = 64
	// ownSlots of those are the customer's alone, so that others' slow uploads never shut it out. The rest are shared.
	ownSlots = 4
	// slotWait lets a burst of small posts through without refusing any.
	slotWait = 2 * time.Second
)

// slots limit the uploads under way. Each channel holds a value for each slot that is taken.
type slots struct {
	shared chan struct{}

	mu  sync.Mutex
	own map[splitter.CustomerName]chan struct{}
}

func newSlots() *slots {
	return &slots{shared: make(chan struct{}, MaxUploads-ownSlots), own: map[splitter.CustomerName]chan struct{}{}}
}

// take reports false if no slot comes free in time.
func (s *slots) take(ctx context.Context, customer splitter.CustomerName) (free func(), ok bool) {
	ctx, cancel := context.WithTimeout(ctx, slotWait)
	defer cancel()
	own := s.of(customer)
	select {
	case own <- struct{}{}:
		return func() { <-own }, true
	case s.shared <- struct{}{}:
		return func() { <-s.shared }, true
	case <-ctx.Done():
		return nil, false
	}
}

func (s *slots) of(customer splitter.CustomerName) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.own[customer] == nil {
		s.own[customer] = make(chan struct{}, ownSlots)
	}
	return s.own[customer]
}
