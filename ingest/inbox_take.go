package ingest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/remessa/remessa/internal/crashpoint"
)

// SubmitterInbox is the submitter of every batch that came as a file.
const SubmitterInbox = "inbox"

// errGone means that the file was removed, replaced or claimed by another node.
var errGone = errors.New("the file is gone")

// look takes a file if it is complete, or has stood faulty for long enough.
func (in *Inbox) look(ctx context.Context, path string, s *sighting) error {
	if s.info.Size() > MaxBytes {
		return in.take(ctx, path, s, &Copy{Report: TooLarge()})
	}
	file, err := openSame(path, s.info)
	if errors.Is(err, fs.ErrPermission) && s.failure == "" {
		return errors.Join(err, in.answerUnreadable(ctx, path, s.info))
	}
	if err != nil {
		return err
	}
	defer file.Close()

	// Reading all of a large upload each time it grows would take quadratic time.
	if s.wait == 0 && time.Since(s.since) < in.Timing.Faulty && !looksFinished(file, s.info.Size()) {
		s.lookAt = s.since.Add(in.Timing.Faulty)
		return nil
	}
	c, err := in.Verify(file)
	if err != nil {
		return err
	}
	defer c.Close()
	if s.wait = in.Timing.Faulty; c.truncated {
		s.wait = in.Timing.Short
	}
	if !c.Accepted && time.Since(s.since) < s.wait {
		s.lookAt = s.since.Add(s.wait)
		return nil
	}
	return in.take(ctx, path, s, c)
}

// openSame opens the file that was seen, and never a link or a FIFO put in its place.
func openSame(path string, seen fs.FileInfo) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errGone
	}
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !unchanged(seen, info) {
		return nil, errors.Join(errGone, file.Close())
	}
	return file, nil
}

// looksFinished reports whether a file ends like a CNAB trailer or a JSON
// object. A wrong guess only means reading it early, or two seconds late.
func looksFinished(file *os.File, size int64) bool {
	const tailBytes = 2048
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-tailBytes), tailBytes))
	tail = bytes.TrimSpace(bytes.ReplaceAll(tail, []byte{0}, nil))
	return bytes.Contains(tail, []byte("99999 ")) || bytes.HasSuffix(tail, []byte("}"))
}

// take claims a file and answers it. Until the journal has the batch or the
// answer, the file stays in its claim, from where a restart picks it up.
func (in *Inbox) take(ctx context.Context, path string, s *sighting, c *Copy) error {
	claim, claimed, err := in.claim(path)
	if err != nil {
		return err
	}
	delete(in.watched, path)
	in.watched[claimed] = s
	// The sender may have written to it, or reused its name, since it was copied.
	if now := in.notice(claimed); now == nil || now != s && c.file != nil {
		return nil
	}
	crashpoint.Reach(crashpoint.FileClaimed)

	name, report := filepath.Base(claimed), c.Report
	if c.Accepted {
		batch, replayed, err := in.Accept(ctx, c, Origin{Submitter: SubmitterInbox, FileName: name, Delivery: claim.String()})
		switch {
		case errors.Is(err, ErrConflict):
			report = rejection(err.Error() + ": " + c.BatchID)
		case err != nil:
			return err
		case replayed:
			if err := in.answerDuplicate(ctx, claim, name, batch); err != nil {
				return err
			}
		}
	}
	if report.Accepted {
		err = os.Remove(claimed)
	} else if err = in.answerRejected(ctx, claim, name, report); err == nil {
		err = in.keepRejected(claim, claimed)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	delete(in.watched, claimed)
	_ = os.Remove(filepath.Dir(claimed)) // If it stays, a rescan removes it.
	return nil
}
