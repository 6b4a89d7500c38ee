package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/remessa/remessa/internal/journal/archived"
	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/journal/sessions"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
)

const (
	// restoreGap is how many nosso números a restored journal skips, so as not to give out
	// again those that were assigned after the backup.
	restoreGap = 10_000_000
	// restoredCounter exists until [Open] has put the payments in doubt.
	restoredCounter = "restored"
	// recoveredCounter is a stamp. The last recovery from a restore accounts for every [Note] up to it.
	recoveredCounter = "recovered"
)

// MarkRestored pauses a journal that knows nothing of what happened since it
// was copied. It works on every format, and migrates nothing.
func MarkRestored(ctx context.Context, at Location, now time.Time) error {
	return withMaintenanceConn(ctx, at, func(t *tx, format int) error {
		if err := t.Begin(); err != nil {
			return err
		}
		if err := t.markRestored(format, now); err != nil {
			return err
		}
		return t.Commit()
	})
}

func (t *tx) markRestored(format int, now time.Time) error {
	return errors.Join(
		migrate.AlertNodes(t.Tx, format),
		t.Exec(`UPDATE journal SET revision = revision + 1, next_number = next_number + ?,
			paused = TRUE, paused_at = ?, paused_by = ?, pause_reason = ?`, restoreGap, sqldb.Millis(now), payment.ActorRestore, reason.PausedByRestore.With().Stored()),
		t.Exec(`INSERT INTO events SELECT revision, 1, 0, 0, paused_at, paused_by, CAST(? AS TEXT), '', pause_reason FROM journal`,
			string(payment.VerbPause)),
		t.Exec(`DELETE FROM nodes`),
		counters.Set(t.Tx, restoredCounter, sqldb.Millis(now)))
}

// Backup writes a consistent copy of a SQLite journal, marked as restored, to
// a file that must not exist. The copy has the journal's format, so a backup
// that is taken before an upgrade also opens in the older release.
func Backup(ctx context.Context, at Location, path string, now time.Time) (err error) {
	partial := path + ".part"
	file, err := os.OpenFile(partial, os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.Remove(partial)) }()
	if err := file.Close(); err != nil {
		return err
	}
	if err := withMaintenanceConn(ctx, at, func(t *tx, _ int) error { return t.Exec(`VACUUM INTO ?`, partial) }); err != nil {
		return fmt.Errorf("copy the journal: %w", err)
	}
	if err := MarkRestored(ctx, Location{Path: partial}, now); err != nil {
		return err
	}
	return os.Link(partial, path)
}

// withMaintenanceConn calls use with a connection to a journal, which must exist and have
// a known format.
func withMaintenanceConn(ctx context.Context, at Location, use func(t *tx, format int) error) (err error) {
	db, err := sqldb.Open(at)
	if err != nil {
		return err
	}
	j := &Journal{DB: db}
	defer func() {
		j.dropWriter()
		err = errors.Join(err, db.Close())
	}()
	t, err := j.newTx(ctx)
	if err != nil {
		return err
	}
	t.Unqueued = true
	found, err := migrate.Identify(ctx, db, t)
	if err := cmp.Or(err, found.RequireReadable()); err != nil {
		return err
	}
	if found.Format == 0 {
		return errors.New("there is no journal there")
	}
	return use(t, found.Format)
}

// recoverIfRestored distrusts whatever may have changed since the backup. notes has the newest first.
func (t *tx) recoverIfRestored(notes []Note, options *Options) error {
	restored, err := t.Affects(`DELETE FROM counters WHERE name = ?`, restoredCounter)
	if err != nil {
		return err
	}
	if !restored {
		return t.checkCustomersAgainstLateNote(notes, options)
	}
	var newest Note
	if len(notes) > 0 {
		newest = notes[0]
	}
	return errors.Join(
		counters.Set(t.Tx, recoveredCounter, max(newest.Stamp, time.Now().UnixMicro())),
		sessions.EndAll(t.Tx), // Any of them may have been signed out.
		t.checkCustomers(newest, options),
		bankfiles.AssumeAllLeft(t.Tx, options.Now()),
		archived.Distrust(t.Tx),
		t.doubtPayments(options.Now()))
}

func (t *tx) doubtPayments(now time.Time) error {
	if err := t.Exec(`UPDATE batches SET after_restore = TRUE WHERE NOT sealed`); err != nil {
		return err
	}
	const changeable = `state IN ('pending', 'scheduled', 'held', 'refused')`
	batches, err := sqldb.All(t.Ctx, t, headerTargets, selectHeaders+`
		WHERE first IN (SELECT batch FROM tallies WHERE `+changeable+` AND count > 0) ORDER BY first`)
	for _, b := range batches {
		for from := b.First; from <= b.Last() && err == nil; from += rowsPerFetch {
			err = t.markInDoubt(now, `SELECT id FROM payments WHERE id BETWEEN ? AND ? AND `+changeable, from, min(from+rowsPerFetch-1, b.Last()))
		}
	}
	return err
}

func (t *tx) markInDoubt(now time.Time, query string, args ...any) error {
	numbers, err := sqldb.Column[int64](t.Ctx, t, query, args...)
	if err != nil {
		return err
	}
	return t.edit(numbers, func(editor *Editor) error {
		return editor.Each(numbers, func(e *payment.Entry) error { return e.MarkInDoubt(editor.Load, now) })
	})
}

// InDoubt lists the oldest payments that the rail has yet to be asked about, sealed or not.
func (j *Journal) InDoubt(ctx context.Context, limit int) ([]*payment.Entry, error) {
	return j.entries(ctx, j, `WHERE in_doubt ORDER BY id LIMIT ?`, limit)
}

// CountInDoubt counts the payments that the rail has yet to be asked about.
func (s Scoped) CountInDoubt(ctx context.Context) (int, error) {
	return sqldb.Value[int](ctx, s.journal, `SELECT COUNT(*) FROM payments `+s.where()+`in_doubt`, s.args()...)
}

// LastRail returns the rail that the journal was last opened with. A restored journal keeps the
// rail of its backup. Older formats did not record one, so for their backups the result is empty.
func (j *Journal) LastRail(ctx context.Context) (payment.RailName, error) {
	return sqldb.Value[payment.RailName](ctx, j, `SELECT rail FROM journal`)
}

func (t *tx) recordLastRail(rail payment.RailName) error {
	if rail == "" || t.controls.Restoring() {
		return nil
	}
	return t.Exec(`UPDATE journal SET rail = ? WHERE NOT (paused AND paused_by = ?)`, string(rail), payment.ActorRestore)
}
