package loop

import (
	"sync"
	"time"
)

// A Throttle keeps a failure that repeats from flooding the log. The zero Throttle is ready to use.
type Throttle struct {
	mu       sync.Mutex
	loggedAt time.Time
}

// Do calls log, unless it has done so in the last minute.
func (t *Throttle) Do(log func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.loggedAt) > logFailureEvery {
		t.loggedAt = time.Now()
		log()
	}
}
