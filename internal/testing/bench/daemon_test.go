package bench

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

// A daemon is the real binary on a fresh journal.
type daemon struct {
	*rig.Process
	site *rig.Site
}

// released returns the binary as a release builds it, optimized by cmd/remessa/default.pgo.
func released(t testing.TB) string {
	t.Helper()
	return rig.Binary(t, "-pgo=auto")
}

func start(t testing.TB, env ...string) *daemon {
	t.Helper()
	site := rig.NewSite(t, env...)
	return &daemon{Process: site.Start(released(t)), site: site}
}

func (d *daemon) remove() {
	d.Stop()
	rig.Must(d.T, os.RemoveAll(d.site.Dir))
}

func (d *daemon) drop(file string) {
	rig.Must(d.T, os.Link(file, filepath.Join(d.site.Inbox, rig.Name()+".rem")))
}

func (d *daemon) count(states ...payment.State) (n int) {
	for _, b := range d.Batches() {
		for _, state := range states {
			n += b.Counts[state]
		}
	}
	return n
}

func (d *daemon) settled() int { return d.count(payment.Settled) }

// awaitOutcomes waits until so many of the journal's payments are settled or refused.
func (d *daemon) awaitOutcomes(total int) {
	awaitCount(d.T, total, func() int { return d.count(payment.Settled, payment.Refused) })
}

// awaitCount sleeps a part of the time that seems to be left, so it asks seldom and still sees the end within milliseconds.
func awaitCount(t testing.TB, total int, count func() int) {
	t.Helper()
	const shortest, longest = 2 * time.Millisecond, 250 * time.Millisecond
	begun := time.Now()
	for last, movedAt := 0, begun; ; {
		done := count()
		switch {
		case done >= total:
			return
		case done != last:
			last, movedAt = done, time.Now()
		case time.Since(movedAt) > rig.WaitTimeout:
			t.Fatalf("stuck at %d of %d", done, total)
		}
		left := time.Since(begun) / time.Duration(total) * time.Duration(total-done)
		time.Sleep(min(max(left/4, shortest), longest))
	}
}

// download reads a response without keeping it, which would cost more than some take to write.
func (d *daemon) download(path string) {
	request, err := http.NewRequestWithContext(d.T.Context(), http.MethodGet, d.URL+path, nil)
	rig.Must(d.T, err)
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+d.Token)
	response, err := http.DefaultTransport.RoundTrip(request)
	rig.Must(d.T, err)
	defer response.Body.Close()
	rig.Equal(d.T, "the status of "+path, response.StatusCode, http.StatusOK)
	_, err = io.Copy(io.Discard, response.Body)
	rig.Must(d.T, err)
}

// command runs the command line against the daemon, and requires that it succeeds.
func (d *daemon) command(args ...string) {
	cmd := exec.CommandContext(d.T.Context(), released(d.T), args...)
	var output bytes.Buffer
	cmd.Stdout = &output
	cmd.Env, cmd.Stderr = []string{"REMESSA_URL=" + d.URL, "REMESSA_TOKEN=" + d.Token, "REMESSA_PAYERS=" + rig.Payer}, &output
	if err := cmd.Run(); err != nil {
		d.T.Fatalf("remessa %s: %v: %.2000s", args[0], err, &output)
	}
}
