package cli

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/journal/move"
)

const moveProgressEvery = 2 * time.Second

type moveCommand struct {
	Undo bool `help:"Go back to the SQLite journal and remove the copy, if no daemon has been started on it."`
}

func (moveCommand) Help() string {
	return `Stop the daemon first. The database must be empty. The copy is verified, and from
then on no daemon starts on the SQLite file. If the command is cut short, run it
again. See "Moving to PostgreSQL" in docs/operator/deploying.md.

Example:

	REMESSA_DATA=/var/lib/remessa/data REMESSA_DATABASE_URL=postgres://remessa@localhost/remessa remessa move`
}

func (c moveCommand) Run(ctx context.Context, t *terminal) error {
	m, err := daemon.ReadConfig(t.environ).Move(slog.New(slog.NewTextHandler(t.err, nil)))
	if err != nil {
		return err
	}
	var shownAt time.Time
	m.Progress = func(p move.Progress) {
		if time.Since(shownAt) >= moveProgressEvery {
			shownAt = time.Now()
			_, _ = fmt.Fprintf(t.err, "%s %s: %d of %d rows\n", p.Step, p.Table, p.Done, p.Total)
		}
	}
	if c.Undo {
		if err := m.Undo(ctx); err != nil {
			return fmt.Errorf("cannot undo the move: %w", err)
		}
		t.printf("The journal is in %s, and not in PostgreSQL. Start the daemon without %sDATABASE_URL.\n", m.At.Path, daemon.EnvPrefix)
		return nil
	}
	copied, err := m.Run(ctx)
	if err != nil {
		return fmt.Errorf("cannot finish the move: %w", err)
	}
	for _, table := range copied {
		t.printf("%-20s %12d rows, with digest %016x on both sides\n", table.Table, table.Rows, table.Sum[0])
	}
	if len(copied) == 0 {
		t.printf("An earlier run copied and verified it.\n")
	}
	t.printf("The journal is in PostgreSQL. Start the daemon with this %sDATABASE_URL; none will start on %s.\n", daemon.EnvPrefix, m.At.Path)
	return nil
}
