package embedded

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/remessa/remessa/broker"
)

// version is that of the stored format, kept in SQLite's user_version. The
// first release left zero there, and its files are format 1.
const version = 2

// deadLane holds the dead letters.
const deadLane broker.Lane = 2

var tableNames = [...]string{broker.Items: "items", broker.Express: "express", deadLane: "dead_letters"}

// format1 is where a new file starts too. The table "lent" holds, for each lane,
// the highest id that a consumer may have seen. Its row -1 is what Check writes.
const format1 = `
CREATE TABLE IF NOT EXISTS messages (
	lane INTEGER NOT NULL, id INTEGER NOT NULL, published_at INTEGER NOT NULL,
	message_id TEXT NOT NULL, correlation_id TEXT NOT NULL, body BLOB,
	PRIMARY KEY (lane, id)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS lent (lane INTEGER PRIMARY KEY, id INTEGER NOT NULL);`

const createLane = `CREATE TABLE %s (id INTEGER PRIMARY KEY, count INTEGER NOT NULL, data BLOB NOT NULL)`

// The first release reads no version, and would make "messages" again and see an
// empty queue. A view under that name, without its columns, makes it refuse the file.
const leaveFormat1 = `
DROP TABLE messages;
CREATE VIEW messages AS SELECT 2 AS format;
PRAGMA user_version = 2;`

// migrate brings a file to this format in one transaction, unless it is from a newer release.
func migrate(ctx context.Context, db *sql.DB) error {
	var found int
	if err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&found); err != nil {
		return err
	}
	switch {
	case found > version:
		return fmt.Errorf("it has format %d, from a newer release; this one reads format %d, and has left it untouched", found, version)
	case found == version:
		return nil
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, format1); err != nil {
		return err
	}
	for l := range tableNames {
		if err := migrateLane(ctx, tx, broker.Lane(l)); err != nil {
			return err
		}
	}
	if _, err := tx.ExecContext(ctx, leaveFormat1); err != nil {
		return err
	}
	return tx.Commit()
}

func migrateLane(ctx context.Context, tx *sql.Tx, l broker.Lane) error {
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(createLane, tableNames[l])); err != nil {
		return err
	}
	put, err := tx.PrepareContext(ctx, fmt.Sprintf(putBlock, tableNames[l]))
	if err != nil {
		return err
	}
	defer put.Close()
	rows, err := tx.QueryContext(ctx, `
		SELECT id, published_at, message_id, correlation_id, body FROM messages WHERE lane = ? ORDER BY id`, int64(l))
	if err != nil {
		return err
	}
	defer rows.Close()
	var e encoder
	for rows.Next() {
		var m stored
		if err := rows.Scan(&m.id, &m.publishedAt, &m.ID, &m.CorrelationID, &m.Body); err != nil {
			return err
		}
		if e.add(&m); endsBlock(l, &e) {
			if err := store(ctx, put, e.lastID, &e); err != nil {
				return err
			}
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return store(ctx, put, e.lastID, &e)
}
