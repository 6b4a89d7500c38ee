package move

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
)

var errDiffers = errors.New("differs")

// A TableDigest stands for every value of a table.
type TableDigest struct {
	Table string
	Rows  int64
	// Sum adds up the rows' SHA-256, so that neither database need sort them.
	Sum [sha256.Size / 8]uint64
}

// verify reads every table from both sides, and stops at the first that differs.
func (m *Move) verify(ctx context.Context, tables []*tableInfo) ([]TableDigest, error) {
	var digests []TableDigest
	for _, table := range tables {
		from, to := TableDigest{Table: table.name}, TableDigest{Table: table.name}
		var both errgroup.Group
		both.Go(func() error { return from.read(ctx, m.source, table, func() {}) })
		both.Go(func() error { return to.read(ctx, m.target, table, func() { m.report(Verifying, table, to.Rows) }) })
		if err := both.Wait(); err != nil {
			return nil, fmt.Errorf("verify table %s: %w", table.name, err)
		}
		if from != to {
			return nil, fmt.Errorf("table %s %w: %d rows with digest %016x in SQLite, and %d with %016x in PostgreSQL",
				table.name, errDiffers, from.Rows, from.Sum[0], to.Rows, to.Sum[0])
		}
		digests = append(digests, from)
	}
	return digests, nil
}

func (d *TableDigest) read(ctx context.Context, s *side, table *tableInfo, beforeRow func()) error {
	values, pointers := table.newRow()
	var row []byte
	return s.Each(ctx, func(rows *sql.Rows) error {
		beforeRow()
		err := rows.Scan(pointers...)
		row = row[:0]
		for i := 0; i < len(values) && err == nil; i++ {
			row, err = appendValue(row, values[i])
		}
		hash := sha256.Sum256(row)
		for i := range d.Sum {
			d.Sum[i] += binary.BigEndian.Uint64(hash[8*i:])
		}
		d.Rows++
		return err
	}, table.selectAll())
}

// appendValue encodes a value alike for both databases, and so that no two rows read the
// same. It shares nothing with [forPostgres], whose work it checks.
func appendValue(row []byte, value any) ([]byte, error) {
	switch v := value.(type) {
	case nil:
		return append(row, 'n'), nil
	case bool:
		if v {
			return appendValue(row, int64(1))
		}
		return appendValue(row, int64(0))
	case int64:
		return binary.AppendVarint(append(row, 'i'), v), nil
	case string:
		return append(binary.AppendVarint(append(row, 's'), int64(len(v))), v...), nil
	case []byte:
		return append(binary.AppendVarint(append(row, 's'), int64(len(v))), v...), nil
	}
	return nil, fmt.Errorf("a journal holds no %T", value)
}
