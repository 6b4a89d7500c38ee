package model

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/testing/rig"
)

// scratchDir is in memory where the system allows, since every commit is synced.
func scratchDir() (string, error) {
	dir, err := os.MkdirTemp("/dev/shm", "remessa-model-")
	if err != nil {
		return os.MkdirTemp("", "remessa-model-")
	}
	return dir, nil
}

// emptyJournal is copied for each history, which is quicker than creating the tables.
var emptyJournal = sync.OnceValues(func() ([]byte, error) {
	dir, err := scratchDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "journal")
	j, err := journal.Open(ctx, journal.Location{Path: path}, journal.Options{Now: time.Now, Log: quiet})
	if err == nil {
		err = j.Close()
	}
	content, readErr := os.ReadFile(path)
	return content, errors.Join(err, readErr, os.RemoveAll(dir))
})

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

// newJournal returns where an empty journal is.
func (w *world) newJournal() journal.Location {
	if w.onPostgres {
		return journal.Location{URL: w.newSchema().URL}
	}
	content, err := emptyJournal()
	w.must(err)
	w.must(os.WriteFile(w.path("journal"), content, 0o600))
	return journal.Location{Path: w.path("journal")}
}

// copyJournal returns where a backup of the first journal is, marked as restored.
func (w *world) copyJournal() journal.Location {
	if !w.onPostgres {
		w.must(journal.Backup(ctx, journal.Location{Path: w.path("journal")}, w.path("backup"), w.now))
		return journal.Location{Path: w.path("backup")}
	}
	backup := w.newSchema()
	w.must(w.schemas[0].CopyTo(backup))
	at := journal.Location{URL: backup.URL}
	w.must(journal.MarkRestored(ctx, at, w.now))
	return at
}

func (w *world) newSchema() rig.Schema {
	schema := rig.NewSchema(w.t)
	w.schemas = append(w.schemas, schema)
	return schema
}
