package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

const whereDue = `WHERE parked = ? AND due_at > 0 AND due_at <= ? AND ` + isSealed

// HasDue reports whether a payment, parked or not, is due. However many are
// scheduled for later, it reads one entry of an index.
func (j *Journal) HasDue(ctx context.Context, parked bool, now time.Time) (bool, error) {
	some, err := sqldb.Column[int64](ctx, j, `SELECT id FROM payments `+whereDue+` ORDER BY due_at LIMIT 1`, parked, sqldb.Millis(now))
	return len(some) > 0, err
}

// DueBatches lists, oldest first, the batches that have a due payment, parked or not.
// It steps through an index from batch to batch, and so does not read their payments.
func (j *Journal) DueBatches(ctx context.Context, parked bool, now time.Time) ([]*payment.BatchHeader, error) {
	return sqldb.All(ctx, j, headerTargets, `WITH RECURSIVE waiting (number) AS (
			SELECT CAST(0 AS BIGINT) UNION ALL
			SELECT (SELECT batch FROM payments WHERE parked = ? AND due_at > 0 AND batch > number ORDER BY batch LIMIT 1)
			FROM waiting WHERE number IS NOT NULL)
		SELECT `+headerColumns+` FROM waiting CROSS JOIN batches WHERE first = number AND sealed
		AND (SELECT due_at FROM payments WHERE parked = ? AND due_at > 0 AND batch = number ORDER BY due_at LIMIT 1) <= ?
		ORDER BY first`, parked, parked, sqldb.Millis(now))
}

// TakeDue wakes up to limit payments that are due, and returns them to be published. If
// batches are given, it takes only theirs. No two callers get the same one.
// One that is late may be held for approval by then, and a worker then drops its message.
func (j *Journal) TakeDue(ctx context.Context, pick payment.Pick, now time.Time, limit int, batches ...payment.BatchNo) ([]*payment.Entry, error) {
	parked := pick != payment.PickDue
	where, args := whereDue, []any{parked, sqldb.Millis(now)}
	switch {
	case len(batches) == 1:
		where, args = where+` AND batch = ?`, append(args, int64(batches[0]))
	case len(batches) > 1:
		where, args = where+` AND batch IN (`+j.SelectNumbers+`)`, append(args, sqldb.JSONArray(batches))
	}
	order := ` ORDER BY due_at, id LIMIT ?`
	switch {
	case pick == payment.PickNewestParked:
		order = ` ORDER BY calls, id DESC LIMIT ?`
	case len(batches) > 1:
		order = ` ORDER BY due_at + 0, id LIMIT ?` // "+ 0" stops the planner from using the due_at index, which covers every batch.
	}
	query, args := where+order, append(args, limit)
	if pick == payment.PickNewestParked || len(batches) > 1 {
		// This may read all that are due, so it is done before the writer's turn.
		chosen, err := sqldb.Column[int64](ctx, j, `SELECT id FROM payments `+query, args...)
		if err != nil {
			return nil, err
		}
		// "+ 0" makes the planner look the payments up by id, and not in an index of due_at.
		query = `WHERE id IN (` + j.SelectNumbers + `) AND parked = ? AND due_at + 0 BETWEEN 1 AND ?` + order
		args = []any{sqldb.JSONArray(chosen), parked, sqldb.Millis(now), limit}
	}
	var taken []*payment.Entry
	err := j.write(ctx, func(t *tx) (err error) {
		if taken, err = t.entries(ctx, t, query, args...); err != nil {
			return err
		}
		var late []int64
		for _, e := range taken {
			if e.IsLate(now) {
				late = append(late, e.Number)
			}
			was := *e
			e.Wake(now)
			if err := t.save(e, &was); err != nil {
				return err
			}
		}
		return t.carryOver(late, now)
	})
	if err != nil {
		return nil, err
	}
	return taken, nil
}

// LostMessages returns the numbers of payments that need a worker, are not waiting for the
// scheduler, and were published and last touched before a time. If the queue is empty,
// their messages are lost.
func (j *Journal) LostMessages(ctx context.Context, before time.Time, limit int) ([]int64, error) {
	const stranded = `b.published = b.total AND b.published_at < ? AND p.due_at = 0 AND p.updated_at < ?`
	at := sqldb.Millis(before)
	needDeadLetter, err := sqldb.Column[int64](ctx, j, `SELECT p.id FROM payments p CROSS JOIN batches b
		WHERE p.owes_letter AND b.first = p.batch AND `+stranded+` LIMIT ?`, at, at, limit)
	if err != nil {
		return nil, err
	}
	pending, err := sqldb.Column[int64](ctx, j, `SELECT p.id FROM batches b CROSS JOIN payments p
		WHERE b.first IN (SELECT batch FROM tallies WHERE state = 'pending' AND count > 0)
		AND p.id BETWEEN b.first AND b.first + b.total - 1 AND p.state = 'pending'
		AND NOT p.awaits_file AND p.bank_file = '' AND (NOT p.calling OR p.deadline < ?) AND `+stranded+` LIMIT ?`, at, at, at, limit)
	return append(needDeadLetter, pending...), err
}

// CountOwedLetters counts the refused payments whose message has yet to go to the dead-letter queue.
func (j *Journal) CountOwedLetters(ctx context.Context) (int, error) {
	return sqldb.Value[int](ctx, j, `SELECT COUNT(*) FROM payments WHERE owes_letter`)
}
