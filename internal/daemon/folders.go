package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/splitter"
)

func (c *Config) rejectedDir() string { return filepath.Join(c.Data, "rejected") }

func (c *Config) customersRejectedDir() string { return filepath.Join(c.Data, "rejected-by-customer") }

func (c *Config) customersDir() string { return cmp.Or(c.CustomerFolders, "./customers") }

func (c *Config) foldersOf(name splitter.CustomerName) (inbox, outbox folder.Place) {
	return folder.Place{Base: c.customersDir(), Below: []string{string(name), "inbox"}},
		folder.Place{Base: c.customersDir(), Below: []string{string(name), "outbox"}}
}

// deliversToCustomers is [Config.delivers] for the customers' outboxes.
func (c *Config) deliversToCustomers() bool {
	return c.has(roleIngest) || c.DatabaseURL == "" || c.CustomerFolders != ""
}

// validateCustomerFolders keeps the customers' folders out of the institution's, and the institution's out of theirs.
func (c *Config) validateCustomerFolders() {
	customers := c.customersDir()
	for _, own := range []string{c.Inbox, c.OutboxDir()} {
		c.require(!isWithin(customers, own), "CUSTOMER_FOLDERS", "must not be inside the inbox or the outbox, which the sender can read")
	}
	for _, own := range []string{c.Inbox, c.OutboxDir(), c.Data} {
		c.require(!isWithin(own, customers), "CUSTOMER_FOLDERS", "must not hold the inbox, the outbox or the data folder: a customer could be given one")
	}
}

func isWithin(path, dir string) bool {
	path, _ = filepath.Abs(path)
	dir, _ = filepath.Abs(dir)
	return strings.HasPrefix(path+"/", dir+"/")
}

// makeFolders closes the data folder to other users, and opens a new inbox and
// outbox to the daemon's group, for the sender's account.
func (c *Config) makeFolders() error {
	if err := errors.Join(os.MkdirAll(c.rejectedDir(), 0o700), os.Chmod(c.Data, 0o700)); err != nil { //nolint:gosec // It is a folder.
		return fmt.Errorf("%sDATA: %w", EnvPrefix, err)
	}
	for _, f := range []struct {
		setting, path string
		used          bool
	}{{"INBOX", c.Inbox, c.has(roleIngest)}, {"OUTBOX", c.OutboxDir(), c.delivers()}} {
		info, err := os.Stat(f.path)
		switch {
		case !f.used:
			continue
		case errors.Is(err, fs.ErrNotExist):
			err = errors.Join(os.MkdirAll(f.path, 0o750), os.Chmod(f.path, folder.SharedMode))
		case err == nil && !info.IsDir():
			err = errors.New("it is not a folder")
		}
		if err != nil {
			return fmt.Errorf("%s%s: %w", EnvPrefix, f.setting, err)
		}
	}
	return nil
}
