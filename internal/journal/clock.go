package journal

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// clockCounter holds how many milliseconds a sandbox's clock is ahead of real time.
const clockCounter = "sandbox clock"

// clock is real time, plus however far this process knows that the sandbox's clock has been moved.
type clock struct {
	realNow func() time.Time
	aheadMS atomic.Int64
}

// Now is the time by the journal's calendar. Only in a sandbox can it differ from real time.
func (c *clock) Now() time.Time {
	return c.realNow().Add(time.Duration(c.aheadMS.Load()) * time.Millisecond)
}

// learnAhead ignores a smaller value, which was read before a later move.
func (c *clock) learnAhead(ms int64) {
	for known := c.aheadMS.Load(); ms > known && !c.aheadMS.CompareAndSwap(known, ms); {
		known = c.aheadMS.Load()
	}
}

// ReadClock learns of the moves that other nodes have made. Every write does so too.
func (j *Journal) ReadClock(ctx context.Context) error {
	ms, err := counters.Get(ctx, j, clockCounter)
	j.learnAhead(ms)
	return err
}

// AdvanceClock moves the clock to a time, unless it is already past it.
func (j *Journal) AdvanceClock(ctx context.Context, to time.Time) error {
	return j.write(ctx, func(t *tx) error {
		ms := to.Sub(t.realNow()).Milliseconds() + 1 // Rounded up, so that what is due at that time is due.
		if ms <= t.clockAheadMS {
			return nil
		}
		// A new version makes every other node read the head again before it commits, so none claims a payment by the old time.
		t.clockAheadMS, t.controlsVersion, t.toSignal[due] = ms, t.controlsVersion+1, true
		t.AfterCommit(func() { j.learnAhead(ms) })
		return counters.Set(t.Tx, clockCounter, ms)
	})
}

// NextScheduled returns the earliest time for which a payment is scheduled, or the zero time.
func (j *Journal) NextScheduled(ctx context.Context) (time.Time, error) {
	ms, err := sqldb.Column[int64](ctx, j, `SELECT due_at FROM payments
		WHERE parked = FALSE AND due_at > 0 AND state = 'scheduled' AND `+isSealed+` ORDER BY due_at LIMIT 1`)
	if err != nil || len(ms) == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(ms[0]), nil
}

// CountUnderWay counts what is still to be done for a time: the payments that are to be staged, are due, are queued or are
// in a call. It leaves out those that wait for a later time, for a person, for a bank, or for sending to resume.
func (j *Journal) CountUnderWay(ctx context.Context, at time.Time) (int, error) {
	return sqldb.Value[int](ctx, j, `SELECT
		(SELECT CAST(COALESCE(SUM(2 * total - staged), 0) AS BIGINT) FROM batches b WHERE NOT sealed
			AND NOT EXISTS (SELECT 1 FROM batches WHERE NOT sealed AND set_aside <> '' AND payer_group = b.payer_group))
		+ (SELECT COUNT(*) FROM payments `+whereDue+`)
		+ (SELECT COUNT(*) FROM batches b CROSS JOIN payments p
			WHERE b.first IN (SELECT batch FROM tallies WHERE state = 'pending' AND count > 0) AND b.sealed
			AND p.id BETWEEN b.first AND b.first + b.total - 1 AND p.state = 'pending' AND p.due_at = 0
			AND NOT p.awaits_file AND p.bank_file = '')`, false, sqldb.Millis(at))
}
