package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/remessa/remessa/broker"
)

// A table holds the blocks of one lane.
type table struct {
	lane                    broker.Lane
	name                    string
	put, get, remove, after *sql.Stmt
}

func (t *table) prepare(ctx context.Context, db *sql.DB) error {
	for statement, query := range map[**sql.Stmt]string{
		&t.put:    putBlock,
		&t.get:    `SELECT data FROM %s WHERE id = ?`,
		&t.remove: `DELETE FROM %s WHERE id = ?`,
		&t.after:  `SELECT id, count, data FROM %s WHERE id > ? ORDER BY id`,
	} {
		var err error
		if *statement, err = db.PrepareContext(ctx, fmt.Sprintf(query, t.name)); err != nil {
			return err
		}
	}
	return nil
}

const putBlock = `INSERT OR REPLACE INTO %s VALUES (?, ?, ?)`

// store writes the encoder's block, if it has begun one, with a putBlock statement.
func store(ctx context.Context, put *sql.Stmt, id int64, e *encoder) error {
	count := e.count
	if count == 0 {
		return nil
	}
	_, err := put.ExecContext(ctx, id, count, e.finish())
	return err
}

// read returns the blocks that follow an id, and stops at the one that brings them to enough
// messages. It lists apart the blocks that are damaged.
func (t *table) read(ctx context.Context, d *decoder, after int64, enough int) (page []block, damaged []blockRef, err error) {
	rows, err := t.after.QueryContext(context.WithoutCancel(ctx), after)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	for enough > 0 && rows.Next() {
		b := block{blockRef: blockRef{lane: t.lane}}
		var data sql.RawBytes
		if err := rows.Scan(&b.id, &b.count, &data); err != nil {
			return nil, nil, err
		}
		b.messages, err = d.decode(data)
		if err != nil || b.count == 0 || len(b.messages) != b.count || slices.ContainsFunc(b.messages, func(m stored) bool { return m.id > b.id }) {
			damaged = append(damaged, b.blockRef)
			continue
		}
		page = append(page, b)
		enough -= b.count
	}
	return page, damaged, rows.Err()
}

// read is [table.read], and drops the damaged blocks. A message only names a payment, and the
// scheduler publishes again those whose message is lost.
func (q *Queue) read(ctx context.Context, l *lane, d *decoder, after int64, enough int) ([]block, error) {
	page, damaged, err := l.read(ctx, d, after, enough)
	for _, b := range damaged {
		err := q.commits.Submit(ctx, job{write: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.StmtContext(ctx, l.remove).ExecContext(ctx, b.id)
			return err
		}})()
		if err != nil {
			return nil, err
		}
		l.waiting.Add(-int64(b.count))
		q.logDropped(b)
	}
	return page, err
}

func (q *Queue) logDropped(b blockRef) {
	q.Log.Error("a block of the embedded queue is damaged, and was dropped; its unfinished payments will be published again",
		"queue", tableNames[b.lane], "block", b.id, "messages", b.count)
}

// removeFrom takes messages out of a block, and deletes it if none is left.
func (q *Queue) removeFrom(ctx context.Context, b blockRef, ids []int64) error {
	t, tx := &q.lanes[b.lane].table, &q.tx
	slices.Sort(ids)
	if ids = slices.Compact(ids); len(ids) < b.count {
		var data []byte
		err := tx.StmtContext(ctx, t.get).QueryRowContext(ctx, b.id).Scan(&data)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		messages, err := tx.decode(data)
		if err != nil {
			q.logDropped(b)
		}
		for i := range messages {
			if _, removed := slices.BinarySearch(ids, messages[i].id); !removed {
				tx.add(&messages[i])
			}
		}
		if tx.count > 0 {
			return store(ctx, tx.StmtContext(ctx, t.put), b.id, &tx.encoder)
		}
	}
	_, err := tx.StmtContext(ctx, t.remove).ExecContext(ctx, b.id)
	return err
}
