package rig

import (
	"flag"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"testing"
)

// Full reports whether the slow tests are wanted too, as they are in .ci/run.
func Full() bool { return os.Getenv("REMESSA_TEST_FULL") != "" }

// Slow skips a test unless the run is [Full]. It is for tests that start a server of their own,
// wait for a real timeout in another process, or work through a very large input.
func Slow(t testing.TB) {
	t.Helper()
	if !Full() {
		t.Skip("slow: set REMESSA_TEST_FULL=1 to run it")
	}
}

// Size returns small, or full if the run is [Full].
func Size(small, full int) int {
	if Full() {
		return full
	}
	return small
}

// Seed is the first eight digits of the commit's hash, so that each commit tries new cases and
// a failure still repeats. Outside a Git checkout it is 1.
var Seed = sync.OnceValue(func() uint64 {
	hash, err := exec.Command("git", "rev-parse", "HEAD").Output()
	if err != nil {
		return 1
	}
	seed, _ := strconv.ParseUint(string(hash[:8]), 16, 64)
	return seed
})

// Sample returns every case if the run is [Full], and otherwise n cases in a row, starting at one that [Seed] picks.
func Sample[Case any](cases []Case, n int) []Case {
	if Full() {
		return cases
	}
	var sample []Case
	for i := range min(n, len(cases)) {
		sample = append(sample, cases[(int(Seed()%uint64(len(cases)))+i)%len(cases)]) //nolint:gosec // The remainder is small.
	}
	return sample
}

// raiseParallelism changes the default of -parallel from one test for each core to three, because
// these tests spend much of their time waiting for a timer or a server. Call it before the flags are parsed.
func raiseParallelism() { _ = flag.Set("test.parallel", strconv.Itoa(3*runtime.GOMAXPROCS(0))) }
