package embedded_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"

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
			rig.Equal(t, name+": messages", depth.Messages[broker.Items], c.messages)
			rig.Equal(t, name+": format", versionOf(t, c.path), 3)
		}
	}
}

func TestOpen_RefusesANewerFormatUntouched(t *testing.T) {
	path := fileOf(t, `CREATE TABLE other (id INTEGER); PRAGMA user_version = 4;`)
	before := rig.Read(t, path)
	// The second try shows that the first gave up its lock.
	for range 2 {
		_, err := embedded.Open(path)
		if err == nil {
			t.Fatal("it was opened")
		}
		rig.Contains(t, err.Error(), "embedded queue", "format 4, from a newer release", "reads format 3")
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
	// A column under another name makes the first try fail halfway, as a crash might.
	path := fileOf(t, firstRelease+manyMessages+`ALTER TABLE messages RENAME correlation_id TO other;`)
	if _, err := embedded.Open(path); err == nil {
		t.Fatal("it was opened")
	}
	rig.Equal(t, "format", versionOf(t, path), 0)
	rig.Must(t, execute(t, path, `ALTER TABLE messages RENAME other TO correlation_id`))

	q := open(t, path)
	rig.Equal(t, "depth", q.depth(), broker.Depth{Messages: [broker.LaneCount]int{broker.Items: 800, broker.Express: 100}, Dead: 100})
	for i, d := range q.receive(broker.Items, span(1, 800)...) {
		rig.Equal(t, "redelivered", d.Redelivered, i < 300)
	}
	q.publish(broker.Express, 1001)
	q.receive(broker.Express, append(span(801, 900), 1001)...)
	rig.Equal(t, "the older dead letters", q.dropDeadLetters(time.UnixMilli(951)), fmt.Sprint(span(901, 950)))
}

func TestTheFirstReleaseRefusesALaterFormat(t *testing.T) {
	path := fileOf(t, firstRelease)
	// What that release runs as it opens a file.
	const opening = `
		CREATE TABLE IF NOT EXISTS messages (lane INTEGER, id INTEGER);
		SELECT COUNT(*), COALESCE(MAX(id), 0), COALESCE((SELECT id FROM lent WHERE lane = 0), 0) FROM messages WHERE lane = 0`
	rig.Must(t, execute(t, path, opening))
	open(t, path).close()
	rig.Contains(t, fmt.Sprint(execute(t, path, opening)), "no such column")
}

func TestOpen_MigratesFormat2Whole(t *testing.T) {
	// A message is its id, its time and three lengths, each doubled as varints are, and then its fields.
	block := func(ids ...byte) (plain []byte) {
		for _, id := range ids {
			plain = fmt.Appendf(append(plain, 2*id, 2*id, 2*1, 2*5, 2*9), "%dbatchbody of %[1]d", id)
		}
		return s2.Encode(nil, plain)
	}
	path := fileOf(t, fmt.Sprintf(`
		CREATE TABLE items (id INTEGER PRIMARY KEY, count INTEGER NOT NULL, data BLOB NOT NULL);
		CREATE TABLE express AS SELECT * FROM items;
		CREATE TABLE dead_letters AS SELECT * FROM items;
		CREATE TABLE lent (lane INTEGER PRIMARY KEY, id INTEGER NOT NULL);
		INSERT INTO lent VALUES (0, 3);
		INSERT INTO items VALUES (4, 2, x'%x'), (5, 1, x'ff'), (6, 1, x'%x');
		INSERT INTO express VALUES (7, 1, x'%x');
		INSERT INTO dead_letters VALUES (1, 1, x'%x'), (2, 1, x'%x');
		PRAGMA user_version = 2;`, block(3, 4), block(6), block(7), block(1), block(2)))

	q := open(t, path)
	rig.Equal(t, "depth, without the damaged block", q.depth(), broker.Depth{Messages: [broker.LaneCount]int{broker.Items: 3, broker.Express: 1}, Dead: 2})
	for i, d := range q.receive(broker.Items, 3, 4, 6) {
		rig.Equal(t, "redelivered", d.Redelivered, i == 0)
	}
	q.publish(broker.Express, 8)
	q.receive(broker.Express, 7, 8)
	rig.Equal(t, "the older dead letter", q.dropDeadLetters(time.UnixMilli(2)), "[1]")
}
