package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/remessa/remessa/ingest/upload"
	"github.com/remessa/remessa/internal/testing/rig"
)

const memoryCapMB = 256

func requireSoundAfterwards(t *testing.T, site *rig.Site, daemon *rig.Process) {
	t.Helper()
	site.Drop("good.rem", rig.Remessa(t, 1, pixes(900_000, 1)...))
	rig.Equal(t, "the next good file", rig.Codes(rig.ParseRetorno(t, site.AwaitAnswer("good.", ".ret", 1))), "00")
	if peak := daemon.PeakMB(); peak > memoryCapMB {
		t.Fatalf("the daemon took %.0f MB", peak)
	}
}

func TestFilesPastTheLimits(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	site := rig.NewSite(t)
	daemon := site.Start(rig.Binary(t, rig.Plain...))
	sparse := func(name, start string, size int64) {
		path := filepath.Join(site.Inbox, "."+name)
		rig.Must(t, os.WriteFile(path, []byte(start), 0o600))
		rig.Must(t, os.Truncate(path, size))
		rig.Must(t, os.Rename(path, filepath.Join(site.Inbox, name)))
	}
	rig.Must(t, syscall.Mkfifo(site.Inbox+"/fifo.rem", 0o600))
	sparse("huge.rem", "23700000", 20<<30)
	sparse("line.rem", "23700000", 250<<20)
	site.Drop("string.json", append([]byte(`{"batchId": "`), bytes.Repeat([]byte("a"), 100<<20)...))
	site.Drop("deep.json", append([]byte(`{"batchId": `), bytes.Repeat([]byte("["), 1<<20)...))
	site.Drop("many.json", []byte(`{"payments": [`+strings.Repeat(`{"method":"x","amountCents":1},`, 1_000_001)+`]}`))
	for stem, says := range map[string]string{
		"huge.": "limit of 256 MiB", "line.": "longer than 4096 bytes", "string.": "larger than 1 MiB", "deep.": "max depth", "many.": "1,000,000 payments",
	} {
		rig.Contains(t, site.AwaitAnswer(stem, ".rejected.txt", 1), says)
	}
	requireSoundAfterwards(t, site, daemon)
}

func TestAnUnreadableFileIsReportedAndTriedAgain(t *testing.T) {
	t.Parallel()
	site := rig.NewSite(t)
	rig.Must(t, os.Chmod(filepath.Dir(site.Dir), 0o755)) //nolint:gosec // The daemon is another user.
	rig.Must(t, os.Chmod(site.Dir, 0o777))               //nolint:gosec // The same.
	daemon := site.Spawn(rig.Binary(t), rig.Nobody())
	rig.Equal(t, "up", daemon.AwaitUp(), true)
	rig.Must(t, os.WriteFile(site.Inbox+"/.locked", rig.Remessa(t, 1, pixes(1, 1)...), 0))
	rig.Must(t, os.Rename(site.Inbox+"/.locked", site.Inbox+"/locked.rem"))
	rig.Contains(t, site.AwaitAnswer("locked.", ".unreadable.txt", 1), "permission denied")
	daemon.Log.Await(t, "permission denied")

	rig.Must(t, os.Chmod(site.Inbox+"/locked.rem", 0o644)) //nolint:gosec // The same.
	site.AwaitAnswer("locked.", ".ret", 1)
	rig.Equal(t, "times reported", len(site.Answers("locked.", ".txt")), 1)
}

// startUpload sends the headers of a POST and the start of its body.
func startUpload(t *testing.T, daemon *rig.Process, length int64, start []byte) net.Conn {
	t.Helper()
	connection, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", strings.TrimPrefix(daemon.URL, "http://"))
	rig.Must(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	_, err = fmt.Fprintf(connection, "POST /remittances HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", rig.Token, length, start)
	rig.Must(t, err)
	return connection
}

func replyOn(t *testing.T, connection net.Conn) string {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	rig.Must(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestUploadsPastTheLimits(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	site := rig.NewSite(t)
	daemon := site.Start(rig.Binary(t, rig.Plain...))
	batch := rig.JSONBatch("b", 1, 200)
	rig.Contains(t, replyOn(t, startUpload(t, daemon, 20<<30, batch[:9000])), `"status":413`)

	// A whole batch, in a body that was promised to be longer, is not a whole request.
	cut := startUpload(t, daemon, int64(len(batch))+10, batch)
	rig.Must(t, cut.(*net.TCPConn).CloseWrite())
	rig.Contains(t, replyOn(t, cut), "cut off")

	// Nor is one that ends between two chunks.
	chunked, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", strings.TrimPrefix(daemon.URL, "http://"))
	rig.Must(t, err)
	defer chunked.Close()
	_, err = fmt.Fprintf(chunked, "POST /remittances HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
		"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n", rig.Token, len(batch), batch)
	rig.Must(t, errors.Join(err, chunked.(*net.TCPConn).CloseWrite()))
	rig.Contains(t, replyOn(t, chunked), "cut off")

	var stalled []net.Conn
	for range upload.MaxUploads {
		stalled = append(stalled, startUpload(t, daemon, int64(len(batch)), batch[:9000]))
	}
	rig.Await(t, "one upload too many", func() (rig.Reply, bool) {
		reply, _ := daemon.Try(http.MethodPost, "/remittances", []byte("{}"))
		return reply, reply.Status == http.StatusServiceUnavailable
	})
	daemon.Get("/health")
	for _, connection := range stalled {
		rig.Contains(t, replyOn(t, connection), "the upload stalled")
	}
	rig.Equal(t, "batches", len(daemon.Batches()), 0)
	daemon.AwaitCounts(daemon.Submit(batch), "settled=200")
	requireSoundAfterwards(t, site, daemon)
}

func TestThousandsOfFilesAtOnce(t *testing.T) {
	rig.Slow(t)
	t.Parallel()
	const files = 2_000
	site := rig.NewSite(t)
	daemon := site.Start(rig.Binary(t, rig.Plain...))
	// While it is stopped the events pile up, past the 16,384 that the kernel keeps, so it is told of none of the files.
	daemon.Signal(syscall.SIGSTOP)
	scratch := filepath.Join(site.Inbox, ".scratch")
	for range 10_000 {
		rig.Must(t, os.WriteFile(scratch, nil, 0o600))
		rig.Must(t, os.Remove(scratch))
	}
	for n := range files {
		site.Drop(fmt.Sprintf("f%05d.rem", n), rig.Remessa(t, n+1, pixes(n, 1)...))
	}
	daemon.Signal(syscall.SIGCONT)
	// Listing so large an outbox again and again would cost as much as the daemon's work, so the log is watched first.
	for n := 1_000; n <= files; n += 1_000 {
		daemon.Log.AwaitCount(t, "batch reported", n)
	}
	for n := 1_000; n <= files; n += 1_000 {
		site.AwaitAnswer("f", ".ret", n)
	}
	site.AwaitEmptyInbox()
	batches := daemon.Batches()
	rig.Equal(t, "batches", len(batches), files)
	for _, b := range batches {
		rig.Equal(t, b.FileName, rig.Counts(b), "settled=1")
	}
	rig.Equal(t, "retornos, and other answers", fmt.Sprint(len(site.Answers("", ".ret")), len(site.Answers("", ".txt"))), fmt.Sprint(files, 0))
	requireSoundAfterwards(t, site, daemon)
}
