// Package move takes a journal from SQLite to PostgreSQL, and can undo that.
package move

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/kit/crashpoint"
)

// A Move takes a journal from the SQLite file of a [journal.Location] to its PostgreSQL.
//
// No transaction spans two databases, so it takes four, and at most one side is ever
// without a [fence]:
//
//  1. The target's tables are made, fenced.
//  2. The rows are copied and verified.
//  3. The source is fenced.
//  4. The target's fence is lifted.
//
// After a crash, a move starts over if the source has no fence, and else does only step 4.
// So a fenced source is never copied, and cannot give rise to a second journal.
type Move struct {
	At journal.Location
	// Options are for migrating a source of an older format. Their Sandbox must be the
	// journal's, unless AnyPurpose is set.
	Options    journal.Options
	AnyPurpose bool
	// Progress is called at the start of each table, and every so many rows.
	Progress func(Progress)

	source, target *side
}

// A Step is what a move is doing to a table.
type Step string

// The steps.
const (
	Copying   Step = "copying"
	Verifying Step = "verifying"
)

// Progress says how far a move has come.
type Progress struct {
	Step        Step
	Table       string
	Done, Total int64
}

// Run moves the journal, or finishes a move that was cut short. It returns the
// tables that it copied, which are none if an earlier run did.
func (m *Move) Run(ctx context.Context) (copied []TableDigest, err error) {
	defer func() { err = errors.Join(err, m.close()) }()
	from, to, err := m.open(ctx)
	if err != nil {
		return nil, err
	}
	if from.Format == migrate.MovedAway {
		switch {
		case to.move == from.move:
			return nil, m.target.liftFence(ctx, from.move)
		case to.ID == from.ID && to.move == "":
			return nil, nil
		}
		return nil, from.movedElsewhere()
	}
	if err := from.RequirePurpose(m.Options.Sandbox); err != nil && !m.AnyPurpose {
		return nil, err
	}
	if err := m.clearTarget(ctx, from, to); err != nil {
		return nil, err
	}
	m.Options.Sandbox = from.Sandbox
	if from.Format < migrate.Format {
		if from, err = m.migrateSource(ctx); err != nil {
			return nil, err
		}
	}
	f := fence{Identity: from.Identity, move: rand.Text(), place: m.target.place}
	f.Format = migrate.Arriving
	if err := m.createTarget(ctx, f); err != nil {
		return nil, err
	}
	if copied, err = m.fillTarget(ctx, f); err != nil {
		return nil, err
	}
	crashpoint.Reach(crashpoint.MoveCopied)
	f.Format = migrate.MovedAway
	if err := m.source.transact(ctx, func() error { return m.source.exec(ctx, f.raise()...) }); err != nil {
		return nil, err
	}
	crashpoint.Reach(crashpoint.MoveFenced)
	return copied, m.target.liftFence(ctx, f.move)
}

// Undo puts the SQLite journal back in use and removes the copy, unless the copy has changed.
// It too may be run again after a crash.
func (m *Move) Undo(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, m.close()) }()
	from, to, err := m.open(ctx)
	if err != nil {
		return err
	}
	if from.Format == migrate.MovedAway {
		switch {
		case to.move == from.move:
		case to.ID == from.ID && to.move == "":
			if to, err = m.fenceUnusedTarget(ctx, from); err != nil {
				return err
			}
		default:
			return from.movedElsewhere()
		}
		crashpoint.Reach(crashpoint.MoveFenced)
		if err := m.source.liftFence(ctx, from.move); err != nil {
			return err
		}
		crashpoint.Reach(crashpoint.MoveCopied)
	}
	return m.clearTarget(ctx, from, to)
}

func (m *Move) open(ctx context.Context) (from, to fence, err error) {
	if from, err = m.lockSource(ctx); err != nil {
		return from, to, err
	}
	if m.target, err = openSide(ctx, journal.Location{URL: m.At.URL}); err != nil {
		return from, to, err
	}
	to, err = m.target.identify(ctx)
	return from, to, err
}

func (m *Move) close() error {
	err := errors.Join(m.source.close(), m.target.close())
	m.source, m.target = nil, nil
	return err
}

// lockSource keeps every other process out of the SQLite file until it is closed. It
// fails if one has the file open, even idly, as a daemon of any release does.
func (m *Move) lockSource(ctx context.Context) (from fence, err error) {
	if m.source, err = openSide(ctx, journal.Location{Path: m.At.Path}); err != nil {
		return from, err
	}
	if err := m.source.exec(ctx, `PRAGMA busy_timeout = 0`, `PRAGMA locking_mode = EXCLUSIVE`, `BEGIN EXCLUSIVE`, `COMMIT`); err != nil {
		return from, fmt.Errorf("cannot have the journal alone; stop every process that uses it: %w", err)
	}
	from, err = m.source.identify(ctx)
	switch {
	case err != nil:
		return from, err
	case from.Format == 0:
		return from, fmt.Errorf("there is no journal in %s", m.source.place)
	case from.Format > migrate.Format && from.Format != migrate.MovedAway:
		return from, fmt.Errorf("the journal has format %d, from a newer release", from.Format)
	}
	return from, nil
}

// migrateSource lets go of the source for as long as [journal.Open] needs it.
func (m *Move) migrateSource(ctx context.Context) (fence, error) {
	err := m.source.close()
	m.source = nil
	if err != nil {
		return fence{}, err
	}
	j, err := journal.Open(ctx, journal.Location{Path: m.At.Path}, m.Options)
	if err != nil {
		return fence{}, err
	}
	if err := j.Close(); err != nil {
		return fence{}, err
	}
	from, err := m.lockSource(ctx)
	if err == nil && from.Format == migrate.MovedAway {
		err = from.movedElsewhere()
	}
	return from, err
}
