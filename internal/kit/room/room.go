// Package room bounds the memory of the process. Work that keeps something of every payment of
// a batch takes room first, so that such work does not add up.
package room

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Small is the most payments of work that never waits for larger work.
const Small = 10_000

var (
	smallWork = semaphore.NewWeighted(4 * Small)
	largeWork = semaphore.NewWeighted(1)
)

// Take waits until there is room for work on so many payments. Work that is not small goes one at
// a time, so whoever has room must free it before taking more.
func Take(ctx context.Context, payments int) (free func(), err error) {
	line, weight := smallWork, int64(payments)
	if payments > Small {
		line, weight = largeWork, 1
	}
	if err := line.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	return func() { line.Release(weight) }, nil
}
