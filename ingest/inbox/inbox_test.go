package inbox_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/remessa/remessa/ingest/inbox"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/testing/rig"
)

// failingOnce is a journal whose first write fails.
type failingOnce struct {
	*journal.Journal
	failed bool
}

func (j *failingOnce) StoreBlob(ctx context.Context, produce func(io.Writer) error) (payment.BlobID, error) {
	if !j.failed {
		j.failed = true
		return "", errors.New("the connection was lost")
	}
	return j.Journal.StoreBlob(ctx, produce)
}

func TestInbox_KeepsItsOrderThroughAnOutage(t *testing.T) {
	site := rig.NewSite(t)
	for i, id := range []string{"older", "newer"} {
		site.Drop(id, rig.JSONBatch(id, i, 1))
		rig.Must(t, os.Chtimes(filepath.Join(site.Inbox, id), time.Time{}, time.Unix(int64(1e9+i), 0)))
	}
	store, err := journal.Open(t.Context(), journal.Location{Path: filepath.Join(site.Dir, "journal.db")}, journal.Options{Sandbox: true, Now: time.Now})
	rig.Must(t, err)
	inbox := &inbox.Inboxes{
		Acceptor: &ingest.Acceptor{Journal: &failingOnce{Journal: store}, SpoolDir: site.Dir, Now: time.Now, Log: slog.New(slog.DiscardHandler)},
		Dir:      site.Inbox, Timing: inbox.Timing{Faulty: time.Hour, Short: time.Hour, Rescan: 50 * time.Millisecond},
	}
	var running sync.WaitGroup
	running.Go(func() { inbox.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		rig.Must(t, store.Close())
	})

	site.AwaitEmptyInbox()
	batches, err := store.Everything().Batches(t.Context(), "", journal.Window{Limit: 9})
	rig.Must(t, err)
	rig.Equal(t, "newest first", batches[0].ID+" "+batches[1].ID, "newer older")
}
