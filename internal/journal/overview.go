package journal

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"math"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// newestBefore returns the highest payment number below the given one that is in a sealed
// batch, or zero.
func (j *Journal) newestBefore(ctx context.Context, number int64) (int64, error) {
	return sqldb.Value[int64](ctx, j, `SELECT COALESCE((SELECT id FROM payments WHERE id < ? AND `+isSealed+` ORDER BY id DESC LIMIT 1), 0)`, number)
}

// isSent repeats an index's condition.
const isSent = `state = 'pending' AND sent_at > 0`

// Unknown lists the pending payments that were sent before a time, oldest first.
func (s Scoped) Unknown(ctx context.Context, sentBefore time.Time, limit int) ([]*payment.Entry, error) {
	return s.UnknownBetween(ctx, time.Time{}, sentBefore, limit)
}

// UnknownBetween lists the pending payments that were sent in a span of time, oldest first.
func (s Scoped) UnknownBetween(ctx context.Context, from, to time.Time, limit int) ([]*payment.Entry, error) {
	return s.journal.entries(ctx, s.journal, s.where()+isSent+` AND sent_at >= ? AND sent_at < ? ORDER BY sent_at LIMIT ?`,
		s.args(sqldb.Millis(from), sqldb.Millis(to), limit)...)
}

// AttentionTallies counts the payments that need a person, by reason.
func (s Scoped) AttentionTallies(ctx context.Context) (map[payment.Attention]payment.Tally, error) {
	tallies := map[payment.Attention]payment.Tally{}
	err := s.journal.Each(ctx, func(rows *sql.Rows) error {
		var why payment.Attention
		var tally payment.Tally
		err := rows.Scan(&why, &tally.Count, &tally.Cents)
		tallies[why] = tally
		return err
	}, `SELECT attention, COUNT(*), CAST(SUM(cents) AS BIGINT) FROM payments `+s.where()+`attention <> '' AND `+isSealed+` GROUP BY attention`, s.args()...)
	return tallies, err
}

// CountFailing counts the payments whose last call to the rail ended in an error.
func (s Scoped) CountFailing(ctx context.Context) (int, error) {
	return sqldb.Value[int](ctx, s.journal, `SELECT COUNT(*) FROM payments `+s.where()+`failing`, s.args()...)
}

// EntriesInDays yields the payments that are dated in a range of days, or were
// settled in the matching span of time.
func (s Scoped) EntriesInDays(ctx context.Context, firstDay, lastDay splitter.Date, from, to time.Time) iter.Seq2[*payment.Entry, error] {
	newest, err := s.journal.newestBefore(ctx, math.MaxInt64)
	if err != nil {
		return func(yield func(*payment.Entry, error) bool) { yield(nil, err) }
	}
	return s.journal.pages(ctx, s.journal, 1, newest, s.holds("batch")+` AND (date BETWEEN ? AND ? OR settled_at >= ? AND settled_at < ?)`,
		s.args(string(firstDay), string(lastDay), sqldb.Millis(from), sqldb.Millis(to))...)
}

// A Total is the tally of one state and method.
type Total struct {
	State  payment.State
	Method splitter.Method
	payment.Tally
}

// Totals adds up the tallies of sealed batches in a state.
func (s Scoped) Totals(ctx context.Context, state payment.State) ([]Total, error) {
	var totals []Total
	// Summed here, since SQLite's SUM fails where it would overflow.
	err := s.journal.Each(ctx, func(rows *sql.Rows) error {
		row := Total{State: state}
		if err := rows.Scan((*string)(&row.Method), (*sqldb.Int)(&row.Count), (*sqldb.Int64)(&row.Cents)); err != nil {
			return err
		}
		for i := range totals {
			if totals[i].Method == row.Method {
				totals[i].Tally = totals[i].Plus(row.Tally)
				return nil
			}
		}
		totals = append(totals, row)
		return nil
	}, `SELECT method, count, cents FROM tallies `+s.where()+`state = ? AND count > 0 AND `+isSealed, s.args(string(state))...)
	return totals, err
}

// A Backlog tallies the payments that wait for the scheduler.
type Backlog struct {
	// Today and Late are the scheduled ones dated up to today: those that go
	// out today, and those that must wait for the bank to open on a later day.
	Today, Late payment.Tally
	// Sent are the pending ones that the rail already has.
	Sent payment.Tally
}

// Backlog returns the backlog of the day that ends at the given time. Payments scheduled
// for later days are not read.
func (s Scoped) Backlog(ctx context.Context, end time.Time) (Backlog, error) {
	var backlog Backlog
	add := func(into *payment.Tally, where string, before time.Time) error {
		return s.journal.Each(ctx, func(rows *sql.Rows) error { return rows.Scan(&into.Count, &into.Cents) },
			`SELECT COUNT(*), CAST(COALESCE(SUM(cents), 0) AS BIGINT) FROM payments `+s.where()+where, s.args(sqldb.Millis(before))...)
	}
	err := errors.Join(
		add(&backlog.Today, `parked = FALSE AND due_at > 0 AND due_at < ? AND state = 'scheduled'`, end),
		add(&backlog.Late, `postponed AND due_at >= ?`, end),
		add(&backlog.Sent, isSent+` AND sent_at < ?`, end))
	return backlog, err
}

// OldestPending returns the first pending payment of the oldest batch that has one.
func (j *Journal) OldestPending(ctx context.Context) (*payment.Entry, error) {
	b, err := sqldb.First(j.Everything().BatchesWith(ctx, payment.Pending, 1))
	if err != nil {
		return nil, err
	}
	return sqldb.First(j.entries(ctx, j, `WHERE id BETWEEN ? AND ? AND state = 'pending' ORDER BY id LIMIT 1`, b.First, b.Last()))
}
