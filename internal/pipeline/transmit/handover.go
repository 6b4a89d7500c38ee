package transmit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
)

// A file leaves through a folder in four steps:
//
//  1. write a copy in staging, under a name that nobody else uses;
//  2. record that name, if the journal has none for this hand-over;
//  3. rename the copy into out;
//  4. record that it has left.
//
// Only the recorded copy is ever renamed, and a file can be renamed only once. So after a crash, a recorded
// copy that is still there has not left, and one that is gone has. What lies in out proves nothing, since
// the bank's client empties it at any moment.

// withdrawnSuffix is added to the name of a staged copy that is not to leave. Deleting
// the copy would look like a hand-over, if the process died before it recorded the void.
const withdrawnSuffix = ".withdrawn"

// handOverAll goes in order, and stops at the first file that fails, since some banks allow no gap in the NSA.
func (t *Transmitter) handOverAll(ctx context.Context, root *os.Root, name account.Name) error {
	files, err := t.Journal.WaitingFiles(ctx, name)
	// If the dates of all have passed, they are voided from the newest back, so that each returns its NSA.
	today := calendar.DateOf(t.Now())
	if !slices.ContainsFunc(files, func(f *payment.BankFile) bool { return f.FirstDate >= today }) {
		slices.Reverse(files)
	}
	for _, f := range files {
		if err := t.handOver(ctx, root, f); err != nil && !errors.Is(err, payment.ErrChanged) {
			return err
		}
	}
	return err
}

func (t *Transmitter) handOver(ctx context.Context, root *os.Root, f *payment.BankFile) error {
	if f.State == payment.FileStaged {
		if there, err := exists(root, stagedPath(f)); err != nil {
			return err
		} else if !there {
			return t.recordGone(ctx, root, f, t.bySystem(nil))
		}
	}
	err := t.mayLeave(ctx, f, "")
	if err == nil && f.State == payment.FileMade {
		err = t.stage(ctx, root, f)
	}
	if isForGood(err) {
		return t.withdraw(ctx, root, f, t.bySystem(err))
	}
	if err != nil {
		return err
	}

	// A rename would replace a file of the same name that the client has yet to send.
	if err := root.MkdirAll(outDir, 0o770); err != nil {
		return err
	}
	if taken, err := exists(root, path.Join(outDir, f.Name)); err != nil {
		return err
	} else if taken {
		return fmt.Errorf("file %s waits, since the folder out still has a %s", f.ID, f.Name)
	}
	if err := moveStaged(root, f, path.Join(outDir, f.Name)); err != nil {
		return err
	}
	crashpoint.Reach(crashpoint.FileRenamed)
	return t.recordGone(ctx, root, f, t.bySystem(nil))
}

// isForGood reports whether an error says that the file can never leave, as when its dates have passed.
func isForGood(err error) bool {
	return errors.As(err, new(payment.StateError)) && !errors.Is(err, payment.ErrFilesPaused) && !errors.Is(err, payment.ErrChanged)
}

func (t *Transmitter) bySystem(why error) payment.Cause {
	cause := payment.Cause{At: t.Now(), Actor: payment.ActorSystem}
	if why != nil {
		cause.Reason = reason.NotAllowed.Saying(message.Of(why))
	}
	return cause
}

// compareAndSet changes a file unless it has moved on since seen was read, and then brings seen up to date.
func (t *Transmitter) compareAndSet(ctx context.Context, seen *payment.BankFile, change payment.FileChange) error {
	f, err := t.Journal.ChangeBankFile(ctx, seen.ID, func(f *payment.BankFile, facts payment.FileFacts) (payment.Event, error) {
		if f.State != seen.State || f.StagedAs != seen.StagedAs || f.HandOvers != seen.HandOvers {
			return payment.Event{}, payment.ErrChanged
		}
		return change(f, facts)
	})
	if err == nil {
		*seen = *f
	}
	return err
}

// mayLeave checks that a file may go now. If it may, and stagedAs is given, the same transaction records that name.
func (t *Transmitter) mayLeave(ctx context.Context, f *payment.BankFile, stagedAs string) error {
	return t.compareAndSet(ctx, f, func(f *payment.BankFile, facts payment.FileFacts) (payment.Event, error) {
		if stagedAs != "" {
			f.State, f.StagedAs = payment.FileStaged, stagedAs
		}
		return payment.Event{}, f.CheckLeaving(facts, t.Now())
	})
}

