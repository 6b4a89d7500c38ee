package rig

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Databases names the folders of a fixture, one for each database.
var Databases = []string{"sqlite", "postgres"}

// A Fixture is a copy of the journal and the queue that an earlier release wrote.
type Fixture struct {
	// Env points a daemon at the copy, and at Bank.
	Env []string
	// Data is the data folder. URL is empty for SQLite.
	Data, URL string
	// Bank knows the keys that were paid, and counts only what it pays from now on.
	Bank *Bank

	dir string
}

// newFixture unpacks a folder of the system tests' testdata, for one of [Databases].
func newFixture(t testing.TB, name, database string) Fixture {
	t.Helper()
	f := Fixture{Data: t.TempDir(), Bank: NewBank(t), dir: filepath.Join(Root(), "internal", "testing", "system", "testdata", name)}
	for _, file := range List(filepath.Join(f.dir, database), "", ".db.gz") {
		Must(t, os.WriteFile(filepath.Join(f.Data, strings.TrimSuffix(file, ".gz")), readGzip(t, f.dir, database, file), 0o600))
	}
	if database == "postgres" {
		f.URL = Database(t)
		Must(t, Exec(f.URL, string(readGzip(t, f.dir, database, "journal.sql.gz"))))
	}
	f.Env = append(f.Bank.Env(), "REMESSA_DATA="+f.Data, "REMESSA_DATABASE_URL="+f.URL)
	return f
}

func readGzip(t testing.TB, path ...string) []byte {
	t.Helper()
	unpacker, err := gzip.NewReader(bytes.NewReader(Read(t, path...)))
	Must(t, err)
	content, err := io.ReadAll(unpacker)
	Must(t, err)
	return content
}
