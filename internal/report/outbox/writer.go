package outbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
)

// Journal is where answers wait.
type Journal interface {
	Undelivered(ctx context.Context, limit int) ([]*payment.Answer, error)
	OpenBlob(ctx context.Context, id payment.BlobID) io.Reader
	SetDelivered(ctx context.Context, answers []*payment.Answer) error
	Answered() <-chan struct{}
}

// A Writer copies answers into the outbox, and keeps trying while it cannot.
type Writer struct {
	Dir       string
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
	if waiting, err := w.Journal.Undelivered(ctx, 1); err != nil || len(waiting) == 0 {
		w.failing.Store(false)
		return err
	}
	return w.WithLease(ctx, "outbox", func() error {
		for {
			answers, err := w.Journal.Undelivered(ctx, answersPerPage)
			if err != nil || len(answers) == 0 {
				return err
			}
			written := 0
			for _, answer := range answers {
				if err = w.write(ctx, answer); err != nil {
					break
				}
				written++
			}
			w.failing.Store(err != nil)
			err = errors.Join(safe.WithoutPath(err), w.commit(ctx, answers[:written]))
			if err != nil {
				return err
			}
		}
	})
}

func (w *Writer) commit(ctx context.Context, written []*payment.Answer) error {
	if len(written) == 0 {
		return nil
	}
	dir, err := os.Open(w.Dir)
	if err != nil {
		return err
	}
	if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
		return err
	}
	return w.Journal.SetDelivered(context.WithoutCancel(ctx), written)
}

// write makes the file appear whole or not at all. Names are unique, so one
// that exists was written by an earlier try.
func (w *Writer) write(ctx context.Context, a *payment.Answer) error {
	final := filepath.Join(w.Dir, a.Name)
	if _, err := os.Lstat(final); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.CreateTemp(w.Dir, tempPattern)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, w.Journal.OpenBlob(ctx, a.Content))
	err = errors.Join(err, file.Chmod(0o640), file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), final)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// Sweep removes the temporary files that crashes left behind before a time.
func (w *Writer) Sweep(before time.Time) error {
	entries, err := os.ReadDir(w.Dir)
	for _, entry := range entries {
		ours, _ := filepath.Match(tempPattern, entry.Name())
		if info, statErr := entry.Info(); ours && statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, os.Remove(filepath.Join(w.Dir, entry.Name())))
		}
	}
	return err
}
