// Package loop runs the daemon's background work: a step that is repeated on a
// timer, or sooner when it is signalled.
package loop

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// A Signal wakes everyone who is waiting for it. The zero Signal is ready to use.
type Signal struct {
	mu       sync.Mutex
	notified chan struct{}
}

// Wait returns a channel that closes at the next Notify. Call it before looking
// for work, so that no notification is missed.
func (s *Signal) Wait() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.notified == nil {
		s.notified = make(chan struct{})
	}
	return s.notified
}

// Notify wakes everyone who is waiting. It never blocks.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.notified != nil {
		close(s.notified)
		s.notified = nil
	}
}

// A Loop repeats a step.
type Loop struct {
	// Name completes "cannot …" in the log.
	Name string
	// Every is the longest time between steps. Work that another process
	// creates sends no signal here, so only this timer finds it.
	Every time.Duration
	// Wake and AlsoWake, if set, return channels that ask for a step now.
	Wake, AlsoWake func() <-chan struct{}
	// Rest is the shortest time between steps.
	Rest time.Duration
	Log  *slog.Logger
}

const logFailureEvery = time.Minute

// Run returns when ctx has ended and the step under way has returned. A step
// that keeps failing is logged once a minute.
func (l Loop) Run(ctx context.Context, step func(context.Context) error) {
	var loggedAt time.Time
	for ctx.Err() == nil {
		woken, alsoWoken := wakeChannel(l.Wake), wakeChannel(l.AlsoWake)
		err := step(ctx)
		switch {
		case err == nil || ctx.Err() != nil:
			loggedAt = time.Time{}
		case time.Since(loggedAt) > logFailureEvery:
			loggedAt = time.Now()
			l.Log.Error("cannot "+l.Name+"; trying again", "error", err)
			fallthrough
		default:
			woken, alsoWoken = nil, nil // After a failure, wait for the timer.
		}
		Sleep(ctx, l.Rest)
		select {
		case <-ctx.Done():
		case <-woken:
		case <-alsoWoken:
		case <-time.After(l.Every - l.Rest):
		}
	}
}

func wakeChannel(wake func() <-chan struct{}) <-chan struct{} {
	if wake == nil {
		return nil
	}
	return wake()
}

// Sleep waits for d, and reports false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// WithLease runs work, unless another process holds the lease for the same task. The work
// must use the context that it is given, which is how the lease knows that the work is not stuck.
type WithLease func(ctx context.Context, task string, work func(context.Context) error) error

// OnEach calls f for each value that a channel yields, until ctx ends.
func OnEach[T any](ctx context.Context, values <-chan T, f func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-values:
			f()
		}
	}
}
