package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/journal"
)

type backupCommand struct {
	File string `arg:"" help:"Where to write the copy. It must not exist."`
}

func (backupCommand) Help() string {
	return `The copy is consistent, and boots paused: it cannot know what is paid after it
is taken. The command fails, and keeps the copy, if a batch in it is damaged.
See docs/operator/restore.md.

Example:

	REMESSA_DATA=/var/lib/remessa/data remessa backup journal-2027-01-05.db`
}

func (b backupCommand) Run(ctx context.Context, t *terminal) error {
	c := daemon.ReadConfig(t.environ)
	if c.DatabaseURL != "" {
		return errors.New("this journal is in PostgreSQL: use pg_dump, and run `remessa restored` after restoring it")
	}
	if _, err := os.Lstat(b.File); err == nil {
		return fmt.Errorf("%s exists already", b.File)
	}
	return withJournal(c, func(at journal.Location) error {
		if err := journal.Backup(ctx, at, b.File, time.Now()); err != nil {
			return err
		}
		t.printf("Wrote %s. It holds personal data; a daemon that is started on it boots paused.\n", b.File)
		return verifyBackup(ctx, b.File)
	})
}

// verifyBackup leaves a damaged copy in place, since the rest of it may be the only backup there is.
func verifyBackup(ctx context.Context, path string) error {
	damaged, err := journal.Verify(ctx, journal.Location{Path: path})
	if err != nil {
		return fmt.Errorf("verify the copy: %w", err)
	}
	if len(damaged) > 0 {
		return fmt.Errorf("these batches are damaged in the copy, so keep your earlier backups: %s", strings.Join(damaged, ", "))
	}
	return nil
}

type restoredCommand struct{}

func (restoredCommand) Help() string {
	return `Run it after restoring a PostgreSQL journal, or a SQLite one that was not copied
by "remessa backup", and before starting any daemon.

Example:

	REMESSA_DATABASE_URL=postgres://remessa@localhost/remessa remessa restored`
}

func (restoredCommand) Run(ctx context.Context, t *terminal) error {
	return withJournal(daemon.ReadConfig(t.environ), func(at journal.Location) error {
		if err := journal.MarkRestored(ctx, at, time.Now()); err != nil {
			return err
		}
		t.printf("Sending is paused. Start the daemon, check the customers that it has disabled, send again the batches that came since the backup, then run `remessa resume --reason …`.\n")
		return nil
	})
}

func withJournal(c *daemon.Config, use func(journal.Location) error) error {
	if err := c.Err(); err != nil {
		return err
	}
	at := c.JournalLocation()
	if err := c.RequireJournalFile(); at.URL == "" && err != nil {
		return err
	}
	if err := use(at); err != nil {
		return fmt.Errorf("the journal (%s): %w", c.JournalSetting(), err)
	}
	return nil
}

type afreshCommand struct{}

func (afreshCommand) Help() string {
	return `A new journal knows nothing of what the last one paid, and pays any old file that
is sent again. Empty the inbox first. It takes the same settings as "remessa serve",
and changes nothing in a journal that exists.`
}

func (afreshCommand) Run(ctx context.Context, t *terminal) error {
	if err := daemon.ReadConfig(t.environ).StartAfresh(ctx, slog.New(slog.NewTextHandler(t.err, nil))); err != nil {
		return err
	}
	t.printf("The daemon may now start. It knows nothing of what another journal paid: do not send old files again.\n")
	return nil
}
