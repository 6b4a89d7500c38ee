package journal_test

import (
	"fmt"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/journal/move"
	"github.com/remessa/remessa/internal/kit/sqlite"
	"github.com/remessa/remessa/internal/testing/rig"
)

// newMove prepares to move the stored journal of format 1, migrated.
func newMove(t *testing.T) *move.Move {
	t.Helper()
	m := &move.Move{
		At:       journal.Location{Path: filepath.Join(rig.NewFormat1(t, "sqlite").Data, "journal.db"), URL: rig.Database(t)},
		Options:  journal.Options{Reread: ingest.Items, Now: time.Now, Log: slog.New(slog.DiscardHandler)},
		Progress: func(move.Progress) {},
	}
	rig.Must(t, tryOpen(t, m, journal.Location{Path: m.At.Path}))
	return m
}

func tryOpen(t *testing.T, m *move.Move, at journal.Location) error {
	t.Helper()
	j, err := journal.Open(t.Context(), at, m.Options)
	if err != nil {
		return err
	}
	return j.Close()
}

// requireFailure requires that a move fails, and leaves the source in use and the target not.
func requireFailure(t *testing.T, m *move.Move, target string, parts ...string) error {
	t.Helper()
	_, err := m.Run(t.Context())
	rig.Contains(t, fmt.Sprint(err), parts...)
	rig.Must(t, tryOpen(t, m, journal.Location{Path: m.At.Path}))
	rig.Contains(t, fmt.Sprint(tryOpen(t, m, journal.Location{URL: target})), "has not finished")
	return err
}

func TestMove_RefusesWhatPostgreSQLCannotHold(t *testing.T) {
	t.Parallel()
	m := newMove(t)
	for _, c := range []struct{ change, repair, want string }{
		// PostgreSQL takes it as true, which only the digest shows.
		{`UPDATE answers SET delivered = delivered + 2`, `UPDATE answers SET delivered = delivered - 2`, "table answers differs"},
		{`INSERT INTO counters VALUES ('Ana' || x'ff', 1)`, `DELETE FROM counters WHERE name LIKE 'Ana%'`, "column name: the text is not UTF-8"},
		{`INSERT INTO counters VALUES ('odd', 'Ana')`, `DELETE FROM counters WHERE name = 'odd'`, "column value: found string, expected bigint"},
		{`CREATE TABLE notes (note TEXT)`, `DROP TABLE notes`, "table notes has the columns [note] in SQLite, and []"},
	} {
		execSQLite(t, m.At.Path, c.change)
		err := requireFailure(t, m, m.At.URL, c.want)
		rig.Equal(t, err.Error(), strings.Contains(err.Error(), "Ana"), false)
		execSQLite(t, m.At.Path, c.repair)
	}
	execSQLite(t, m.At.Path, `INSERT INTO chunks VALUES ('empty', 0, x'', 0)`)
	_, err := m.Run(t.Context())
	rig.Must(t, err)
}

func execSQLite(t *testing.T, path, statement string) {
	t.Helper()
	db, err := sqlite.Open(path)
	rig.Must(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	rig.Must(t, err)
	rig.Must(t, db.Close())
}

func TestMove_GoesOnAfterACutConnection(t *testing.T) {
	t.Parallel()
	m := newMove(t)
	direct := m.At.URL
	u, err := url.Parse(direct)
	rig.Must(t, err)
	proxy := rig.NewProxy(t, u.Host)
	u.Host = proxy.Address
	m.At.URL = u.String()
	for step, want := range map[move.Step]string{move.Copying: "copy table", move.Verifying: "verify table"} {
		m.Progress = func(p move.Progress) {
			if p.Step == step && p.Table == "events" {
				proxy.Cut()
			}
		}
		_ = requireFailure(t, m, direct, want)
		proxy.Restore()
	}
	m.Progress = func(move.Progress) {}
	_, err = m.Run(t.Context())
	rig.Must(t, err)
	rig.Must(t, tryOpen(t, m, journal.Location{URL: direct}))
}
