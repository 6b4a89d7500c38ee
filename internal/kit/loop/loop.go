// Package loop runs the daemon's background work: a step that is repeated on a
// timer, or sooner when a bell rings.
package loop

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// A Signal wakes everyone who is waiting for it. The zero Bell is ready to use.
type Signal struct {
	mu    sync.Mutex
	heard chan struct{}
}

// Wait returns a channel that closes at the next ring. Take it before looking
// for work, so that no ring is missed.
func (b *Signal) Wait() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.heard == nil {
		b.heard = make(chan struct{})
	}
	return b.heard
}

// Notify never blocks.
func (b *Signal) Notify() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.heard != nil {
		close(b.heard)
		b.heard = nil
	}
}

// A Loop repeats a step.
type Loop struct {
	// Name completes "cannot …" in the log.
	Name string
	// Every is the longest time between steps. Other processes ring no bell.
	Every time.Duration
	// Wake and AlsoWake, if set, return channels that ask for a step now.
	Wake, AlsoWake func() <-chan struct{}
	// Rest is the shortest time between steps.
	Rest time.Duration
	Log  *slog.Logger
}

const complainEvery = time.Minute

// Run returns when ctx has ended and the step under way has returned. A step
// that keeps failing is logged once a minute.
func (l Loop) Run(ctx context.Context, step func(context.Context) error) {
	var complained time.Time
	for ctx.Err() == nil {
		woken, alsoWoken := listen(l.Wake), listen(l.AlsoWake)
		switch err := step(ctx); {
		case err == nil || ctx.Err() != nil:
			complained = time.Time{}
		case time.Since(complained) > complainEvery:
			complained = time.Now()
			l.Log.Error("cannot "+l.Name+"; trying again", "error", err)
			fallthrough
		default:
			woken, alsoWoken = nil, nil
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

func listen(wake func() <-chan struct{}) <-chan struct{} {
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

// WithLease runs work, unless another process is already at the same task.
type WithLease func(ctx context.Context, task string, work func() error) error
