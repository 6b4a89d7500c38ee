package rig

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Site is a daemon's folders and settings, which outlive its processes.
type Site struct {
	t                        testing.TB
	Dir, Inbox, Outbox, Data string
	Env                      []string

	logsShown int
}

// Token is the token of every site.
const Token = "5c1f9be07a4d38e2b6f04c97d13a8e65" //nolint:gosec // It opens only the daemons of tests.

// SecretOf returns the secret of a named token. It is random enough for a rail that moves real money.
func SecretOf(name string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(name))) }

// NewSite sets up for the sandbox rail, unless env says otherwise.
func NewSite(t testing.TB, env ...string) *Site {
	t.Helper()
	dir := t.TempDir()
	s := &Site{t: t, Dir: dir, Inbox: dir + "/inbox", Outbox: dir + "/outbox", Data: dir + "/data"}
	s.Env = append([]string{
		"REMESSA_RAIL=sandbox", "REMESSA_HTTP_ADDR=127.0.0.1:0", "REMESSA_TOKEN=" + Token, "REMESSA_PAYERS=" + Payer,
		"REMESSA_INBOX=" + s.Inbox, "REMESSA_OUTBOX=" + s.Outbox, "REMESSA_DATA=" + s.Data,
		"REMESSA_CUSTOMER_FOLDERS=" + s.CustomerFolders(), "REMESSA_BANK_FOLDERS=" + dir + "/banks",
		"REMESSA_WEBHOOK_PRIVATE=true", // Every [Endpoint] is on loopback.
	}, env...)
	return s
}

// Drop puts a whole file in the inbox.
func (s *Site) Drop(name string, content []byte) {
	s.t.Helper()
	Must(s.t, os.MkdirAll(s.Inbox, 0o750))
	temporary := filepath.Join(s.Inbox, "."+Name())
	Must(s.t, os.WriteFile(temporary, content, 0o644)) //nolint:gosec // The daemon may be another user.
	Must(s.t, os.Rename(temporary, filepath.Join(s.Inbox, name)))
}

// Answers lists the outbox's files with a prefix and a suffix, in order of name.
func (s *Site) Answers(prefix, suffix string) []string {
	return slices.DeleteFunc(List(s.Outbox, prefix, suffix), func(name string) bool { return strings.HasSuffix(name, "-note") })
}

// List lists a folder's entries with a prefix and a suffix, in order of name.
func List(dir, prefix, suffix string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			names = append(names, name)
		}
	}
	return names
}

// AwaitAnswer returns the nth answer, from 1, with a prefix and a suffix.
func (s *Site) AwaitAnswer(prefix, suffix string, n int) string {
	s.t.Helper()
	names := Await(s.t, fmt.Sprintf("%d of %s*%s", n, prefix, suffix), func() ([]string, bool) {
		names := s.Answers(prefix, suffix)
		return names, len(names) >= n
	})
	return string(Read(s.t, s.Outbox, names[n-1]))
}

// AwaitEmptyInbox waits until the inbox holds nothing at all.
func (s *Site) AwaitEmptyInbox() {
	s.t.Helper()
	Await(s.t, "an empty inbox", func() ([]string, bool) {
		names := List(s.Inbox, "", "")
		return names, len(names) == 0
	})
}

// CustomerFolders is where the customers' folders are.
func (s *Site) CustomerFolders() string { return s.Dir + "/customers" }

// Of returns the site as a customer sees it: Inbox, Outbox, Drop, Answers and the waits are the customer's.
func (s *Site) Of(customer string) *Site {
	dir := filepath.Join(s.CustomerFolders(), customer)
	return &Site{t: s.t, Dir: s.Dir, Inbox: dir + "/inbox", Outbox: dir + "/outbox", Data: s.Data, Env: s.Env}
}

// AwaitFolders waits until the inbox and the outbox exist.
func (s *Site) AwaitFolders() *Site {
	s.t.Helper()
	for _, dir := range []string{s.Inbox, s.Outbox} {
		Await(s.t, dir, func() (string, bool) {
			_, err := os.Stat(dir)
			return fmt.Sprint(err), err == nil
		})
	}
	return s
}
