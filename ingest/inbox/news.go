package inbox

import "sync"

// maxNews is how many names are remembered. Past it, the whole folder is listed.
const maxNews = 1024

// news is what has changed in an inbox since it last looked. Adding never blocks.
type news struct {
	arrived chan struct{}

	mu    sync.Mutex
	names map[string]bool
	all   bool
}

func newNews() *news { return &news{arrived: make(chan struct{}, 1)} }

func (n *news) add(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case len(n.names) >= maxNews:
		n.all = true
	case n.names == nil:
		n.names = map[string]bool{name: true}
	default:
		n.names[name] = true
	}
	n.signal()
}

func (n *news) addAll() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.all = true
	n.signal()
}

func (n *news) signal() {
	select {
	case n.arrived <- struct{}{}:
	default:
	}
}

func (n *news) take() (names map[string]bool, all bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	names, all = n.names, n.all
	n.names, n.all = nil, false
	return names, all
}
