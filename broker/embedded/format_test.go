package embedded_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/remessa/remessa/broker/embedded"
	"github.com/remessa/remessa/internal/kit/sqlite"
	"github.com/remessa/remessa/internal/testing/rig"
)

// firstRelease is a queue with one message, as the first release left it: with no version.
const firstRelease = `
CREATE TABLE messages (
	lane INTEGER NOT NULL, id INTEGER NOT NULL, published_at INTEGER NOT NULL,
	message_id TEXT NOT NULL, correlation_id TEXT NOT NULL, body BLOB,
	PRIMARY KEY (lane, id)
) WITHOUT ROWID;
CREATE TABLE lent (lane INTEGER PRIMARY KEY, id INTEGER NOT NULL);
INSERT INTO messages VALUES (0, 1, 1, 'payment', 'batch', '{}');`

func fileOf(t *testing.T, statements string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "queue.db")
	db, err := sqlite.Open(path)
	rig.Must(t, err)
	_, err = db.ExecContext(t.Context(), statements)
	rig.Must(t, err)
	rig.Must(t, db.Close())
	return path
}

func versionOf(t *testing.T, path string) (version int) {
	t.Helper()
	db, err := sqlite.Open(path)
	rig.Must(t, err)
	rig.Must(t, db.QueryRowContext(t.Context(), `PRAGMA user_version`).Scan(&version))
	rig.Must(t, db.Close())
	return version
}

func TestOpen_RecordsTheFormat(t *testing.T) {
	for name, c := range map[string]struct {
		path     string
		messages int
	}{
		"a new file":          {filepath.Join(t.TempDir(), "queue.db"), 0},
		"the first release's": {fileOf(t, firstRelease), 1},
	} {
		for range 2 {
			q, err := embedded.Open(c.path)
			rig.Must(t, err)
			depth, err := q.Depth(t.Context())
			rig.Must(t, err)
			rig.Must(t, q.Close())
			rig.Equal(t, name+": messages", depth.Items, c.messages)
			rig.Equal(t, name+": format", versionOf(t, c.path), 1)
		}
	}
}

func TestOpen_RefusesANewerFormatUntouched(t *testing.T) {
	path := fileOf(t, `CREATE TABLE other (id INTEGER); PRAGMA user_version = 2;`)
	before := rig.Read(t, path)
	// The second try shows that the first gave up its lock.
	for range 2 {
		_, err := embedded.Open(path)
		if err == nil {
			t.Fatal("it was opened")
		}
		rig.Contains(t, err.Error(), "embedded queue", "format 2, from a newer release", "reads format 1")
	}
	rig.Equal(t, "the file is as it was", bytes.Equal(rig.Read(t, path), before), true)
}
