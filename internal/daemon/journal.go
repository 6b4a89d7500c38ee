package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/move"
)

func (c *Config) journalOptions(now func() time.Time, log *slog.Logger) journal.Options {
	return journal.Options{
		Sandbox: c.sandbox(), OwnWebhook: c.WebhookURL != "", Mail: c.SMTPURL != "", Rail: c.railNames().Name, Reread: ingest.Items, Now: now, Log: log,
		Notes: slices.Collect(maps.Values(c.readNotes(log))), MustExist: c.hasAnswersOfUnknownJournal(), ApprovalFloor: c.ApprovalFloor(),
	}
}

func (c *Config) openJournal(ctx context.Context, notes *noteKeeper, now func() time.Time, log *slog.Logger) (*journal.Journal, error) {
	if err := move.RequireMoved(ctx, c.JournalLocation(), c.sandbox()); err != nil {
		return nil, err
	}
	options := c.journalOptions(now, log)
	options.Node, options.KeepNote = notes.node, notes.keep
	j, err := journal.Open(ctx, c.JournalLocation(), options)
	if errors.Is(err, journal.ErrOtherJournal) {
		err = fmt.Errorf("%w: put that journal or its backup in place or, to start with no history, run `remessa afresh`", err)
	}
	return j, err
}

// requireRailOfBackup keeps a restored journal from being recovered at another rail, which would
// know nothing of what was paid since the backup.
func (c *Config) requireRailOfBackup(ctx context.Context, j *journal.Journal) error {
	controls, err := j.Controls(ctx)
	if err != nil || !controls.Restoring() {
		return err
	}
	last, err := j.LastRail(ctx)
	if err == nil && !c.railNames().Reaches(last) {
		return fmt.Errorf("the journal was restored, and only %s knows what was paid since the backup: set that rail until you have resumed "+
			"or, if this one is the same at a new address, add the old name to %sRAIL_FORMERLY", last, EnvPrefix)
	}
	return err
}

// Move prepares to move the journal in the data folder to PostgreSQL. It needs no rail,
// but one that is set must suit the journal.
func (c *Config) Move(log *slog.Logger) (*move.Move, error) {
	c.require(c.DatabaseURL != "", "DATABASE_URL", "must name the PostgreSQL database that the journal moves to")
	c.validateDatabaseURL()
	if err := c.Err(); err != nil {
		return nil, err
	}
	if err := c.RequireJournalFile(); err != nil {
		return nil, err
	}
	return &move.Move{At: c.JournalLocation(), Options: c.journalOptions(time.Now, log), AnyPurpose: c.Rail == ""}, nil
}

// RequireJournalFile reports an error unless the data folder holds a SQLite journal.
func (c *Config) RequireJournalFile() error {
	if _, err := os.Stat(c.JournalLocation().Path); err != nil {
		return fmt.Errorf("there is no journal in %s (%sDATA): %w", c.Data, EnvPrefix, err)
	}
	return nil
}
