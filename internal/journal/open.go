package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/splitter"
)

// start creates or migrates the journal, and recovers it if it was restored. All of that is one
// transaction, so that a crash leaves the journal as it was, and no other process sees it half
// done. It has no time limit, since it may rewrite every payment.
func (j *Journal) start(ctx context.Context, options *Options) error {
	if !j.IsRemote() {
		ctx = context.WithoutCancel(ctx) // See sqldb.DB.WithTimeout.
	}
	t, err := j.newTx(ctx)
	if err != nil {
		return err
	}
	t.Unqueued = true
	if err := errors.Join(t.Begin(), t.LockSchema()); err != nil {
		return err
	}
	format, err := t.identifyOrCreate(options)
	if err != nil {
		return err
	}
	notes, err := t.ownNotes(options)
	if err != nil {
		return err
	}
	if format == migrate.Format {
		err = t.lockAndReadHead()
	} else if err = t.migrateFrom(format, options); err != nil {
		err = fmt.Errorf("migrate the journal from format %d, which it still has: %w", format, err)
	}
	if err != nil {
		return err
	}
	if err := migrate.NameRail(t.Tx, options.Rail); err != nil {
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
	if j.hasFormat1Keys, err = migrate.HasFormat1Keys(t.Tx); err != nil {
		return err
	}
	return t.finish(&before)
}

// identifyOrCreate sets the journal's id, and returns its format.
func (t *tx) identifyOrCreate(options *Options) (format int, err error) {
	found, err := migrate.Identify(t.Ctx, t.Tx.DB, t)
	switch {
	case err != nil:
		return 0, err
	case found.Format != 0:
		t.id = found.ID
		return found.Format, cmp.Or(found.RequireReadable(), found.RequirePurpose(options.Sandbox))
	case options.MustExist:
		return 0, ErrOtherJournal
	}
	t.id = strings.ToLower(rand.Text())
	return migrate.Format, migrate.Create(t.Tx, t.id, options.Sandbox)
}

func (t *tx) migrateFrom(format int, options *Options) error {
	options.Log.Info("migrating the journal; a crash now loses nothing", "from", format, "to", migrate.Format)
	if err := migrate.RunScripts(t.Tx, format); err != nil {
		return err
	}
	if err := t.lockAndReadHead(); err != nil {
		return err
	}
	m := migrate.Migration{Tx: t.Tx, Journal: migrating{t}, From: format, Reread: options.Reread, Now: options.Now}
	return m.Run()
}

// migrating implements [migrate.Journal].
type migrating struct{ t *tx }

func (m migrating) Batches(where string, args ...any) ([]*payment.Batch, error) {
	return sqldb.All(m.t.Ctx, m.t, batchTargets, selectBatches+where, args...)
}

func (m migrating) Events(batch, from, to int64) (map[int64][]payment.Event, error) {
	return readEvents(m.t.Ctx, m.t, `batch = ? AND payment BETWEEN ? AND ?`, batch, from, to)
}

func (m migrating) Locate(id splitter.PaymentID) (int64, error) { return m.t.locate(m.t.Ctx, m.t, id) }

func (m migrating) Edit(numbers []int64, change func(*payment.Entry, payment.Loader) error) error {
	return m.t.edit(numbers, func(editor *Editor) error {
		return editor.Each(numbers, func(e *payment.Entry) error { return change(e, editor.Load) })
	})
}

func (m migrating) InsertDetails(entries []*payment.Entry) error {
	return m.t.insertDetails(detailRows(entries))
}

func (m migrating) InsertChildRows(entries []*payment.Entry) error {
	var numbers sqldb.RowSet
	var rows childRows
	for _, e := range entries {
		if childRowsDiffer(e, &defaultEntry) {
			numbers.Add(e.Number)
			rows.add(e)
		}
	}
	m.t.queueChildRows(&rows)
	return m.t.ExecRows(`UPDATE payments SET child_saves = 1 FROM ROWS WHERE id = column1`, numbers)
}

func (m migrating) AddChecksums() error { return m.t.addPaymentChecksums() }

func (m migrating) TieResends() error {
	resends, err := resendsIn(m.t.Ctx, m.t, 0, math.MaxInt64)
	if err != nil {
		return err
	}
	for numbers := range slices.Chunk(resends, rowsPerFetch) {
		if err := m.t.edit(numbers, func(editor *Editor) error { return editor.tieResends(numbers) }); err != nil {
			return err
		}
	}
	return nil
}

func (m migrating) IndexForSearch() error {
	t := m.t
	for after := int64(0); ; {
		entries, err := t.entries(t.Ctx, t, `WHERE id > ? ORDER BY id LIMIT ?`, after, rowsPerFetch)
		if err != nil || len(entries) == 0 {
			return err
		}
		if err := t.insertSearchRows(searchRowsOf(entries)); err != nil {
			return err
		}
		after = entries[len(entries)-1].Number
	}
}

func (m migrating) IndexForRepeats(b *payment.Batch) error {
	t := m.t
	if !b.Sealed {
		return nil // The stager writes its match keys.
	}
	labels, err := index(&b.BatchHeader, t.pages(t.Ctx, t, b.First, b.Last(), `TRUE`), func(*repeat.Candidate) {}, t.insertMatchKeys)
	if err != nil {
		return err
	}
	return t.setLabels(&b.BatchHeader, labels)
}
