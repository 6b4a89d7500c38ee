package inbox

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

	"github.com/remessa/remessa/ingest"

	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/payment"
)

// errGone means that the file was removed, replaced or claimed by another node.
var errGone = errors.New("the file is gone")

// process takes the part of a file that has no answer, if that is complete or has been
// invalid and unchanged for long enough.
func (in *Inbox) process(ctx context.Context, path string, watched *watchedFile) error {
	file, err := in.open(ctx, path, watched)
	if err != nil {
		return err
	}
	defer file.Close()
	if c, _ := claimOf(path); c.mark != nil {
		if err := in.review(c, file, watched); err != nil || watched.answered {
			return err
		}
	}
	size := watched.info.Size() - watched.from
	// Reading all of a large upload each time it grows would take quadratic time.
	growing := size <= ingest.MaxBytes && !looksFinished(file, watched.info.Size())
	// Half way through a rewrite, the new start and the old end may pass for a whole file.
	if watched.wait == 0 && time.Since(watched.since) < in.Timing.Faulty && (growing || watched.rewritten) {
		watched.checkAt = watched.since.Add(in.Timing.Faulty)
		return nil
	}
	// The mark comes before the copy, so that a write between the two counts as unanswered.
	m, err := markOf(file, watched.info, watched.from)
	if err != nil {
		return err
	}
	if size > ingest.MaxBytes {
		return in.take(ctx, path, watched, &ingest.Copy{Report: ingest.TooLarge()}, m)
	}
	c, err := in.Verify(io.NewSectionReader(file, watched.from, size))
	if err != nil {
		return err
	}
	defer c.Close()
	watched.wait = in.Timing.Faulty
	if c.Truncated() {
		watched.wait = in.Timing.Short
	}
	if !c.Accepted && time.Since(watched.since) < watched.wait {
		watched.checkAt = watched.since.Add(watched.wait)
		return nil
	}
	return in.take(ctx, path, watched, c, m)
}

// open opens a file, and writes an answer for the sender if permission is denied.
func (in *Inbox) open(ctx context.Context, path string, watched *watchedFile) (*os.File, error) {
	file, err := openSame(path, watched.info)
	if errors.Is(err, fs.ErrPermission) && watched.failure == "" {
		return nil, errors.Join(err, in.answerUnreadable(ctx, path, watched.info))
	}
	return file, err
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
func (in *Inbox) take(ctx context.Context, path string, watched *watchedFile, c *ingest.Copy, m *mark) error {
	claim, claimed, err := in.claim(path)
	if err != nil {
		return err
	}
	delete(in.watched, path)
	in.watched[claimed] = watched
	// The sender may have written to it, or reused its name, since it was copied.
	if current := in.refresh(claimed); current == nil || current != watched && c.Content() != nil {
		return nil
	}
	crashpoint.Reach(crashpoint.FileClaimed)

	name, report := filepath.Base(claimed), c.Report
	if c.Accepted {
		batch, replayed, err := in.Accept(ctx, c, ingest.Origin{Submitter: payment.ActorInbox, FileName: name, Delivery: claim.String()})
		switch {
		case errors.Is(err, ingest.ErrConflict):
			report = ingest.Rejection(err.Error() + ": " + c.BatchID)
		case errors.Is(err, payment.ErrOthersPayer):
			report = ingest.Rejection(err.Error())
		case err != nil:
			return err
		case replayed:
			if err := in.answerDuplicate(ctx, claim, name, batch); err != nil {
				return err
			}
		}
	}
	if !report.Accepted {
		if err := in.answerRejected(ctx, claim, name, report, watched.from); err != nil {
			return err
		}
		if err := in.keepRejected(claim, name, c); err != nil {
			return err
		}
	}
	return in.markAnswered(claimed, m)
}
