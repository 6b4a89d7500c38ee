package inbox_test

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/ingest/inbox"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

// runInbox takes a site's files until the test ends. fault runs while a TED is being verified.
func runInbox(t *testing.T, dir string, fault func()) (*journal.Journal, *rig.Log) {
	store, err := journal.Open(t.Context(), journal.Location{Path: filepath.Join(dir, "journal.db")}, journal.Options{Sandbox: true, Now: time.Now})
	rig.Must(t, err)
	screen := func(d *splitter.Details) *splitter.Refusal {
		if d.Payment.Payee.Bank != "" {
			fault()
		}
		return nil
	}
	log := &rig.Log{}
	inboxes := &inbox.Inboxes{
		Acceptor: &ingest.Acceptor{
			Journal: store, Policy: ingest.Policy{Screen: screen}, SpoolDir: dir, Now: time.Now, Log: slog.New(slog.NewTextHandler(log, nil)),
		},
		Dir: dir + "/inbox", RejectedDir: dir, Timing: inbox.Timing{Short: time.Hour, Rescan: 50 * time.Millisecond},
	}
	var running sync.WaitGroup
	running.Go(func() { inboxes.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		rig.Must(t, store.Close())
	})
	return store, log
}

func siteWithAFatalFile(t *testing.T) *rig.Site {
	site := rig.NewSite(t)
	site.Drop("a-fatal.rem", rig.Remessa(t, 1, rig.TED(1, rig.Today())))
	site.Drop("b-sound.rem", rig.Remessa(t, 2, rig.Pix(2, rig.Today())))
	return site
}

func requireOnlyTheFatalFileRejected(t *testing.T, site *rig.Site, store *journal.Journal, why string) {
	t.Helper()
	site.AwaitEmptyInbox()
	batches, err := store.Everything().Batches(t.Context(), "", journal.Window{Limit: 9})
	rig.Must(t, err)
	rig.Equal(t, "batches", len(batches), 1)
	rig.Equal(t, "the file accepted", batches[0].FileName, "b-sound.rem")
	answers, err := store.Undelivered(t.Context(), 9)
	rig.Must(t, err)
	rig.Contains(t, answers[0].Summary.String(), why)
	rig.Equal(t, "the copy that is kept", len(rig.Read(t, site.Dir, "a-fatal.rem")), 6*242)
}

func TestAPanicInReadingCostsOnlyItsFile(t *testing.T) {
	site := siteWithAFatalFile(t)
	store, log := runInbox(t, site.Dir, func() { panic("Ana Conceição") })
	requireOnlyTheFatalFileRejected(t, site, store, "the service failed while it read this file")
	rig.Contains(t, log.String(), "crashes_test.go")
	rig.Equal(t, "a name is in the log", strings.Contains(log.String(), "Ana"), false)
}

func TestAFileThatKillsTheProcessIsRejected(t *testing.T) {
	const childDir = "REMESSA_TEST_FATAL_SITE"
	if dir := os.Getenv(childDir); dir != "" {
		runInbox(t, dir, func() {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		})
		select {}
	}
	site := siteWithAFatalFile(t)
	for range 4 {
		ctx, cancel := context.WithTimeout(t.Context(), rig.WaitTimeout)
		child := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), childDir+"="+site.Dir, "TMPDIR="+site.Dir)
		rig.Contains(t, child.Run().Error(), "killed")
		rig.Must(t, ctx.Err())
		cancel()
	}
	store, _ := runInbox(t, site.Dir, func() { t.Error("the file was read again") })
	requireOnlyTheFatalFileRejected(t, site, store, "the service keeps stopping")
}
