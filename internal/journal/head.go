package journal

import (
	"context"
	"errors"

	"github.com/remessa/remessa/internal/payment"
)

// head is what a transaction knows of the single row of the table named journal.
type head struct {
	// revision is exact while only this process writes. It then falls behind, and never catches up.
	revision int64
	// controlsVersion rises with every change to controls, or to any payer's.
	controlsVersion int64
	controls        payment.Controls
	payersPaused    bool
	// payers holds the controls that have been read, by payer.
	payers map[string]payment.PayerControls
}

const selectHead = `SELECT revision, controls_version, any_payer_paused,
	paused, paused_at, paused_by, pause_reason, fault, fault_since, probe_at, probe_after FROM journal`

// thisRevision is the transaction's number. It is taken under the lock, so revisions commit in order.
const thisRevision = `(SELECT revision FROM journal)`

func (h *head) columns() []any {
	c := &h.controls
	return []any{&h.revision, &h.controlsVersion, &h.payersPaused,
		&c.Paused, (*millisTime)(&c.Pause.At), &c.Pause.Actor, &c.Pause.Reason,
		&c.Fault, (*millisTime)(&c.FaultSince), (*millisTime)(&c.ProbeAt), &c.ProbeAfter}
}

func readHead(ctx context.Context, q querier) (*head, error) {
	return firstRow(queryAll(ctx, q, (*head).columns, selectHead))
}

// lockHead queues the statement that makes this the only writer.
const lockHead = `UPDATE journal SET revision = revision + 1`

// start begins the transaction.
func (t *tx) start() error {
	if err := t.exec(t.begin); err != nil || t.obeyReadOnly == "" {
		return err
	}
	return t.exec(t.obeyReadOnly)
}

// startLocked takes the lock, and then reads the head and the payments.
func (t *tx) startLocked(numbers []int64) error {
	if err := errors.Join(t.start(), t.lockAndReadHead()); err != nil {
		return err
	}
	return t.fetch(numbers)
}

func (t *tx) lockAndReadHead() error {
	if err := t.exec(lockHead); err != nil {
		return err
	}
	h, err := readHead(t.ctx, t)
	if err == nil {
		t.head = *h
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
	if err := t.fetchInto(t.ctx, t.writer, t.fetched, numbers, isSealed); err != nil {
		return err
	}
	// A payment's count of saves only rises, so the sum is the same only if each count is.
	read, saves := make([]int64, 0, len(t.fetched)), 0
	for number, e := range t.fetched {
		read, saves = append(read, number), saves+e.Saves
	}
	if err := errors.Join(t.start(), t.exec(lockHead)); err != nil {
		return err
	}
	_, err := t.checkAtCommit(`SELECT CASE WHEN revision = ? THEN TRUE ELSE controls_version = ?
		AND (SELECT COALESCE(SUM(saves), 0) FROM payments WHERE id IN (`+t.selectNumbers+`)) = ? END FROM journal`,
		t.revision, t.controlsVersion, jsonArray(read), saves)
	return err
}

// errConflict means that something which was assumed before the lock was taken is not so.
var errConflict = errors.New("journal: another process changed what this one had read")

// conflictConstraint is the name of the constraint by which a check ends its transaction.
const conflictConstraint = "changed_since_read_so_remessa_tries_again"

// checkAtCommit reports whether a condition that nearly always holds is true. Before the lock is
// taken, it says so without asking, and makes the transaction fail with [errConflict] if it was wrong.
func (t *tx) checkAtCommit(condition string, args ...any) (bool, error) {
	if t.locked {
		return firstRow(queryColumn[bool](t.ctx, t, `SELECT (`+condition+`)`, args...))
	}
	return true, t.exec(`INSERT INTO write_conflicts SELECT TRUE WHERE NOT (`+condition+`)`, args...)
}

func (t *tx) saveHead(before *head) error {
	if t.epochRises > 0 {
		if err := t.exec(`UPDATE journal SET match_epoch = match_epoch + ?`, t.epochRises); err != nil {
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
	return t.exec(`UPDATE journal SET controls_version = ?,
		paused = ?, paused_at = ?, paused_by = ?, pause_reason = ?, fault = ?, fault_since = ?, probe_at = ?, probe_after = ?`,
		t.controlsVersion, c.Paused, millis(c.Pause.At), c.Pause.Actor, c.Pause.Reason, c.Fault, millis(c.FaultSince), millis(c.ProbeAt), c.ProbeAfter)
}
