package outbox

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Journal is where answers wait.
type Journal interface {
	UndeliveredTo(ctx context.Context, customer splitter.CustomerName, limit int) ([]*outbound.Answer, error)
	OpenBlob(ctx context.Context, id payment.BlobID) io.Reader
	SetDelivered(ctx context.Context, answers []*outbound.Answer) error
	Answered() <-chan struct{}
}

// A Writer copies answers into one outbox, and keeps trying while it cannot.
type Writer struct {
	// Customer is whose outbox it is.
	Customer  splitter.CustomerName
	Place     folder.Place
	Journal   Journal
	WithLease loop.WithLease
	Log       *slog.Logger

	failing atomic.Bool
}

const (
	answersPerPage = 64
	tempPattern    = ".remessa-*.tmp"
)

// Run delivers until ctx ends.
func (w *Writer) Run(ctx context.Context) {
	loop.Loop{Name: "write to the outbox", Every: time.Second, Wake: w.Journal.Answered, Log: w.Log}.Run(ctx, w.deliver)
}

// Check reports an error while answers are waiting for an outbox that cannot be written.
func (w *Writer) Check(context.Context) error {
	if w.failing.Load() {
		return errors.New("the outbox cannot be written; answers wait in the journal")
	}
	return nil
}

// deliver writes every answer that is waiting.
func (w *Writer) deliver(ctx context.Context) error {
	if waiting, err := w.Journal.UndeliveredTo(ctx, w.Customer, 1); err != nil || len(waiting) == 0 {
		w.failing.Store(false)
		return err
	}
	return w.WithLease(ctx, strings.TrimSpace("outbox "+string(w.Customer)), func(ctx context.Context) error {
		for {
			answers, err := w.Journal.UndeliveredTo(ctx, w.Customer, answersPerPage)
			if err != nil || len(answers) == 0 {
				return err
			}
			written, err := w.writeAll(ctx, answers)
			if errors.Is(err, payment.ErrDamaged) {
				err = nil // The journal has logged it, and leaves it out of the next page.
			}
			w.failing.Store(err != nil)
			err = safe.WithoutPath(err)
			if written > 0 {
				err = errors.Join(err, w.Journal.SetDelivered(context.WithoutCancel(ctx), answers[:written]))
			}
			if err != nil {
				return err
			}
		}
	})
}

// writeAll returns how many of the answers, from the first, are safely on disk.
func (w *Writer) writeAll(ctx context.Context, answers []*outbound.Answer) (written int, err error) {
	root, err := w.Place.OpenOrMake()
	if err != nil {
		return 0, err
	}
	defer root.Close()
	for _, answer := range answers {
		if err = w.write(ctx, root, answer); err != nil {
			break
		}
		written++
	}
	dir, syncErr := folder.OpenDir(root, ".")
	if syncErr == nil {
		syncErr = errors.Join(dir.Sync(), dir.Close())
	}
	if syncErr != nil {
		return 0, syncErr
	}
	return written, err
}

// write makes the file appear whole or not at all. Names are unique, so a file
// that exists was written by an earlier try. A link of that name is replaced.
func (w *Writer) write(ctx context.Context, root *os.Root, a *outbound.Answer) error {
	if info, err := root.Lstat(a.Name); err == nil && info.Mode().IsRegular() {
		return nil
	}
	temporary := strings.Replace(tempPattern, "*", rand.Text(), 1)
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, w.Journal.OpenBlob(ctx, a.Content))
	err = errors.Join(err, file.Chmod(0o640), file.Sync(), file.Close())
	if err == nil {
		err = root.Rename(temporary, a.Name)
	}
	if err != nil {
		_ = root.Remove(temporary)
	}
	return err
}

// Sweep removes the temporary files that crashes left behind before a time.
func (w *Writer) Sweep(before time.Time) error {
	root, err := w.Place.Open()
	if err != nil {
		return err
	}
	defer root.Close()
	entries, err := folder.List(root, ".")
	for _, entry := range entries {
		if ours, _ := filepath.Match(tempPattern, entry.Name()); !ours {
			continue
		}
		if info, statErr := root.Lstat(entry.Name()); statErr == nil && !info.IsDir() && info.ModTime().Before(before) {
			err = errors.Join(err, safe.WithoutPath(root.Remove(entry.Name())))
		}
	}
	return err
}
