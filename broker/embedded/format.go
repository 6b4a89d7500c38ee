package embedded

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"

	"github.com/klauspost/compress/s2"
)

// version is that of the stored format, kept in SQLite's user_version. The
// first release left zero there, and its files are format 1.
const version = 3

const createQueue = `
CREATE TABLE queue (
	lane INTEGER NOT NULL, id INTEGER NOT NULL, published_at INTEGER NOT NULL,
	message_id TEXT NOT NULL, correlation_id TEXT NOT NULL,
	PRIMARY KEY (lane, id)
) WITHOUT ROWID;
-- For each lane, the highest id that a consumer may have seen. Check writes the row of lane -1.
CREATE TABLE IF NOT EXISTS lent (lane INTEGER PRIMARY KEY, id INTEGER NOT NULL);
PRAGMA user_version = 3;`

// fromFormat1 also runs on a new file, which has no version either. The first release reads no
// version, and would make "messages" again and see an empty queue. A view under that name,
// without its columns, makes that release refuse the file.
const fromFormat1 = `
CREATE TABLE IF NOT EXISTS messages (lane, id, published_at, message_id, correlation_id);
INSERT INTO queue SELECT lane, id, published_at, message_id, correlation_id FROM messages;
DROP TABLE messages;
CREATE VIEW messages AS SELECT 2 AS format;`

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
	if _, err := tx.ExecContext(ctx, createQueue); err != nil {
		return err
	}
	if found == 2 {
		err = fromFormat2(ctx, tx)
	} else {
		_, err = tx.ExecContext(ctx, fromFormat1)
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

// fromFormat2 unpacks a table for each lane, in which a row held a block of messages.
func fromFormat2(ctx context.Context, tx *sql.Tx) error {
	rows, err := tx.QueryContext(ctx, `SELECT 0, data FROM items UNION ALL SELECT 1, data FROM express UNION ALL SELECT 2, data FROM dead_letters`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var lane int64
		var block []byte
		if err := rows.Scan(&lane, &block); err != nil {
			return err
		}
		for _, m := range decodeBlock(block) {
			// Damage may have given two messages one id.
			_, err := tx.ExecContext(ctx, insertMessage+` ON CONFLICT DO NOTHING`, lane, m.id, m.publishedAt, m.ID, m.CorrelationID)
			if err != nil {
				return err
			}
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `DROP TABLE items; DROP TABLE express; DROP TABLE dead_letters`)
	return err
}

// decodeBlock reads a block of format 2, which is compressed with S2. Each message is five varints
// (its id, its time and the lengths of its three fields), and then those fields. A damaged block is
// read as far as it goes: the scheduler publishes again any payment whose message is lost.
func decodeBlock(block []byte) (messages []stored) {
	const maxBlockBytes = 64 << 20 // A damaged block may claim to hold gigabytes.
	if size, _ := s2.DecodedLen(block); size > maxBlockBytes {
		return nil
	}
	for rest, _ := s2.Decode(nil, block); len(rest) > 0; {
		var head [5]int64
		for i := range head {
			n, size := binary.Varint(rest)
			if size <= 0 {
				return messages
			}
			head[i], rest = n, rest[size:]
		}
		var fields [3]string
		for i, length := range head[2:] {
			if length < 0 || length > int64(len(rest)) {
				return messages
			}
			fields[i], rest = string(rest[:length]), rest[length:]
		}
		m := stored{id: head[0], publishedAt: head[1]}
		m.ID, m.CorrelationID = fields[0], fields[1]
		messages = append(messages, m)
	}
	return messages
}
