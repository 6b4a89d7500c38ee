package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Set is files that appear in a folder whole, all or none, and never in the place of another.
type Set struct {
	dir, staging string
	files        []*os.File
}

// NewSet makes the folder if it is missing. The caller must call [Set.Discard].
func NewSet(dir string) (*Set, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	staging, err := os.MkdirTemp(dir, ".writing-")
	return &Set{dir: dir, staging: staging}, err
}

// Create adds a file, which stays hidden until [Set.Commit]. The error is [fs.ErrExist] if the name is taken.
func (s *Set) Create(name string) (*os.File, error) {
	if _, err := os.Lstat(filepath.Join(s.dir, name)); err == nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(s.dir, name), fs.ErrExist)
	}
	file, err := os.OpenFile(filepath.Join(s.staging, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640) //nolint:gosec // The group reads it, as a transfer client must.
	if err == nil {
		s.files = append(s.files, file)
	}
	return file, err
}

// Commit gives the files their names. It links them, since a rename would replace a file that has come meanwhile.
func (s *Set) Commit() error {
	for _, file := range s.files {
		if err := file.Sync(); err != nil {
			return err
		}
	}
	var linked []string
	for _, file := range s.files {
		path := filepath.Join(s.dir, filepath.Base(file.Name()))
		if err := os.Link(file.Name(), path); err != nil {
			for _, path := range linked {
				err = errors.Join(err, os.Remove(path))
			}
			return err
		}
		linked = append(linked, path)
	}
	return nil
}

// Discard closes the files, and removes whatever was not committed.
func (s *Set) Discard() {
	for _, file := range s.files {
		_ = file.Close()
	}
	_ = os.RemoveAll(s.staging)
}
