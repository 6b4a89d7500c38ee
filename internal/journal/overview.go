package journal

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// isSent repeats an index's condition.
const isSent = `state = 'pending' AND sent_at > 0`

// Unknown lists the pending payments that were sent in a span of time, oldest first.
func (s Scoped) Unknown(ctx context.Context, from, to time.Time, limit int) ([]*payment.Entry, error) {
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

// Failing lists the first of the payments that [Scoped.CountFailing] counts.
func (s Scoped) Failing(ctx context.Context, limit int) ([]*payment.Entry, error) {
	return s.journal.entries(ctx, s.journal, s.where()+`failing ORDER BY id LIMIT ?`, s.args(limit)...)
}

// EntriesInDays yields the payments that are dated, or were settled, in a range of days.
func (s Scoped) EntriesInDays(ctx context.Context, days calendar.Days) iter.Seq2[*payment.Entry, error] {
	from, to := days.Span()
	newest, err := sqldb.Value[int64](ctx, s.journal, `SELECT COALESCE((SELECT id FROM payments WHERE `+isSealed+` ORDER BY id DESC LIMIT 1), 0)`)
	if err != nil {
		return func(yield func(*payment.Entry, error) bool) { yield(nil, err) }
	}
	return s.journal.pages(ctx, s.journal, 1, newest, s.holds("batch")+` AND (date BETWEEN ? AND ? OR settled_at >= ? AND settled_at < ?)`,
		s.args(string(days.From), string(days.To), sqldb.Millis(from), sqldb.Millis(to))...)
}

// Totals adds up, by method, the tallies of sealed batches in a state.
func (s Scoped) Totals(ctx context.Context, state payment.State) (map[splitter.Method]payment.Tally, error) {
	s, totals := s.withPayrolls(), map[splitter.Method]payment.Tally{}
	// Summed here, since SQLite's SUM fails where it would overflow.
	err := s.journal.Each(ctx, func(rows *sql.Rows) error {
		var method splitter.Method
		var tally payment.Tally
		err := rows.Scan(&method, &tally.Count, &tally.Cents)
		totals[method] = totals[method].Plus(tally)
		return err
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
	s = s.withPayrolls()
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

// OldestPending returns the first pending payment of the oldest batch that has one. It leaves
// out those in a bank file, since a bank may rightly take days.
func (j *Journal) OldestPending(ctx context.Context) (*payment.Entry, error) {
	batches, err := sqldb.All(ctx, j, headerTargets, selectHeaders+`
		WHERE sealed AND first IN (SELECT batch FROM tallies WHERE state = 'pending' AND count > 0) ORDER BY first`)
	if err != nil {
		return nil, err
	}
	for _, b := range batches {
		e, err := sqldb.First(j.entries(ctx, j, `WHERE id BETWEEN ? AND ? AND state = 'pending' AND bank_file = '' ORDER BY id LIMIT 1`, b.First, b.Last()))
		if !sqldb.IsNotFound(err) {
			return e, err
		}
	}
	return nil, payment.ErrNotFound
}
