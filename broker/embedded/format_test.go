package embedded_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/remessa/remessa/broker"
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
	rig.Must(t, execute(t, path, statements))
	return path
}

func execute(t *testing.T, path, statements string) error {
	t.Helper()
	db, err := sqlite.Open(path)
	rig.Must(t, err)
	_, err = db.ExecContext(t.Context(), statements)
	rig.Must(t, db.Close())
	return err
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
			rig.Equal(t, name+": format", versionOf(t, c.path), 2)
		}
	}
}

func TestOpen_RefusesANewerFormatUntouched(t *testing.T) {
	path := fileOf(t, `CREATE TABLE other (id INTEGER); PRAGMA user_version = 3;`)
	before := rig.Read(t, path)
	// The second try shows that the first gave up its lock.
	for range 2 {
		_, err := embedded.Open(path)
		if err == nil {
			t.Fatal("it was opened")
		}
		rig.Contains(t, err.Error(), "embedded queue", "format 3, from a newer release", "reads format 2")
	}
	rig.Equal(t, "the file is as it was", bytes.Equal(rig.Read(t, path), before), true)
}

// manyMessages adds to firstRelease, for 1,000 in all: 800 items, of which the
// first 300 were lent, then 100 express and 100 dead letters.
const manyMessages = `
WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
INSERT INTO messages SELECT (i > 800) + (i > 900), i, i, i, 'batch', 'body of ' || i FROM n;
UPDATE messages SET message_id = '1', body = 'body of 1' WHERE id = 1;
INSERT INTO lent VALUES (0, 300);`

func TestOpen_MigratesFormat1Whole(t *testing.T) {
	// A table in the way makes the first try fail after two lanes, as a crash might.
	path := fileOf(t, firstRelease+manyMessages+`CREATE TABLE dead_letters (id INTEGER);`)
	if _, err := embedded.Open(path); err == nil {
		t.Fatal("it was opened")
	}
	rig.Equal(t, "format", versionOf(t, path), 0)
	rig.Must(t, execute(t, path, `DROP TABLE dead_letters`))

	q := open(t, path)
	rig.Equal(t, "depth", q.depth(), broker.Depth{Items: 800, Express: 100, Dead: 100})
	for i, d := range q.receive(broker.Items, span(1, 800)...) {
		rig.Equal(t, "redelivered", d.Redelivered, i < 300)
	}
	q.publish(broker.Express, 1001)
	q.receive(broker.Express, append(span(801, 900), 1001)...)
	rig.Equal(t, "the older dead letters", q.dropDeadLetters(time.UnixMilli(951)), fmt.Sprint(span(901, 950)))
}

func TestTheFirstReleaseRefusesFormat2(t *testing.T) {
	path := fileOf(t, firstRelease)
	// What that release runs as it opens a file.
	const opening = `
		CREATE TABLE IF NOT EXISTS messages (lane INTEGER, id INTEGER);
		SELECT COUNT(*), COALESCE(MAX(id), 0), COALESCE((SELECT id FROM lent WHERE lane = 0), 0) FROM messages WHERE lane = 0`
	rig.Must(t, execute(t, path, opening))
	open(t, path).close()
	rig.Contains(t, fmt.Sprint(execute(t, path, opening)), "no such column")
}

func TestOpen_ReadsABlockOfFormat2(t *testing.T) {
	path := filepath.Join(t.TempDir(), "queue.db")
	open(t, path).close()
	// S2's length and a literal's tag; id 7, time 1 and three lengths; the fields.
	data := "\x14\x4c" + "\x0e\x02\x02\x0a\x12" + "7" + "batch" + "body of 7"
	rig.Must(t, execute(t, path, fmt.Sprintf(`INSERT INTO items VALUES (7, 1, x'%x')`, data)))
	open(t, path).receive(broker.Items, 7)
}
