package journal

import (
	"context"
	"embed"
	"fmt"

	"github.com/remessa/remessa/internal/journal/sqldb"
)

// format is the version of the schema, and of everything stored in it. Each has its file
// in migrations, which never changes once it is released.
const format = 3

//go:embed migrations/*.sql
var migrations embed.FS

// upgrade creates or migrates the journal in one transaction, so that a crash
// leaves it as it was, and no other process sees it half done. It has no time
// limit, since it may rewrite every payment.
func (j *Journal) upgrade(ctx context.Context, options *Options) error {
	if !j.IsRemote() {
		ctx = context.WithoutCancel(ctx) // See sqldb.DB.WithTimeout.
	}
	t, err := j.newTx(ctx)
	if err != nil {
		return err
	}
	t.Unqueued = true
	if err := t.Begin(); err != nil {
		return err
	}
	if err := t.LockSchema(); err != nil {
		return err
	}
	found, err := t.format()
	if err != nil {
		return err
	}
	switch {
	case found != 0:
		err = t.identify(options.Sandbox)
	case options.MustExist:
		err = ErrOtherJournal
	default:
		err = t.create(options.Sandbox)
	}
	if err != nil {
		return err
	}
	notes, err := t.ownNotes(options)
	if err != nil {
		return err
	}
	if err := t.migrate(found, options); err != nil {
		return fmt.Errorf("migrate the journal from format %d, which it still has: %w", found, err)
	}
	if err := t.nameRail(options.Rail); err != nil {
		return err
	}
	if err := t.checkNotes(notes, options); err != nil {
		return err
	}
	before := t.head
	if err := t.recoverIfRestored(notes, options); err != nil {
		return err
	}
	if err := t.recordLastRail(options.Rail); err != nil {
		return err
	}
	purged, err := sqldb.Column[int64](ctx, t, `SELECT value FROM counters WHERE name = ?`, format1KeysCounter)
	if err != nil {
		return err
	}
	j.hasFormat1Keys = len(purged) > 0
	return t.finish(&before)
}

// format returns the journal's format, or zero if there is no journal yet.
func (t *tx) format() (int, error) {
	exists, err := t.HasTable(t.Ctx, t, "journal")
	if !exists {
		return 0, err
	}
	found, err := sqldb.Value[int](t.Ctx, t, `SELECT version FROM journal`)
	if fenced := fenceErrors[found]; fenced != nil {
		return 0, fenced
	}
	if found > format {
		return 0, fmt.Errorf("the journal has format %d, from a newer release; this one reads up to format %d, and has left it untouched",
			found, format)
	}
	return found, err
}

func (t *tx) create(sandbox bool) error {
	if err := t.runScript(1); err != nil {
		return fmt.Errorf("create the journal: %w", err)
	}
	t.id = newID()
	return t.Exec(`INSERT INTO journal (version, id, sandbox) VALUES (1, ?, ?)`, t.id, sandbox)
}

// identify must not lock the journal's row. An older process's writer would wait
// for it while holding the table, which a migration needs next: a deadlock.
// Altering the table is what waits for those writers, and keeps them out.
func (t *tx) identify(sandbox bool) error {
	type identity struct {
		id      string
		sandbox bool
	}
	found, err := sqldb.One(t.Ctx, t, func(i *identity) []any { return []any{&i.id, &i.sandbox} },
		`SELECT id, sandbox FROM journal`)
	if err != nil {
		return err
	}
	if found.sandbox != sandbox {
		return fmt.Errorf("the journal was created for %s, and this rail is for %s: use another journal",
			purposeOf(found.sandbox), purposeOf(sandbox))
	}
	t.id = found.id
	return nil
}

func purposeOf(sandbox bool) string {
	if sandbox {
		return "a sandbox"
	}
	return "real money"
}

// migrate runs every script first. What the scripts cannot do is then done in
// Go, which knows only today's schema.
func (t *tx) migrate(found int, options *Options) error {
	if found != 0 && found < format {
		options.Log.Info("migrating the journal; a crash now loses nothing", "from", found, "to", format)
	}
	for next := max(found, 1) + 1; next <= format; next++ {
		if err := t.runScript(next); err != nil {
			return err
		}
	}
	if err := t.lockAndReadHead(); err != nil {
		return err
	}
	if err := t.convert(found, options); err != nil {
		return err
	}
	return t.Exec(`UPDATE journal SET version = ?`, format)
}

// convert adds the checksums before anything reads a payment or a file, since every read verifies them.
func (t *tx) convert(found int, options *Options) error {
	var steps []func() error
	switch found {
	case 0, 1:
		steps = append(steps, t.moveDetails, t.addChunkChecksums, t.addPaymentChecksums, func() error { return t.convertFormat1(options) })
	case 2:
		steps = append(steps, t.addChunkChecksums, t.addPaymentChecksums, t.hashEarlierSheets)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) runScript(number int) error {
	script, err := migrations.ReadFile(fmt.Sprintf("migrations/%d.sql", number))
	if err != nil {
		return err
	}
	return t.ExecScript(string(script))
}
