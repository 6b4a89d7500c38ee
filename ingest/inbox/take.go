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
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/kit/panics"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
)

// errGone means that the file was removed, replaced or claimed by another node.
var errGone = errors.New("the file is gone")

// process takes the part of a file that has no answer, if that is complete or has been
// invalid and unchanged for long enough.
func (in *inbox) process(ctx context.Context, path string, watched *watchedFile) (err error) {
	defer panics.Recover(&err)
	if err := in.Acceptor.Space.Check(in.owner); err != nil {
		return err
	}
	acceptor, err := in.Acceptor.For(ctx, in.owner)
	switch {
	case err != nil:
		return err
	case inSubFolder(path):
		return in.refuseInSubFolder(ctx, path, watched)
	case in.owner != account.Institution && hasOtherNames(watched.info):
		return in.refuseHardLink(ctx, path, watched)
	}
	file, err := in.open(ctx, path, watched)
	if err != nil {
		return err
	}
	defer file.Close()
	if c, _ := claimOf(path); c.mark != nil {
		if err := in.review(c, path, file, watched); err != nil || watched.answered {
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
		return in.take(ctx, acceptor, path, watched, &ingest.Copy{Report: ingest.TooLarge()}, m)
	}
	c, err := in.verify(acceptor.ForInbox(), watched.info, io.NewSectionReader(file, watched.from, size))
	if err != nil {
		return err
	}
	defer c.Close()
	if err := acceptor.Recognize(ctx, c, ingest.Origin{}); err != nil {
		return err
	}
	watched.wait = in.Timing.Faulty
	if c.Truncated() {
		watched.wait = in.Timing.Short
	}
	if !c.Accepted && time.Since(watched.since) < watched.wait {
		watched.checkAt = watched.since.Add(watched.wait)
		return nil
	}
	return in.take(ctx, acceptor, path, watched, c, m)
}

// open opens a file, and writes an answer for the sender if permission is denied.
func (in *inbox) open(ctx context.Context, path string, watched *watchedFile) (*os.File, error) {
	file, err := in.openSame(path, watched.info)
	if !errors.Is(err, fs.ErrPermission) || watched.toldUnreadable {
		return file, err
	}
	notTold := in.answerInPlace(ctx, path, watched.info, outbound.AnswerUnreadable,
		message.New("permission denied. The file stays in the inbox, and is taken once its group may read it."))
	watched.toldUnreadable = notTold == nil
	return nil, errors.Join(err, notTold)
}

// openSame opens the file that was seen, and never a link or a FIFO put in its place.
func (in *inbox) openSame(path string, seen fs.FileInfo) (*os.File, error) {
	file, err := in.root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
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

// looksFinished reports whether a file ends like a CNAB trailer, a JSON object, a workbook or
// a Total row. A wrong guess only means reading it early, or two seconds late.
func looksFinished(file *os.File, size int64) bool {
	const tailBytes = 2048
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-tailBytes), tailBytes))
	tail = bytes.TrimSpace(bytes.ReplaceAll(tail, []byte{0}, nil))
	return bytes.Contains(tail, []byte("99999 ")) || bytes.HasSuffix(tail, []byte("}")) ||
		bytes.Contains(tail, []byte("PK\x05\x06")) || bytes.Contains(bytes.ToLower(tail), []byte("total"))
}

// take claims a file and answers it. Until the journal has the batch or the
// answer, the file stays in its claim, from where a restart picks it up.
func (in *inbox) take(ctx context.Context, acceptor *ingest.Acceptor, path string, watched *watchedFile, c *ingest.Copy, m *mark) error {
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
	delivery := claim.String()
	// A sender can put other content under a claim that it has seen, and that needs an answer of its own.
	claim.tag = shortHash(claim.tag, name, m.from, m.digest)
	if c.Accepted {
		batch, replayed, err := acceptor.Accept(ctx, c, ingest.Origin{Submitter: payment.ActorInbox, FileName: name, Delivery: delivery})
		switch {
		case errors.Is(err, ingest.ErrConflict):
			report = ingest.Rejection(message.New("%s: %s", err, c.BatchID))
		case errors.Is(err, payment.ErrOthersPayer):
			report = ingest.Rejection(message.Of(err))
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
