package inbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/account"
)

// writers is what the system can tell of who has a file open for writing.
type writers int

const (
	unknownWriters writers = iota
	noWriters
	someWriters
)

// markAnswered records how much of a claimed file has its answer. The file
// stays while its sender may have it open: what is written to a file that has
// been removed is lost without an error.
func (in *inbox) markAnswered(claimed string, m *mark) error {
	c := newClaim(m)
	c.answered = true
	path, err := in.renameClaim(claimed, c)
	if err != nil {
		return err
	}
	delete(in.watched, claimed)
	watched := in.refresh(path)
	if watched == nil {
		return nil
	}
	file, err := in.openSame(path, watched.info)
	if err != nil {
		return err
	}
	defer file.Close()
	return in.review(c, path, file, watched)
}

// review finds what has been written to a file since its last answer. If there
// is nothing, and nothing more is to come, it removes the file.
func (in *inbox) review(c claim, path string, file *os.File, watched *watchedFile) (err error) {
	// This is asked before reading, since a sender may write and close in between.
	done := false
	switch writersOf(file) {
	case noWriters:
		done = true
	case someWriters:
		watched.checkAt = time.Now().Add(in.Timing.Rescan)
	case unknownWriters:
		watched.checkAt = c.at.Add(in.Timing.Linger)
		done = !time.Now().Before(watched.checkAt)
	}
	if watched.answered && !done {
		return nil
	}
	if watched.from, watched.rewritten, err = c.mark.unanswered(file, watched.info); err != nil {
		return err
	}
	watched.answered = watched.from == watched.info.Size()
	if !watched.answered {
		watched.checkAt = time.Time{}
		return nil
	}
	if !done || in.refresh(path) != watched {
		return nil
	}
	return in.remove(c, path, watched.info.Size())
}

func (in *inbox) remove(c claim, path string, size int64) (err error) {
	// A customer must not be able to fill the journal's disk with one file.
	if size > ingest.MaxBytes && in.owner == account.Institution {
		err = in.keepTooLarge(c, path)
	} else {
		err = in.root.Remove(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	delete(in.watched, path)
	_ = in.root.Remove(filepath.Dir(path)) // If it stays, a rescan removes it.
	return nil
}
