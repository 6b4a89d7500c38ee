package journal

import (
	"context"
	"errors"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// head is what a transaction knows of the single row of the table named journal.
type head struct {
	// revision is cached. If it equals the database's, nobody else has written, and the check of rows is skipped.
	revision int64
	// controlsVersion rises with every change to controls, to any payer's, or to the sandbox's clock.
	controlsVersion int64
	controls        account.Controls
	payersPaused    bool
	clockAheadMS    int64
	// payers holds the controls that have been read, by payer.
	payers map[string]account.PayerControls
}

const selectHead = `SELECT revision, controls_version, any_payer_paused,
	paused, paused_at, paused_by, pause_reason, fault, fault_since, probe_at, probe_after,
	COALESCE((SELECT value FROM counters WHERE name = '` + clockCounter + `'), 0) FROM journal`

// thisRevision is the transaction's number. It is taken under the lock, so revisions commit in order.
const thisRevision = `(SELECT revision FROM journal)`

func (h *head) columns() []any {
	c := &h.controls
	return []any{&h.revision, &h.controlsVersion, &h.payersPaused,
		&c.Paused, (*sqldb.Time)(&c.Pause.At), &c.Pause.Actor, &c.Pause.Reason,
		&c.Fault, (*sqldb.Time)(&c.FaultSince), (*sqldb.Time)(&c.ProbeAt), &c.ProbeAfter, &h.clockAheadMS}
}

func readHead(ctx context.Context, q sqldb.Querier) (*head, error) {
	return sqldb.One(ctx, q, (*head).columns, selectHead)
}

// lockHead queues the statement that makes this the only writer.
const lockHead = `UPDATE journal SET revision = revision + 1`

// startLocked takes the lock, and then reads the head and the payments.
func (t *tx) startLocked(numbers []int64) error {
	if err := errors.Join(t.Begin(), t.lockAndReadHead()); err != nil {
		return err
	}
	return t.fetch(numbers)
}

func (t *tx) lockAndReadHead() error {
	if err := t.Exec(lockHead); err != nil {
		return err
	}
	h, err := readHead(t.Ctx, t)
	if err == nil {
		t.head = *h
		t.learnAhead(h.clockAheadMS)
	}
	return err
}

// startUnlocked takes the head, and the payments that are with the rail, as this process last
// wrote them. It reads the other payments with no lock, and queues the check that all of that still holds.
func (t *tx) startUnlocked(numbers []int64) error {
	t.head = *t.writer.head
	t.revision++
	for _, number := range numbers {
		if e := t.writer.calling[number]; e != nil {
			t.fetched[number] = e
		}
	}
	if err := t.fetchInto(t.Ctx, t.writer, t.fetched, numbers, isSealed); err != nil {
		return err
	}
	// A payment's count of saves only rises, so the sum is the same only if each count is.
	read, saves := make([]int64, 0, len(t.fetched)), 0
	for number, e := range t.fetched {
		read, saves = append(read, number), saves+e.Saves
	}
	if err := errors.Join(t.Begin(), t.Exec(lockHead)); err != nil {
		return err
	}
	_, err := t.CheckAtCommit(`SELECT CASE WHEN revision = ? THEN TRUE ELSE controls_version = ?
		AND (SELECT COALESCE(SUM(saves), 0) FROM payments WHERE id IN (`+t.SelectNumbers+`)) = ? END FROM journal`,
		t.revision, t.controlsVersion, sqldb.JSONArray(read), saves)
	return err
}

func (t *tx) saveHead(before *head) error {
	if t.epochRises > 0 {
		if err := t.Exec(`UPDATE journal SET match_epoch = match_epoch + ?`, t.epochRises); err != nil {
			return err
		}
	}
	if t.controls != before.controls {
		t.controlsVersion++
	}
	if t.controlsVersion == before.controlsVersion {
		return nil
	}
	c := &t.controls
	return t.Exec(`UPDATE journal SET controls_version = ?,
		paused = ?, paused_at = ?, paused_by = ?, pause_reason = ?, fault = ?, fault_since = ?, probe_at = ?, probe_after = ?`,
		t.controlsVersion, c.Paused, sqldb.Millis(c.Pause.At), c.Pause.Actor, c.Pause.Reason.Stored(), c.Fault.Stored(), sqldb.Millis(c.FaultSince), sqldb.Millis(c.ProbeAt), c.ProbeAfter)
}
