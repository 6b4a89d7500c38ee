package transmit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/payment"
)

// What an account's folder holds.
const (
	outDir     = "out"
	inDir      = "in"
	archiveDir = "archive"
	stagingDir = "staging"
	markerFile = ".remessa-account"
)

// Folders opens the folders of the accounts.
type Folders struct {
	Base    string
	Journal *journal.Journal
}

func (f Folders) place(name account.Name, below ...string) folder.Place {
	return folder.Place{Base: f.Base, Below: append([]string{string(name)}, below...)}
}

// Open returns an account's own folder, which the caller closes. The first node to ask makes and marks it.
func (f Folders) Open(ctx context.Context, name account.Name) (*os.Root, error) {
	want, err := f.Journal.FolderMarker(ctx, name)
	if errors.Is(err, payment.ErrNotFound) {
		if err := f.adopt(ctx, name); err != nil {
			return nil, err
		}
		want, err = f.Journal.FolderMarker(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	root, err := f.place(name).Open()
	if err == nil {
		var found string
		if found, err = readMarker(root); found == want {
			return root, nil
		}
		_ = root.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return nil, fmt.Errorf("%s: %w, whose %s says %q", f.place(name).Path(), account.ErrNotOurFolder, markerFile, want)
}

// adopt takes a marker that is there already, if it is this journal's: a crash or a restore may have lost the record of it.
func (f Folders) adopt(ctx context.Context, name account.Name) error {
	for _, dir := range []string{outDir, inDir, archiveDir, stagingDir} {
		made, err := f.place(name, dir).OpenOrMake()
		if err != nil {
			return err
		}
		_ = made.Close()
	}
	root, err := f.place(name).Open()
	if err != nil {
		return err
	}
	defer root.Close()
	ours := f.Journal.ID() + " " + string(name) + " "
	marker, err := readMarker(root)
	if errors.Is(err, fs.ErrNotExist) {
		// A link appears whole, and fails if another node was first.
		marker = ours + rand.Text()
		draft := path.Join(stagingDir, "marker."+rand.Text())
		if err = writeSynced(root, draft, strings.NewReader(marker+"\n")); err == nil {
			err = errors.Join(root.Link(draft, markerFile), root.Remove(draft), syncDir(root, "."))
		}
		if errors.Is(err, fs.ErrExist) {
			marker, err = readMarker(root)
		}
	}
	if err != nil {
		return err
	}
	if !strings.HasPrefix(marker, ours) {
		return fmt.Errorf("%s: %w: its %s is another journal's or another account's", f.place(name).Path(), account.ErrNotOurFolder, markerFile)
	}
	return f.Journal.AdoptFolder(ctx, name, marker)
}

func readMarker(root *os.Root) (string, error) {
	text, err := root.ReadFile(markerFile)
	return strings.TrimSpace(string(text)), err
}

// writeSynced makes a new file, and returns once it and its name are on disk.
func writeSynced(root *os.Root, name string, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o660)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Sync(), file.Close(), syncDir(root, path.Dir(name))); err != nil {
		_ = root.Remove(name)
	}
	return err
}

func syncDir(root *os.Root, name string) error {
	dir, err := folder.OpenDir(root, name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func exists(root *os.Root, name string) (bool, error) {
	_, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// archiveName has the id, since a voided file's name is used again, and the NSA, since Itaú's header has none.
func archiveName(f *payment.BankFile) string { return fmt.Sprintf("%s.%06d-%s", f.ID, f.NSA, f.Name) }

// ArchivedFile returns the id, NSA and name of the remessa that has a name in the archive.
func ArchivedFile(name string) (f payment.BankFile, ok bool) {
	prefix, ownName, ok := strings.Cut(name, "-")
	id, number, _ := strings.Cut(prefix, ".")
	nsa, _ := strconv.Atoi(number) // A file must be read even if its name has lost the number.
	return payment.BankFile{ID: payment.FileID(id), NSA: nsa, Name: ownName}, ok
}

// archive keeps a copy outside the journal, from which a restored one learns what the bank may have.
func (f Folders) archive(ctx context.Context, file *payment.BankFile) error {
	root, err := f.place(file.Account, archiveDir).OpenOrMake()
	if err != nil {
		return err
	}
	defer root.Close()
	if there, err := exists(root, archiveName(file)); there || err != nil {
		return err
	}
	draft := ".partial." + rand.Text()
	if err := writeSynced(root, draft, f.Journal.OpenBlob(ctx, file.Content)); err != nil {
		return err
	}
	return errors.Join(root.Rename(draft, archiveName(file)), syncDir(root, "."))
}

// unarchive removes the copy of a voided file. One that stays only makes a restore more careful.
func (f Folders) unarchive(file *payment.BankFile) {
	if root, err := f.place(file.Account, archiveDir).Open(); err == nil {
		_ = root.Remove(archiveName(file))
		_ = root.Close()
	}
}
