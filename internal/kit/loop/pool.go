package loop

import "sync"

// A Pool runs a bounded number of tasks concurrently, and at most one for each key.
type Pool[Key comparable] struct {
	// Size must be set before use.
	Size int
	// Freed is notified whenever a task ends.
	Freed Signal

	mu      sync.Mutex
	running map[Key]bool
	done    sync.WaitGroup
}

// Go starts a task, unless the pool is full or one with this key is running.
func (p *Pool[Key]) Go(key Key, task func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running[key] || len(p.running) >= p.Size {
		return false
	}
	if p.running == nil {
		p.running = map[Key]bool{}
	}
	p.running[key] = true
	p.done.Go(func() {
		defer p.Freed.Notify()
		task()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.running, key)
	})
	return true
}

// Wait returns when every task has ended.
func (p *Pool[Key]) Wait() { p.done.Wait() }
