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
		&t.after:  `SELECT id, data FROM %s WHERE id > ? ORDER BY id`,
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

// read returns the blocks that follow an id, and stops at the one that brings them to enough messages.
func (t *table) read(ctx context.Context, d *decoder, after int64, enough int) ([]block, error) {
	rows, err := t.after.QueryContext(context.WithoutCancel(ctx), after)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var page []block
	for enough > 0 && rows.Next() {
		var (
			id   int64
			data sql.RawBytes
		)
		if err := rows.Scan(&id, &data); err != nil {
			return nil, err
		}
		messages, err := d.decode(data)
		if err != nil {
			return nil, t.damaged(id, err)
		}
		page = append(page, block{blockRef{t.lane, id, len(messages)}, messages})
		enough -= len(messages)
	}
	return page, rows.Err()
}

func (t *table) damaged(id int64, err error) error {
	return fmt.Errorf("block %d of the embedded queue's %s is damaged: %w", id, t.name, err)
}

// removeFrom takes messages out of a block, and deletes it if none is left.
func (t *table) removeFrom(ctx context.Context, tx *transaction, b blockRef, ids []int64) error {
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
			return t.damaged(b.id, err)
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
