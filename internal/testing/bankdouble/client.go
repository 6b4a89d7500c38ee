package bankdouble

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Client is the bank's transfer program, in an account's folder.
type Client struct {
	Bank   *Bank
	Folder string // holds out and in

	delivered int
}

// Collect uploads whatever lies in out, under any name and whole or not, and leaves no trace of it there.
func (c *Client) Collect() error {
	out := filepath.Join(c.Folder, "out")
	entries, err := os.ReadDir(out)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		err = errors.Join(err, c.collect(filepath.Join(out, entry.Name())))
	}
	return err
}

func (c *Client) collect(path string) error {
	// Taking the file first means that a second one of the same name is found next time, and not deleted unread.
	taken := filepath.Join(c.Folder, "client.sending")
	if err := os.Rename(path, taken); err != nil {
		return err
	}
	remessa, err := os.ReadFile(taken)
	if err != nil {
		return err
	}
	if err := c.Bank.Upload(remessa); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.Remove(taken)
}

// Deliver puts the bank's new retornos in the folder in, each one whole.
func (c *Client) Deliver() error {
	for _, retorno := range c.Bank.Retornos() {
		c.delivered++
		arriving := filepath.Join(c.Folder, "client.receiving")
		if err := os.WriteFile(arriving, retorno, 0o600); err != nil {
			return err
		}
		if err := os.Rename(arriving, filepath.Join(c.Folder, "in", fmt.Sprintf("MOV%06d.RET", c.delivered))); err != nil {
			return err
		}
	}
	return nil
}
