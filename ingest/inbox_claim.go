package ingest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/remessa/remessa/internal/safe"
)

// abandonedAfter is when another node's claim is taken to be a dead node's.
const abandonedAfter = 15 * time.Second

// A claim is a hidden folder in the inbox that holds one file under its own
// name. It names one arrival, so answering it twice gives the same answer.
type claim struct {
	at  time.Time
	tag string
}

var claimPattern = regexp.MustCompile(`^\.claimed-(\d{13})-([a-z2-7]{8})$`)

func (c claim) String() string { return fmt.Sprintf(".claimed-%013d-%s", c.at.UnixMilli(), c.tag) }

func parseClaim(name string) (claim, bool) {
	groups := claimPattern.FindStringSubmatch(name)
	if groups == nil {
		return claim{}, false
	}
	ms, _ := strconv.ParseInt(groups[1], 10, 64)
	return claim{at: time.UnixMilli(ms), tag: groups[2]}, true
}

// claim moves a file out of the sender's way, and out of other nodes' sight.
func (in *Inbox) claim(path string) (c claim, claimed string, err error) {
	if c, already := parseClaim(filepath.Base(filepath.Dir(path))); already {
		return c, path, nil
	}
	c = claim{at: time.Now(), tag: strings.ToLower(rand.Text()[:8])}
	dir := filepath.Join(in.Dir, c.String())
	if err := os.Mkdir(dir, 0o750); err != nil {
		return c, "", err
	}
	claimed = filepath.Join(dir, filepath.Base(path))
	if err := os.Rename(path, claimed); err != nil {
		_ = os.Remove(dir)
		if errors.Is(err, fs.ErrNotExist) {
			err = errGone
		}
		return c, "", err
	}
	return c, claimed, nil
}

// keepRejected moves a file to the rejected folder, under its own name if that is free.
func (in *Inbox) keepRejected(c claim, claimed string) error {
	name := safe.FileName(filepath.Base(claimed), 240)
	target := filepath.Join(in.RejectedDir, name)
	if _, err := os.Lstat(target); err == nil {
		target += "." + c.tag
	}
	// Retention counts from now, not from when the sender wrote it.
	defer func() { _ = os.Chtimes(target, time.Time{}, time.Now()) }()
	err := os.Rename(claimed, target)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	info, err := os.Lstat(claimed)
	if err != nil {
		return err
	}
	if info.Size() > MaxBytes {
		// Copying it across could fill the journal's disk.
		return os.Rename(claimed, filepath.Join(in.Dir, ".too-large-"+c.tag))
	}
	if err := copyFile(claimed, info, target); err != nil {
		_ = os.Remove(target)
		return err
	}
	return os.Remove(claimed)
}

func copyFile(from string, seen fs.FileInfo, to string) error {
	source, err := openSame(from, seen)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}

// DropRejected removes the rejected files last written before a time.
func (in *Inbox) DropRejected(before time.Time) error {
	entries, err := os.ReadDir(in.RejectedDir)
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, safe.WithoutPath(os.Remove(filepath.Join(in.RejectedDir, entry.Name()))))
		}
	}
	return err
}
