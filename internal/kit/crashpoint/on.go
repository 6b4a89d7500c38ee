//go:build crashpoints

package crashpoint

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// CRASH_AT is "point:n": die on reaching that point for the nth time.
var (
	armed, count, _ = strings.Cut(os.Getenv("CRASH_AT"), ":")
	fatalVisit, _   = strconv.ParseInt(count, 10, 64)
	visits          atomic.Int64
)

// Reach marks a point.
func Reach(p Point) {
	if string(p) == armed && visits.Add(1) == fatalVisit {
		fmt.Fprintln(os.Stderr, "crashing at", p)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}
