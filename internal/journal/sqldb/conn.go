package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"time"
)

// A Conn is a connection that is set up for writing. It keeps its prepared statements.
type Conn struct {
	*sql.Conn
	db         *DB
	statements map[string]*sql.Stmt
	plannedAt  time.Time
}

// Connect takes a connection out of the pool, for writing.
func (db *DB) Connect(ctx context.Context) (*Conn, error) {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	c := &Conn{Conn: conn, db: db, statements: map[string]*sql.Stmt{}}
	if _, err := conn.ExecContext(ctx, db.writerSetup); err != nil {
		c.Discard()
		return nil, err
	}
	return c, nil
}

// Discard closes the connection, and so rolls back whatever it has not committed.
func (c *Conn) Discard() {
	for _, statement := range c.statements {
		_ = statement.Close()
	}
	// This error makes the pool close the connection instead of keeping it.
	_ = c.Raw(func(any) error { return driver.ErrBadConn })
}

func (c *Conn) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if statement, ok := c.statements[query]; ok {
		return statement, nil
	}
	statement, err := c.PrepareContext(ctx, c.db.rebind(query))
	if err == nil {
		c.statements[query] = statement
	}
	return statement, err
}

// Each runs a query at once, ahead of any statements that a [Tx] has queued.
func (c *Conn) Each(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	statement, err := c.prepare(ctx, query)
	if err != nil {
		return fmt.Errorf("journal: %w", err)
	}
	return scanAll(ctx, statement, scan, args)
}
