// Package rig is what the tests share: real servers, the real binary, a fake bank that
// counts what it pays, and files of invented people.
package rig

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/testing/module"
)

// WaitTimeout is the timeout of every wait. It is generous, and is not a check of speed.
var WaitTimeout = time.Duration(Size(45, 120)) * time.Second

var shared struct {
	sync.Mutex
	cleanups []func()
}

// Main runs a package's tests, and then stops the servers that they shared.
func Main(m *testing.M) int {
	raiseParallelism()
	code := m.Run()
	for _, cleanup := range shared.cleanups {
		cleanup()
	}
	return code
}

func atExit(cleanup func()) {
	shared.Lock()
	defer shared.Unlock()
	shared.cleanups = append([]func(){cleanup}, shared.cleanups...)
}

// Missing skips a test when a service is not available, except in CI, where it fails.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI is set, and %s", why)
	}
	t.Skip(why)
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// Contains fails the test unless text has each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

// Await polls for what another process does and gives no signal of. done
// returns whether it has happened and, for the failure message, what it saw.
func Await[Seen any](t testing.TB, what string, done func() (Seen, bool)) Seen {
	t.Helper()
	deadline := time.Now().Add(WaitTimeout)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		seen, ok := done()
		if ok {
			return seen
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s; last saw %+v", what, seen)
		}
		time.Sleep(pause)
	}
}

// Name returns a name that no other test has.
func Name() string { return "test_" + strings.ToLower(rand.Text()[:12]) }

// FreePort returns a loopback port that is free now. It is below the range
// that the system gives to connections, so none takes it in the meantime.
func FreePort() int {
	for {
		var random [2]byte
		_, _ = rand.Read(random[:])
		port := 12_000 + (int(random[0])<<8|int(random[1]))%18_000
		if listener, err := net.Listen("tcp", Loopback(port)); err == nil { //nolint:noctx // It does not block.
			_ = listener.Close()
			return port
		}
	}
}

// Loopback returns a port's address.
func Loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// Root is the module's folder.
func Root() string { return module.Root() }

// Corpus returns the folder of other writers' files that REMESSA_TEST_CORPUS names.
func Corpus(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("REMESSA_TEST_CORPUS")
	if dir == "" {
		Missing(t, "REMESSA_TEST_CORPUS names no folder of other writers' files")
	}
	return dir
}

// Read returns a file's content.
func Read(t testing.TB, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	Must(t, err)
	return content
}

// A Clock runs at the usual rate from wherever a test puts it.
type Clock struct{ offset atomic.Int64 }

// Now is the clock's time.
func (c *Clock) Now() time.Time { return time.Now().Round(0).Add(time.Duration(c.offset.Load())) }

// Set moves the clock to a time in São Paulo, written as "2006-01-02 15:04".
func (c *Clock) Set(local string) {
	t, err := time.Parse("2006-01-02 15:04 -07", local+" -03")
	if err != nil {
		panic(err)
	}
	c.offset.Store(int64(time.Until(t)))
}

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) { c.offset.Add(int64(d)) }
