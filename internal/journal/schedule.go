package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/payment"
)

const whereDue = `WHERE parked = ? AND due_at > 0 AND due_at <= ? AND ` + isSealed

// HasDue reports whether a payment, parked or not, is due. However many are
// scheduled for later, it reads one entry of an index.
func (j *Journal) HasDue(ctx context.Context, parked bool, now time.Time) (bool, error) {
	some, err := queryColumn[int64](ctx, j, `SELECT id FROM payments `+whereDue+` ORDER BY due_at LIMIT 1`, parked, millis(now))
	return len(some) > 0, err
}

// TakeDue wakes up to limit payments that are due, and returns them to be
// published. No two callers get the same one.
func (j *Journal) TakeDue(ctx context.Context, pick payment.Pick, now time.Time, limit int) ([]*payment.Entry, error) {
	query, args := whereDue+` ORDER BY due_at, id LIMIT ?`, []any{pick != payment.PickDue, millis(now), limit}
	if pick == payment.PickNewestParked {
		// This reads all that are parked, so it is done before the writer's turn.
		newest, err := queryColumn[int64](ctx, j, `SELECT id FROM payments `+whereDue+` ORDER BY calls, id DESC LIMIT ?`, args...)
		if err != nil {
			return nil, err
		}
		query, args = `WHERE id IN (`+j.selectNumbers+`) AND parked`, []any{jsonArray(newest)}
	}
	var taken []*payment.Entry
	err := j.write(ctx, func(t *tx) (err error) {
		if taken, err = t.entries(ctx, t, query, args...); err != nil {
			return err
		}
		for _, e := range taken {
			was := *e
			e.Wake(now)
			if err := t.save(e, &was); err != nil {
				return err
			}
		}
		return nil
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
	at := millis(before)
	needDeadLetter, err := queryColumn[int64](ctx, j, `SELECT p.id FROM payments p CROSS JOIN batches b
		WHERE p.owes_letter AND b.first = p.batch AND `+stranded+` LIMIT ?`, at, at, limit)
	if err != nil {
		return nil, err
	}
	pending, err := queryColumn[int64](ctx, j, `SELECT p.id FROM batches b CROSS JOIN payments p
		WHERE b.first IN (SELECT batch FROM tallies WHERE state = 'pending' AND count > 0)
		AND p.id BETWEEN b.first AND b.first + b.total - 1 AND p.state = 'pending'
		AND (NOT p.calling OR p.deadline < ?) AND `+stranded+` LIMIT ?`, at, at, at, limit)
	return append(needDeadLetter, pending...), err
}
