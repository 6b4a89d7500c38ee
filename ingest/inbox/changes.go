package inbox

import "sync"

// maxChangedNames is how many names are remembered. Past it, the whole folder is listed.
const maxChangedNames = 1024

// changes is what has changed in an inbox since it last looked. Adding never blocks.
type changes struct {
	arrived chan struct{}

	mu    sync.Mutex
	names map[string]bool
	all   bool
}

func newChanges() *changes { return &changes{arrived: make(chan struct{}, 1)} }

func (c *changes) add(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case len(c.names) >= maxChangedNames:
		c.all = true
	case c.names == nil:
		c.names = map[string]bool{name: true}
	default:
		c.names[name] = true
	}
	c.signal()
}

func (c *changes) addAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.all = true
	c.signal()
}

func (c *changes) signal() {
	select {
	case c.arrived <- struct{}{}:
	default:
	}
}

func (c *changes) take() (names map[string]bool, all bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	names, all = c.names, c.all
	c.names, c.all = nil, false
	return names, all
}
