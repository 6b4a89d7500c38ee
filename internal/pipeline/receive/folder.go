package receive

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/settlement/bankfile"
)

// The folders of an account that this package uses.
const inDir, archiveDir, rejectedDir = "in", "archive", "rejected"

// A bad file is set aside once it has not changed for this long. One that stops short may be a transfer that has stalled.
const badFileWait, truncatedFileWait = 2 * time.Second, 10 * time.Minute

// ArchiveName is the name of a retorno in its account's archive folder.
func ArchiveName(id bankrecord.RetornoID) string { return "retorno-" + string(id) + ".RET" }

// ArchivedID is the reverse of [ArchiveName]. It reports false for any other file of the archive.
func ArchivedID(name string) (bankrecord.RetornoID, bool) {
	id, found := strings.CutPrefix(strings.TrimSuffix(name, ".RET"), "retorno-")
	return bankrecord.RetornoID(id), found
}

// archive copies a retorno to its account's archive folder, or leaves that to a node that sees the folder.
func (r *Receiver) archive(ctx context.Context, retorno *bankrecord.Retorno) error {
	if retorno.Archived {
		return nil
	}
	root, err := r.Folders.Open(ctx, retorno.Account)
	if errors.Is(err, account.ErrNotOurFolder) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	content, err := r.Journal.RetornoContent(ctx, retorno.ID)
	if err != nil {
		return err
	}
	if err := writeWhole(root, archiveDir, ArchiveName(retorno.ID), r.Journal.OpenBlob(ctx, content)); err != nil {
		return fmt.Errorf("archive retorno %s: %w", retorno.ID, err)
	}
	return r.Journal.SetRetornoArchived(ctx, retorno.ID)
}

func writeWhole(root *os.Root, dir, name string, content io.Reader) error {
	temporary := path.Join(dir, "."+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temporary, path.Join(dir, name))
	}
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	parent, err := folder.OpenDir(root, dir)
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

// inFolders watches the in folder of every account.
type inFolders struct {
	*Receiver
	arrivals map[account.Name]map[string]*arrival
}

// An arrival is a file in an in folder, as it has been since a time.
type arrival struct {
	info  fs.FileInfo
	since time.Time
	bad   *bankfile.BadRetorno
}

func (a *arrival) isUnchanged(info fs.FileInfo) bool {
	return a != nil && os.SameFile(a.info, info) && a.info.Size() == info.Size() && a.info.ModTime().Equal(info.ModTime())
}

func (f *inFolders) look(ctx context.Context) error {
	accounts, err := f.Journal.BankAccounts(ctx)
	if f.arrivals == nil {
		f.arrivals = map[account.Name]map[string]*arrival{}
	}
	for _, a := range accounts {
		if a.Channel != account.Folder {
			continue
		}
		if failure := f.lookIn(ctx, a); failure != nil && !errors.Is(failure, account.ErrNotOurFolder) {
			err = errors.Join(err, fmt.Errorf("account %s: %w", a.Name, failure))
		}
	}
	return err
}

// lookIn reads each file that is as it was at the last look.
func (f *inFolders) lookIn(ctx context.Context, a *account.Saved) error {
	root, err := f.Folders.Open(ctx, a.Name)
	if err != nil {
		return err
	}
	defer root.Close()
	entries, err := folder.List(root, inDir)
	before, arrivals := f.arrivals[a.Name], map[string]*arrival{}
	f.arrivals[a.Name] = arrivals
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		name := entry.Name()
		info, gone := root.Lstat(path.Join(inDir, name))
		switch {
		case gone != nil || !info.Mode().IsRegular() || folder.IsTemporary(name):
		case !before[name].isUnchanged(info):
			arrivals[name] = &arrival{info: info, since: time.Now()}
		default:
			arrivals[name] = before[name]
			if failure := f.handle(ctx, a, root, before[name]); !errors.Is(failure, fs.ErrNotExist) { // Another node may have taken it.
				err = errors.Join(err, safe.WithoutPath(failure))
			}
		}
	}
	return err
}

func (f *inFolders) handle(ctx context.Context, a *account.Saved, root *os.Root, file *arrival) error {
	name := path.Join(inDir, file.info.Name())
	if file.bad != nil {
		return f.setAside(a, root, file)
	}
	opened, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer opened.Close()
	_, err = f.Take(ctx, a, payment.ActorBank, file.info.Name(), opened)
	if errors.As(err, &file.bad) {
		if file.bad.Truncated {
			f.Log.Warn("a file in an in folder stops before its trailer, and is left until the rest arrives", "account", a.Name)
		}
		return nil
	} else if err != nil {
		return err
	}
	// The bank's client may have put another file under the same name meanwhile.
	if info, err := root.Lstat(name); err != nil || !file.isUnchanged(info) {
		return err
	}
	return root.Remove(name)
}

// setAside moves a bad file to the folder rejected, beside a note that says why.
func (f *inFolders) setAside(a *account.Saved, root *os.Root, file *arrival) error {
	const maxNameBytes = 200
	wait := badFileWait
	if file.bad.Truncated {
		wait = truncatedFileWait
	}
	if time.Since(file.since) < wait {
		return nil
	}
	if err := root.MkdirAll(rejectedDir, 0o750); err != nil {
		return err
	}
	name := safe.FileName(file.info.Name(), maxNameBytes)
	if _, err := root.Lstat(path.Join(rejectedDir, name)); err == nil {
		name += "." + rand.Text()[:8]
	}
	if err := writeWhole(root, rejectedDir, name+".txt", strings.NewReader(f.Language.Say(file.bad.Why)+"\n")); err != nil {
		return err
	}
	f.Log.Warn("set aside a file that is not a retorno of its account", "account", a.Name, "notCNAB", file.bad.NotCNAB)
	return root.Rename(path.Join(inDir, file.info.Name()), path.Join(rejectedDir, name))
}
