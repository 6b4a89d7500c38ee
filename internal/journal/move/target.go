package move

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/kit/crashpoint"
)

// clearTarget removes what an unfinished move of this journal has left, and refuses anything else.
// Even a journal with no batch may have customers, or a daemon that is about to accept one.
func (m *Move) clearTarget(ctx context.Context, from, to fence) error {
	switch {
	case to.Format == 0:
		return nil
	case to.Format != migrate.Arriving:
		return fmt.Errorf("%s holds a journal already, as it does once a daemon has been started on it; a move needs one that is empty", m.target.place)
	case to.ID != from.ID:
		return fmt.Errorf("%s holds an unfinished move of another journal", m.target.place)
	}
	names, err := m.tableNames(ctx)
	if err != nil {
		return err
	}
	return m.target.whileAt(ctx, to.move, func() error {
		return m.target.exec(ctx, append(to.lift(), `DROP TABLE IF EXISTS `+quoteNames(names...))...)
	})
}

// createTarget makes the tables as [journal.Open] would, but never shows them without the fence.
func (m *Move) createTarget(ctx context.Context, f fence) error {
	t := m.target.conn.NewTx(ctx)
	t.Unqueued = true
	return m.target.transact(ctx, func() error {
		// This fails if a daemon has made a journal since the target was found empty.
		if err := errors.Join(t.LockSchema(), migrate.Create(t, f.ID, f.Sandbox)); err != nil {
			return m.target.named(err)
		}
		return m.target.exec(ctx, f.raise()...)
	})
}

// fillTarget copies and verifies every table in one transaction.
func (m *Move) fillTarget(ctx context.Context, f fence) (digests []TableDigest, err error) {
	// No node is running. One that was killed would seem alive for a while, with its leases and its queue.
	if err := m.source.exec(ctx, `DELETE FROM nodes`); err != nil {
		return nil, err
	}
	err = m.target.whileAt(ctx, f.move, func() error {
		if err := m.target.exec(ctx, f.lift()...); err != nil {
			return err
		}
		tables, err := m.tables(ctx)
		if err != nil {
			return err
		}
		var names []string
		for _, table := range tables {
			if err := m.copyTable(ctx, table); err != nil {
				return fmt.Errorf("copy table %s: %w", table.name, err)
			}
			crashpoint.Reach(crashpoint.InMove)
			names = append(names, table.name)
		}
		if digests, err = m.verify(ctx, tables); err != nil {
			return err
		}
		return m.target.exec(ctx, slices.Concat([]string{`ANALYZE ` + quoteNames(names...)}, f.raise())...)
	})
	return digests, err
}

// fenceUnusedTarget fences the target again, if it still equals the source.
func (m *Move) fenceUnusedTarget(ctx context.Context, from fence) (fence, error) {
	to := from
	to.Format = migrate.Arriving
	err := m.target.whileAt(ctx, "", func() error {
		// The source is read as it was before its fence, which stays.
		if err := m.source.begin(ctx); err != nil {
			return err
		}
		if err := m.source.exec(ctx, from.lift()...); err != nil {
			return err
		}
		tables, err := m.tables(ctx)
		if err != nil {
			return err
		}
		_, err = m.verify(ctx, tables)
		if errors.Is(err, errDiffers) {
			return fmt.Errorf("the journal has been used since it was moved, and the SQLite file does not know what it paid: %w", err)
		}
		if err != nil {
			return err
		}
		return errors.Join(m.source.exec(ctx, `ROLLBACK`), m.target.exec(ctx, to.raise()...))
	})
	return to, err
}
