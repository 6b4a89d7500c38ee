package inbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/remessa/remessa/ingest"

	"github.com/remessa/remessa/internal/kit/safe"
)

// rejectedPath is a file's place in the rejected folder: its own name, if that is free.
func (in *Inbox) rejectedPath(c claim, name string) string {
	target := filepath.Join(in.RejectedDir, safe.FileName(name, 240))
	if _, err := os.Lstat(target); err == nil {
		target += "." + c.tag
	}
	return target
}

// keepRejected saves the copy, since the sender may still write to the file
// itself. One that is too large has no copy, and is moved when the sender is done.
func (in *Inbox) keepRejected(c claim, name string, rejected *ingest.Copy) error {
	if rejected.Content() == nil {
		return nil
	}
	target, err := os.OpenFile(in.rejectedPath(c, name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Someone has removed the folder. The answer is what counts.
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(target, rejected.Content())
	if err = errors.Join(err, target.Sync(), target.Close()); err != nil {
		_ = os.Remove(target.Name())
	}
	return err
}

func (in *Inbox) keepTooLarge(c claim, path string) error {
	target := in.rejectedPath(c, filepath.Base(path))
	err := os.Rename(path, target)
	if errors.Is(err, syscall.EXDEV) {
		// Copying it to the other file system could fill the journal's disk.
		return os.Rename(path, filepath.Join(in.Dir, ".too-large-"+c.tag))
	}
	// Retention counts from now, not from when the sender wrote it.
	_ = os.Chtimes(target, time.Time{}, time.Now())
	return err
}

// DropRejected removes the rejected files last written before a time.
func (in *Inbox) DropRejected(before time.Time) error {
	entries, err := os.ReadDir(in.RejectedDir)
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, safe.WithoutPath(os.Remove(filepath.Join(in.RejectedDir, entry.Name()))))
		}
	}
	return err
}
