// Package sqlite opens SQLite files with the settings that durability rests on.
package sqlite

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
)

// Open opens or creates a database that only its owner can read. Every commit
// is synced to disk before it returns.
func Open(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite gives the -wal and -shm files the mode of this one. An existing
	// file is not opened here, since closing it would drop this process's locks.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !os.IsExist(err) {
		return nil, fmt.Errorf("create the database: %w", err)
	}
	// As SQLite's own builds do: a commit need not wait for the file's timestamps.
	// The only error is that this system has no such call, and syncs as before.
	_, _ = sqlite.Fdatasync(true)
	settings := url.Values{"_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(15000)",
		"journal_mode(WAL)",
		"synchronous(FULL)",
		"fullfsync(ON)",
		"secure_delete(ON)",
		"wal_autocheckpoint(4000)",
		"journal_size_limit(67108864)",
		"cache_size(-512)",
	}}
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String())
}
