package inbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/safe"
)

// rejectedPath is a file's place in the rejected folder: its own name, if that is free.
func (in *inbox) rejectedPath(c claim, name string) string {
	target := filepath.Join(in.rejectedDir, safe.FileName(name, 240))
	if _, err := os.Lstat(target); err == nil {
		target += "." + c.tag
	}
	return target
}

// keepRejected saves the copy, since the sender may still write to the file
// itself. One that is too large has no copy, and is moved when the sender is done.
func (in *inbox) keepRejected(c claim, name string, rejected *ingest.Copy) error {
	if rejected.Content() == nil {
		return nil
	}
	if in.owner != account.Institution {
		if err := os.MkdirAll(in.rejectedDir, 0o700); err != nil {
			return err
		}
		defer dropExcess(in.rejectedDir)
	}
	target, err := os.OpenFile(in.rejectedPath(c, name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Someone has removed the folder. The answer is what counts.
	}
	if err != nil {
		return err
	}
	_, err = in.Acceptor.Space.Copy(target, rejected.Content())
	if err = errors.Join(err, target.Sync(), target.Close()); err != nil {
		_ = os.Remove(target.Name())
	}
	return err
}

// A customer's rejected files are kept up to these limits. Its sender has the answers, and the originals.
const (
	maxRejectedFiles = 100
	maxRejectedBytes = ingest.MaxBytes
)

// dropExcess removes the oldest files of a folder that is over the limits. If that fails, the next rejection tries again.
func dropExcess(dir string) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, file := range files {
		if total += file.Size(); i >= maxRejectedFiles || total > maxRejectedBytes {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

func (in *inbox) keepTooLarge(c claim, path string) error {
	dir, err := folder.OpenDir(in.root, filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	// Neither call follows a link that the sender has put in the place of the file or of its claim.
	target := in.rejectedPath(c, filepath.Base(path))
	err = unix.Renameat(int(dir.Fd()), filepath.Base(path), unix.AT_FDCWD, target)
	if errors.Is(err, syscall.EXDEV) {
		// Copying it to the other file system could fill the journal's disk.
		return in.root.Rename(path, ".too-large-"+c.tag)
	}
	// Retention counts from now, not from when the sender wrote it.
	_ = unix.Lutimes(target, nil)
	return err
}

// DropRejected removes the rejected files last written before a time.
func (all *Inboxes) DropRejected(before time.Time) error {
	customers, err := os.ReadDir(all.CustomersRejectedDir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil // No customer has had a file rejected.
	}
	for _, customer := range customers {
		err = errors.Join(err, dropOlder(filepath.Join(all.CustomersRejectedDir, customer.Name()), before))
	}
	return errors.Join(err, dropOlder(all.RejectedDir, before))
}

func dropOlder(dir string, before time.Time) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, safe.WithoutPath(os.Remove(filepath.Join(dir, entry.Name()))))
		}
	}
	return err
}
