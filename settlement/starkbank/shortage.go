package starkbank

import (
	"sync"
	"time"
)

// retryShortageAfter lets an order through although no rise was seen: blocked
// money may be freed, or a deposit may be hidden by a withdrawal.
const retryShortageAfter = time.Hour

// A shortage starts when Stark turns down an order that seemed to fit, and ends
// when the balance rises. Until then another order would only fail too, after a
// key look-up that the central bank counts against us.
type shortage struct {
	mu               sync.Mutex
	active           bool
	failedAt, roseAt time.Time
}

// noteFailure may be told of the same failure many times, and in any order.
func (s *shortage) noteFailure(at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at.After(s.failedAt) {
		s.failedAt, s.active = at, !at.Before(s.roseAt)
	}
}

func (s *shortage) noteRise(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.roseAt, s.active = now, false
}

func (s *shortage) lasts(now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.active && now.Sub(s.failedAt) < retryShortageAfter
}
