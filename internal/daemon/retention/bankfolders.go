package retention

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/internal/pipeline/transmit"
)

// BankFolders removes expired files from the folders of the bank accounts that this node sees.
type BankFolders struct{ transmit.Folders }

// DropPurgedCopies removes from each archive the remessas and retornos whose bytes the journal has removed.
// A file that the journal does not know stays, since a restore may need it.
func (f BankFolders) DropPurgedCopies(ctx context.Context) error {
	return f.eachFolder(ctx, func(name account.Name, root *os.Root) error {
		remessas, remessasErr := f.Journal.PurgedBankFiles(ctx, name)
		retornos, retornosErr := f.Journal.PurgedRetornos(ctx, name)
		if err := errors.Join(remessasErr, retornosErr); err != nil {
			return err
		}
		purged := map[string]bool{}
		for _, id := range remessas {
			purged[string(id)] = true
		}
		for _, id := range retornos {
			purged[receive.ArchiveName(id)] = true
		}
		return removeIf(root, "archive", func(file fs.FileInfo) bool {
			remessa, _ := transmit.ArchivedFile(file.Name())
			return purged[string(remessa.ID)] || purged[file.Name()]
		})
	})
}

// DropRejected removes the files that were set aside as no retorno of their account, if they are older than a time.
func (f BankFolders) DropRejected(ctx context.Context, before time.Time) error {
	return f.eachFolder(ctx, func(_ account.Name, root *os.Root) error {
		return removeIf(root, "rejected", func(file fs.FileInfo) bool { return file.ModTime().Before(before) })
	})
}

// eachFolder passes over an account that is being restored, whose archive is being read.
func (f BankFolders) eachFolder(ctx context.Context, visit func(account.Name, *os.Root) error) error {
	accounts, err := f.Journal.BankAccounts(ctx)
	for _, a := range accounts {
		if a.Restoring() {
			continue
		}
		if failure := f.inFolder(ctx, a.Name, visit); failure != nil && !errors.Is(failure, account.ErrNotOurFolder) {
			err = errors.Join(err, fmt.Errorf("account %s: %w", a.Name, failure))
		}
	}
	return err
}

func (f BankFolders) inFolder(ctx context.Context, name account.Name, visit func(account.Name, *os.Root) error) error {
	// Open would make a folder that no node has yet, and this node may not be the one that talks to the bank.
	if _, err := f.Journal.FolderMarker(ctx, name); errors.Is(err, payment.ErrNotFound) {
		return nil
	}
	root, err := f.Open(ctx, name)
	if err != nil {
		return err
	}
	defer root.Close()
	return visit(name, root)
}

func removeIf(root *os.Root, dir string, expired func(fs.FileInfo) bool) error {
	entries, err := folder.List(root, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if file, gone := root.Lstat(name); gone != nil || !file.Mode().IsRegular() || !expired(file) {
			continue
		}
		if failure := root.Remove(name); !errors.Is(failure, fs.ErrNotExist) { // Another node may have been first.
			err = errors.Join(err, safe.WithoutPath(failure))
		}
	}
	return err
}
