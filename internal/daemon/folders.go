package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

func (c *Config) rejectedDir() string { return filepath.Join(c.Data, "rejected") }

// makeFolders closes the data folder to other users, and opens a new inbox and
// outbox to the daemon's group, for the sender's account.
func (c *Config) makeFolders() error {
	if err := errors.Join(os.MkdirAll(c.rejectedDir(), 0o700), os.Chmod(c.Data, 0o700)); err != nil { //nolint:gosec // It is a folder.
		return fmt.Errorf("%sDATA: %w", EnvPrefix, err)
	}
	for _, folder := range []struct {
		setting, path string
		used          bool
	}{{"INBOX", c.Inbox, c.has(roleIngest)}, {"OUTBOX", c.OutboxDir(), c.delivers()}} {
		info, err := os.Stat(folder.path)
		switch {
		case !folder.used:
			continue
		case errors.Is(err, fs.ErrNotExist):
			err = errors.Join(os.MkdirAll(folder.path, 0o750), os.Chmod(folder.path, 0o770|fs.ModeSetgid))
		case err == nil && !info.IsDir():
			err = errors.New("it is not a folder")
		}
		if err != nil {
			return fmt.Errorf("%s%s: %w", EnvPrefix, folder.setting, err)
		}
	}
	return nil
}
