package journal

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// NextNSA returns the next number in the sequence of a payer's retornos.
func (j *Journal) NextNSA(ctx context.Context, payer, bank string) (int, error) {
	const largest = 999_999
	var count int
	err := j.write(ctx, func(t *tx) (err error) {
		count, err = counters.Raise(t.Tx, "nsa "+payer+" "+bank)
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
	return j.write(ctx, func(t *tx) error { return counters.Set(t.Tx, watchedCounter, sqldb.Millis(until)) })
}
