package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
)

// NextNSA returns the next number in the sequence of a payer's retornos.
func (j *Journal) NextNSA(ctx context.Context, payer, bank string) (int, error) {
	const largest = 999_999
	var count int
	err := j.write(ctx, func(t *tx) (err error) {
		count, err = t.raiseCounter("nsa " + payer + " " + bank)
		return err
	})
	return (count-1)%largest + 1, err
}

const watchedCounter = "rail watched until"

// WatchedUntil returns how far the rail's status updates have been read, or the zero time.
func (j *Journal) WatchedUntil(ctx context.Context) (time.Time, error) {
	ms, err := sqldb.Column[int64](ctx, j, `SELECT value FROM counters WHERE name = ?`, watchedCounter)
	if err != nil || len(ms) == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(ms[0]), nil
}

// SetWatchedUntil records how far the rail's status updates have been read.
func (j *Journal) SetWatchedUntil(ctx context.Context, until time.Time) error {
	return j.write(ctx, func(t *tx) error { return t.setCounter(watchedCounter, sqldb.Millis(until)) })
}

func (t *tx) setCounter(name string, value int64) error {
	return t.Exec(`INSERT INTO counters VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
}

// raiseCounter adds one to a counter, and returns its new value.
func (t *tx) raiseCounter(name string) (int, error) {
	return sqldb.Value[int](t.Ctx, t, `INSERT INTO counters VALUES (?, 1)
		ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value`, name)
}
