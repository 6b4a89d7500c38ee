package move

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/migrate"
)

// A fence stands in place of the table named journal, and keeps daemons out. Every release
// refuses its format number, as that of a newer release, and a process that is already running finds
// no head row to read. Of a journal that has no fence, only the identity is set.
type fence struct {
	migrate.Identity
	// move is the same on both sides, and new for each copy, so that a stale copy is never put to use.
	move string
	// place is where the journal goes, for people to read.
	place string
}

// raise returns the statements that put up the fence, and lift those that take it down.
func (f fence) raise() []string {
	return []string{
		`ALTER TABLE journal RENAME TO fenced_journal`,
		fmt.Sprintf(`CREATE TABLE journal AS SELECT %d AS version, %s AS id, %t AS sandbox, %s AS move, %s AS place`,
			f.Format, quoteText(f.ID), f.Sandbox, quoteText(f.move), quoteText(f.place)),
	}
}

func (fence) lift() []string {
	return []string{`DROP TABLE journal`, `ALTER TABLE fenced_journal RENAME TO journal`}
}

func quoteText(s string) string { return `'` + strings.ReplaceAll(s, `'`, `''`) + `'` }

func (f fence) movedElsewhere() error {
	return fmt.Errorf("the journal was moved to %s, and this database does not hold it", f.place)
}

// identify reads a side's fence, or what a journal has in common with one. The format is zero if there is neither.
func (s *side) identify(ctx context.Context) (f fence, err error) {
	if f.Identity, err = migrate.Identify(ctx, s.db, s); err != nil || f.Format != migrate.MovedAway && f.Format != migrate.Arriving {
		return f, err
	}
	err = s.scan(ctx, `SELECT move, place FROM journal`, &f.move, &f.place)
	return f, err
}

// whileAt runs a transaction that has the side to itself, provided that it still has the
// fence of this move or, if move is empty, none.
func (s *side) whileAt(ctx context.Context, move string, run func() error) error {
	return s.transact(ctx, func() error {
		if err := s.exec(ctx, s.lockJournal...); err != nil {
			return err
		}
		found, err := s.identify(ctx)
		if err != nil {
			return err
		}
		if found.move != move {
			return fmt.Errorf("another move has changed %s meanwhile", s.place)
		}
		return run()
	})
}

func (s *side) liftFence(ctx context.Context, move string) error {
	return s.whileAt(ctx, move, func() error { return s.exec(ctx, fence{}.lift()...) })
}

// RequireMoved refuses a PostgreSQL that has no batch while the SQLite file has some, since
// a daemon there would pay them again. A sandbox's journal does not stand in the way of
// real money, nor the reverse.
func RequireMoved(ctx context.Context, at journal.Location, sandbox bool) error {
	if _, err := os.Stat(at.Path); at.URL == "" || errors.Is(err, os.ErrNotExist) {
		return nil
	}
	to, used, err := inspect(ctx, journal.Location{URL: at.URL})
	if err != nil || used || to.Format == migrate.Arriving {
		return err
	}
	from, used, err := inspect(ctx, journal.Location{Path: at.Path})
	switch {
	case err != nil || !used || from.Sandbox != sandbox:
		return err
	case from.Format == migrate.MovedAway:
		return from.movedElsewhere()
	}
	return fmt.Errorf("it knows none of the payments in %s, and would pay them again: "+
		"run `remessa move`, or to start with no history, use another data folder", at.Path)
}

// inspect identifies a journal, and reports whether it has any batch.
func inspect(ctx context.Context, at journal.Location) (f fence, used bool, err error) {
	s, err := openSide(ctx, at)
	if err != nil {
		return f, false, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if f, err = s.identify(ctx); err != nil || f.Format == 0 {
		return f, false, err
	}
	err = s.scan(ctx, `SELECT EXISTS (SELECT 1 FROM batches)`, &used)
	return f, used, err
}
