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
	// softMemoryLimit makes the collector run sooner, instead of letting the heap double, when
	// the search for repeats in a very large batch needs much memory.
	softMemoryLimit = 192 << 20
	// smallestHeap is how far the heap may grow before it is collected. While payments settle, so
	// little is live that the collector would otherwise run hundreds of times a second.
	smallestHeap  = 32 << 20
	sizeHeapEvery = 100 * time.Millisecond
)

// sizeHeap runs until ctx ends. It leaves alone what GOMEMLIMIT and GOGC set.
func sizeHeap(ctx context.Context) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	if os.Getenv("GOGC") != "" {
		return
	}
	const usual, most, step = 100, 400, 25
	live, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, usual
	for loop.Sleep(ctx, sizeHeapEvery) {
		metrics.Read(live)
		growth := int(100*smallestHeap/max(live[0].Value.Uint64(), 1<<20)) - 100 //nolint:gosec // It is at most 3,200.
		// Setting it stops every goroutine for a moment, so small changes are let be.
		if wanted := min(max(growth/step*step, usual), most); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
	}
}
