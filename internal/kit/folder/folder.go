// Package folder opens folders that someone untrusted can write in.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// SharedMode opens a folder to the daemon's group, and gives that group whatever is made in it.
const SharedMode = 0o770 | fs.ModeSetgid

// ErrNotAFolder means that a link or a file stands where a folder should.
var ErrNotAFolder = errors.New("a link or a file is in the folder's place")

// A Place is where a folder is.
type Place struct {
	// Base comes from the settings, and may be a link.
	Base string
	// Below are the names that lead from Base to the folder. None may be a link, even to somewhere under Base.
	Below []string
}

// Path is for watching the folder. Nothing may be opened by it.
func (p Place) Path() string { return filepath.Join(p.Base, filepath.Join(p.Below...)) }

// Open returns the folder, which the caller closes.
func (p Place) Open() (*os.Root, error) { return p.open(false) }

// OpenOrMake is Open, but makes what is missing of a folder that is below its base.
func (p Place) OpenOrMake() (*os.Root, error) {
	root, err := p.Open()
	if len(p.Below) == 0 || !errors.Is(err, fs.ErrNotExist) {
		return root, err
	}
	if err := os.MkdirAll(p.Base, 0o750); err != nil {
		return nil, err
	}
	return p.open(true)
}

func (p Place) open(makeMissing bool) (*os.Root, error) {
	root, err := os.OpenRoot(p.Base)
	if err != nil {
		return nil, err
	}
	for i, name := range p.Below {
		// If it cannot be made, that explains why it cannot be opened.
		var notMade error
		if makeMissing {
			notMade = root.Mkdir(name, 0o750)
		}
		child, err := openChild(root, name)
		_ = root.Close()
		if errors.Is(err, fs.ErrNotExist) && notMade != nil {
			return nil, notMade
		}
		if err != nil {
			return nil, err
		}
		root = child
		if makeMissing && notMade == nil && i == len(p.Below)-1 {
			if err := root.Chmod(".", SharedMode); err != nil {
				return nil, errors.Join(err, root.Close())
			}
		}
	}
	return root, nil
}

// openChild refuses a link, which [os.Root] would follow as long as it stays inside.
func openChild(parent *os.Root, name string) (*os.Root, error) {
	seen, err := parent.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !seen.IsDir() {
		return nil, ErrNotAFolder
	}
	child, err := parent.OpenRoot(name + "/.") // With the dot, a FIFO that is put there now fails and does not block.
	if err != nil {
		return nil, err
	}
	opened, err := child.Stat(".")
	if err == nil && !os.SameFile(seen, opened) {
		err = ErrNotAFolder
	}
	if err != nil {
		return nil, errors.Join(err, child.Close())
	}
	return child, nil
}

// OpenDir opens a folder inside root. It does not block on a FIFO of that name.
func OpenDir(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NONBLOCK, 0)
}

// List returns the entries of a folder inside root, in no order.
func List(root *os.Root, name string) ([]fs.DirEntry, error) {
	dir, err := OpenDir(root, name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}

// IsTemporary reports whether a name is that of a file still being written. It also covers
// the lock files of Excel (~$name) and LibreOffice (.~lock.name#).
func IsTemporary(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{".part", ".tmp", ".filepart"}, strings.ToLower(filepath.Ext(name)))
}
