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
	answersAtOnce = 64
	temporary     = ".remessa-*.tmp"
)

// Run delivers until ctx ends.
func (c *Writer) Run(ctx context.Context) {
	loop.Loop{Name: "write to the outbox", Every: time.Second, Wake: c.Journal.Answered, Log: c.Log}.Run(ctx, c.Deliver)
}

// Check reports an error while answers are waiting for an outbox that cannot be written.
func (c *Writer) Check(context.Context) error {
	if c.failing.Load() {
		return errors.New("the outbox cannot be written; answers wait in the journal")
	}
	return nil
}

// Deliver writes every answer that is waiting.
func (c *Writer) Deliver(ctx context.Context) error {
	if waiting, err := c.Journal.Undelivered(ctx, 1); err != nil || len(waiting) == 0 {
		c.failing.Store(false)
		return err
	}
	return c.WithLease(ctx, "outbox", func() error {
		for {
			answers, err := c.Journal.Undelivered(ctx, answersAtOnce)
			if err != nil || len(answers) == 0 {
				return err
			}
			written := 0
			for ; written < len(answers) && err == nil; written++ {
				err = c.write(ctx, answers[written])
			}
			if c.failing.Store(err != nil); err != nil {
				written--
			}
			if err = errors.Join(safe.WithoutPath(err), c.commit(ctx, answers[:written])); err != nil {
				return err
			}
		}
	})
}

func (c *Writer) commit(ctx context.Context, written []*payment.Answer) error {
	if len(written) == 0 {
		return nil
	}
	dir, err := os.Open(c.Dir)
	if err != nil {
		return err
	}
	if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
		return err
	}
	return c.Journal.SetDelivered(context.WithoutCancel(ctx), written)
}

// write makes the file appear whole or not at all. Names are unique, so one
// that exists was written by an earlier try.
func (c *Writer) write(ctx context.Context, a *payment.Answer) error {
	final := filepath.Join(c.Dir, a.Name)
	if _, err := os.Lstat(final); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.CreateTemp(c.Dir, temporary)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, c.Journal.OpenBlob(ctx, a.Content))
	if err = errors.Join(err, file.Chmod(0o640), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), final)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// Sweep removes the temporary files that crashes have left since a time.
func (c *Writer) Sweep(before time.Time) error {
	entries, err := os.ReadDir(c.Dir)
	for _, entry := range entries {
		ours, _ := filepath.Match(temporary, entry.Name())
		if info, statErr := entry.Info(); ours && statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, os.Remove(filepath.Join(c.Dir, entry.Name())))
		}
	}
	return err
}
