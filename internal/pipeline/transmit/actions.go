package transmit

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/payment"
)

// Download hands a file over to a person. That is on record before the first byte can be read, so of two who ask, one gets it.
// With again, a file that was taken before may be taken once more. If that awaits approval, there is neither a reader nor an error.
// Like the other actions, it brings f up to date.
func (t *Transmitter) Download(ctx context.Context, f *payment.BankFile, again bool, cause payment.Cause) (io.Reader, error) {
	a, err := t.Journal.BankAccount(ctx, f.Account)
	switch {
	case err != nil:
		return nil, err
	case a.Channel != account.Download:
		return nil, ErrByFolder
	case again && f.State == payment.FileHandedOver:
		if err := t.Decide(ctx, f, payment.FileAgain, cause); err != nil || f.Requested != "" {
			return nil, err
		}
	case f.State != payment.FileMade:
		return nil, f.Refusal()
	}
	err = t.mayLeave(ctx, f, "")
	if err == nil {
		err = t.Folders.archive(ctx, f)
	}
	if err == nil {
		crashpoint.Reach(crashpoint.FileArchived)
		err = t.compareAndSet(ctx, f, func(f *payment.BankFile, facts payment.FileFacts) (payment.Event, error) {
			if err := f.CheckLeaving(facts, cause.At); err != nil {
				return payment.Event{}, err
			}
			return f.HandOver(cause), nil
		})
	}
	if isForGood(err) && f.HandOvers > 0 || errors.Is(err, payment.ErrFileAnswered) {
		err = errors.Join(err, t.withdraw(ctx, nil, f, t.bySystem(err))) // It cannot be voided, and would wait for ever.
	}
	if err != nil {
		return nil, t.explain(ctx, f, err)
	}
	crashpoint.Reach(crashpoint.DownloadRecorded)
	t.Log.Info("a bank file was downloaded", "account", f.Account, "fileId", f.ID, "actor", cause.Actor)
	return t.Journal.OpenBlob(ctx, f.Content), nil
}

// ErrByFolder refuses to download a file that the bank's client sends.
const ErrByFolder = payment.StateError("this account's files leave through its folder, and the bank would pay a downloaded copy as well")

// explain says who was first, after a race for a file was lost.
func (t *Transmitter) explain(ctx context.Context, seen *payment.BankFile, err error) error {
	if errors.Is(err, payment.ErrChanged) {
		if f, readErr := t.Journal.BankFile(ctx, seen.ID); readErr == nil && !f.Waiting() {
			return f.Refusal()
		}
	}
	return err
}

// Void ends a file that never left, and makes its payments unsent.
func (t *Transmitter) Void(ctx context.Context, f *payment.BankFile, cause payment.Cause) error {
	err := t.compareAndSet(ctx, f, func(f *payment.BankFile, facts payment.FileFacts) (payment.Event, error) {
		return payment.Event{}, f.CheckVoid(facts)
	})
	if err != nil {
		return t.explain(ctx, f, err)
	}
	var root *os.Root
	if f.State == payment.FileStaged {
		if root, err = t.Folders.Open(ctx, f.Account); errors.Is(err, account.ErrNotOurFolder) {
			return payment.StateError("the file is staged in the account's folder, which this node does not see: ask a node that does")
		} else if err != nil {
			return err
		}
		defer root.Close()
	}
	if err := t.withdraw(ctx, root, f, cause); err != nil {
		return t.explain(ctx, f, err)
	}
	if f.State != payment.FileVoided {
		return payment.ErrFileLeft
	}
	return nil
}

// Decide is [payment.BankFile.Decide]. An approval needs the names of the approvers, whose earlier signatures count.
func (t *Transmitter) Decide(ctx context.Context, f *payment.BankFile, action payment.FileAction, cause payment.Cause, approvers ...string) error {
	if err := t.checkGoneFromOut(ctx, f); err != nil {
		return err
	}
	return t.explain(ctx, f, t.compareAndSet(ctx, f, func(f *payment.BankFile, facts payment.FileFacts) (payment.Event, error) {
		facts.Approvers = approvers
		return f.Decide(action, facts, cause)
	}))
}

// checkGoneFromOut fails unless this node can see that the file is not in out. An empty out proves
// nothing, but a file that is there is yet to reach the bank, and would then be paid as well.
func (t *Transmitter) checkGoneFromOut(ctx context.Context, f *payment.BankFile) error {
	a, err := t.Journal.BankAccount(ctx, f.Account)
	if err != nil {
		return err
	}
	open := t.Folders.place(f.Account).Open // The account may have had a folder when the file left.
	if a.Channel == account.Folder {
		open = func() (*os.Root, error) { return t.Folders.Open(ctx, f.Account) }
	}
	root, err := open()
	switch {
	case errors.Is(err, account.ErrNotOurFolder):
		return payment.StateError("the file may still be in the account's folder, which this node does not see: ask a node that does")
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	}
	defer root.Close()
	if there, err := exists(root, path.Join(outDir, f.Name)); err != nil || !there {
		return err
	}
	return payment.StateError("the file is still in the account's folder out, from where the bank's client may yet send it")
}
