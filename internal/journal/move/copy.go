package move

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/remessa/remessa/internal/journal/sqldb"
)

const rowsPerProgress = 1000

// A tableInfo is a table as both catalogues describe it.
type tableInfo struct {
	name string
	rows int64
	// columns and types, which are PostgreSQL's, are in the same order.
	columns, types []string
}

// tableNames lists the source's tables. Those that a running daemon changes come
// first, so that an undo is refused before it has kept that daemon waiting.
func (m *Move) tableNames(ctx context.Context) ([]string, error) {
	return sqldb.Column[string](ctx, m.source, `SELECT name FROM sqlite_master
		WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name NOT IN ('journal', 'nodes'), name`)
}

// tables describes every table of the source, and requires the same columns in the target.
func (m *Move) tables(ctx context.Context) ([]*tableInfo, error) {
	names, err := m.tableNames(ctx)
	if err != nil {
		return nil, err
	}
	type column struct{ table, name, dataType string }
	targetColumns, err := sqldb.All(ctx, m.target, func(c *column) []any { return []any{&c.table, &c.name, &c.dataType} },
		`SELECT table_name, column_name, data_type FROM information_schema.columns
		WHERE table_schema = current_schema() ORDER BY column_name COLLATE "C"`)
	if err != nil {
		return nil, err
	}
	var tables []*tableInfo
	for _, name := range names {
		table := &tableInfo{name: name}
		for _, c := range targetColumns {
			if c.table == name {
				table.columns, table.types = append(table.columns, c.name), append(table.types, c.dataType)
			}
		}
		columns, err := sqldb.Column[string](ctx, m.source, `SELECT name FROM pragma_table_info(?) ORDER BY name`, name)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(columns, table.columns) {
			return nil, fmt.Errorf("table %s has the columns %v in SQLite, and %v in PostgreSQL", name, columns, table.columns)
		}
		if err := m.source.scan(ctx, `SELECT COUNT(*) FROM `+quoteNames(name), &table.rows); err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func quoteNames(names ...string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, pgx.Identifier{name}.Sanitize())
	}
	return strings.Join(quoted, ", ")
}

func (t *tableInfo) selectAll() string {
	return `SELECT ` + quoteNames(t.columns...) + ` FROM ` + quoteNames(t.name)
}

// newRow returns a row's values, and the pointers through which to scan them.
func (t *tableInfo) newRow() (values, pointers []any) {
	values = make([]any, len(t.columns))
	for i := range values {
		pointers = append(pointers, &values[i])
	}
	return values, pointers
}

func (m *Move) report(step Step, table *tableInfo, done int64) {
	if done%rowsPerProgress == 0 {
		m.Progress(Progress{Step: step, Table: table.name, Done: done, Total: table.rows})
	}
}

// copyTable streams a table's rows in one COPY, in place of any that a new journal starts with.
func (m *Move) copyTable(ctx context.Context, table *tableInfo) error {
	if err := m.target.exec(ctx, `TRUNCATE `+quoteNames(table.name)); err != nil {
		return err
	}
	rows, err := m.source.conn.QueryContext(ctx, table.selectAll()) //nolint:rowserrcheck // next returns rows.Err.
	if err != nil {
		return err
	}
	defer rows.Close()
	values, pointers := table.newRow()
	var done int64
	next := func() ([]any, error) {
		m.report(Copying, table, done)
		if !rows.Next() {
			return nil, rows.Err()
		}
		done++
		err := rows.Scan(pointers...)
		for i := 0; i < len(values) && err == nil; i++ {
			if values[i], err = forPostgres(values[i], table.types[i]); err != nil {
				err = fmt.Errorf("row %d, column %s: %w", done, table.columns[i], err)
			}
		}
		return values, err
	}
	return m.target.conn.Raw(func(driverConn any) error {
		conn, _ := driverConn.(*stdlib.Conn)
		_, err := conn.Conn().CopyFrom(ctx, pgx.Identifier{table.name}, table.columns, pgx.CopyFromFunc(next))
		return err
	})
}

// forPostgres gives a value the type of its column, which SQLite does not enforce. Its
// errors do not quote the value, as pgx's would.
func forPostgres(value any, dataType string) (any, error) {
	switch v := value.(type) {
	case nil:
		return value, nil
	case int64:
		switch dataType {
		case "boolean":
			return v != 0, nil
		case "smallint", "integer", "bigint":
			return value, nil
		}
	case []byte:
		if dataType != "bytea" {
			return forPostgres(string(v), dataType)
		}
		if v == nil {
			return []byte{}, nil // An empty blob is not NULL.
		}
		return value, nil
	case string:
		switch {
		case dataType == "bytea":
			return []byte(v), nil
		case !utf8.ValidString(v) || strings.IndexByte(v, 0) >= 0:
			return nil, errors.New("the text is not UTF-8, or has a zero byte")
		case dataType == "text":
			return value, nil
		}
	}
	return nil, fmt.Errorf("found %T, expected %s", value, dataType)
}