func stagedPath(f *payment.BankFile) string { return path.Join(stagingDir, f.StagedAs) }

// stagingPrefix begins the name of every copy that is written for the file's next hand-over.
func stagingPrefix(f *payment.BankFile) string { return fmt.Sprintf("%s.%d.", f.ID, f.HandOvers+1) }

func (t *Transmitter) stage(ctx context.Context, root *os.Root, f *payment.BankFile) error {
	if err := t.Folders.archive(ctx, f); err != nil {
		return err
	}
	crashpoint.Reach(crashpoint.FileArchived)
	name := stagingPrefix(f) + rand.Text()
	if err := writeSynced(root, path.Join(stagingDir, name), t.Journal.OpenBlob(ctx, f.Content)); err != nil {
		return err
	}
	crashpoint.Reach(crashpoint.FileStaged)
	err := t.mayLeave(ctx, f, name)
	// After any other error the name may have been recorded all the same, so the copy must stay.
	if errors.As(err, new(payment.StateError)) {
		_ = root.Remove(path.Join(stagingDir, name))
	}
	if err == nil {
		crashpoint.Reach(crashpoint.StagingRecorded)
	}
	return err
}

// moveStaged renames the staged copy. It is no error if another process was first: [Transmitter.recordGone] finds out where to.
func moveStaged(root *os.Root, f *payment.BankFile, to string) error {
	err := root.Rename(stagedPath(f), to)
	if errors.Is(err, fs.ErrNotExist) {
		if there, statErr := exists(root, stagedPath(f)); !there {
			return statErr
		}
	}
	return err
}

// recordGone records what became of a file whose staged copy is no longer under its name: it was withdrawn, or else it has left.
func (t *Transmitter) recordGone(ctx context.Context, root *os.Root, f *payment.BankFile, cause payment.Cause) error {
	// This also fails if the staging folder itself is gone, which says nothing about the copy.
	if err := errors.Join(syncDir(root, outDir), syncDir(root, stagingDir)); err != nil {
		return err
	}
	withdrawn, err := exists(root, stagedPath(f)+withdrawnSuffix)
	if err != nil {
		return err
	}
	prefix := stagingPrefix(f)
	err = t.compareAndSet(ctx, f, func(f *payment.BankFile, facts payment.FileFacts) (payment.Event, error) {
		if withdrawn {
			return f.Withdraw(facts, cause), nil
		}
		return f.HandOver(t.bySystem(nil)), nil
	})
	if err != nil {
		return err
	}
	crashpoint.Reach(crashpoint.HandOverRecorded)
	t.tidy(root, f, prefix)
	return nil
}

// withdraw keeps a waiting file from leaving, unless it turns out to have left. root may be nil unless the file is staged.
func (t *Transmitter) withdraw(ctx context.Context, root *os.Root, f *payment.BankFile, cause payment.Cause) error {
	if f.State == payment.FileStaged {
		if err := moveStaged(root, f, stagedPath(f)+withdrawnSuffix); err != nil {
			return err
		}
		crashpoint.Reach(crashpoint.FileWithdrawn)
		return t.recordGone(ctx, root, f, cause)
	}
	prefix := stagingPrefix(f)
	err := t.compareAndSet(ctx, f, func(f *payment.BankFile, facts payment.FileFacts) (payment.Event, error) {
		return f.Withdraw(facts, cause), nil
	})
	if err == nil {
		t.tidy(root, f, prefix)
	}
	return err
}

// tidy follows the end of a hand-over. It removes the copies that crashes and lost races left in staging, none of which can be recorded any more.
func (t *Transmitter) tidy(root *os.Root, f *payment.BankFile, prefix string) {
	t.Log.Info("a bank file no longer waits", "account", f.Account, "fileId", f.ID, "state", f.State)
	if f.State == payment.FileVoided {
		t.Folders.unarchive(f)
	}
	if root == nil {
		return
	}
	copies, _ := folder.List(root, stagingDir)
	for _, c := range copies {
		if strings.HasPrefix(c.Name(), prefix) {
			_ = root.Remove(path.Join(stagingDir, c.Name()))
		}
	}
}
