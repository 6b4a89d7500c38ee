package daemon

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/remessa/remessa/internal/kit/loop"
)

const (
	// leastMemory is what Go may use before it collects. While payments settle, so little is
	// live that collecting whenever the heap has doubled would take a fifth of the time.
	leastMemory = 44 << 20
	// mostMemory makes the collector run sooner, instead of letting the heap double, when
	// the search for repeats in a very large batch needs much.
	mostMemory = 192 << 20
	// runtimeMemory is about what Go needs beside the heap and the stacks.
	runtimeMemory = 8 << 20
	sizeHeapEvery = 100 * time.Millisecond
)

// sizeHeap lets the heap double, within those two bounds, until ctx ends. Setting GOGC or GOMEMLIMIT turns it off.
func sizeHeap(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(400) // The limit is nearly always met first.
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for limit := uint64(0); limit == 0 || loop.Sleep(ctx, sizeHeapEvery); {
		metrics.Read(samples)
		wanted := min(max(2*samples[0].Value.Uint64()+samples[1].Value.Uint64()+runtimeMemory, leastMemory), mostMemory)
		if wanted != limit {
			limit = wanted
			debug.SetMemoryLimit(int64(limit))
		}
	}
}
