package journal

import (
	"context"
	"database/sql"
	"iter"
	"strings"

	"github.com/remessa/remessa/internal/lifecycle"
)

const pageSize = 500

const selectEntries = `SELECT id, batch, state, code, reason, holds, waived, date, due_at, parked, owes_letter,
	attempt, calls, sent_at, deadline, calling, rail_id, settled_at, retryable, revision, updated_at,
	line, method, cents, reference, document, instruction, twin, twin_ref, twin_day, body FROM payments `

// notable repeats an index's condition, without which SQLite would not use it.
const notable = `state <> 'pending' AND state <> 'settled'`

const isSealed = `id <= (SELECT sealed_through FROM journal)`

func entryTargets(e *lifecycle.Entry, batch *int64) []any {
	return []any{
		(*large)(&e.Number), (*large)(batch), (*string)(&e.State), (*string)(&e.Code), &e.Reason,
		(*small)(&e.Holds), (*small)(&e.Waived), (*string)(&e.Date), (*instant)(&e.DueAt), &e.Parked, &e.OwesLetter,
		(*small)(&e.Attempt), (*small)(&e.Calls), (*instant)(&e.SentAt), (*instant)(&e.Deadline), &e.Calling,
		&e.RailID, (*instant)(&e.SettledAt), &e.Retryable, (*large)(&e.Revision), (*instant)(&e.UpdatedAt),
		(*small)(&e.Line), (*string)(&e.Method), (*large)(&e.AmountCents), &e.Reference, &e.Document, &e.IsInstruction,
		(*large)(&e.Print.Twin), (*large)(&e.Print.Reference), (*small)(&e.Print.Day), &e.Body,
	}
}

func (j *Journal) entries(ctx context.Context, q querier, where string, args ...any) ([]*lifecycle.Entry, error) {
	var (
		entries []*lifecycle.Entry
		batches []int64
		row     lifecycle.Entry
		batch   int64
	)
	targets := entryTargets(&row, &batch)
	err := q.each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(targets...)
		entries, batches = append(entries, new(row)), append(batches, batch)
		return err
	}, selectEntries+where, args...)
	for i := 0; err == nil && i < len(entries); i++ {
		entries[i].Batch, err = j.identity(ctx, q, batches[i])
	}
	if err != nil {
		return nil, err
	}
	return entries, nil
}

// Entry returns the payment with a number.
func (j *Journal) Entry(ctx context.Context, number int64) (*lifecycle.Entry, error) {
	return first(j.entries(ctx, j, `WHERE id = ? AND `+isSealed, number))
}

// Entries yields a sealed batch's payments after a sequence number, in order.
// A state, if given, selects among them. It reads a page at a time and holds
// no transaction open, so each entry is as it was when its page was read.
func (j *Journal) Entries(
	ctx context.Context, b *lifecycle.Identity, state lifecycle.State, afterSequence int,
) iter.Seq2[*lifecycle.Entry, error] {
	where, args := isSealed, []any(nil)
	if state != "" {
		where, args = where+` AND state = ?`, []any{string(state)}
		if state != lifecycle.Pending && state != lifecycle.Settled {
			where += ` AND ` + notable
		}
	}
	return j.pages(ctx, b.First+int64(afterSequence), b.Last(), where, args...)
}

func (j *Journal) pages(ctx context.Context, from, to int64, where string, args ...any) iter.Seq2[*lifecycle.Entry, error] {
	return func(yield func(*lifecycle.Entry, error) bool) {
		for from <= to {
			page, err := j.entries(ctx, j, `WHERE id BETWEEN ? AND ? AND `+where+` ORDER BY id LIMIT ?`,
				append(append([]any{from, to}, args...), pageSize)...)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, e := range page {
				if !yield(e, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			from = page[pageSize-1].Number + 1
		}
	}
}

// rowsPerInsert spares round trips to PostgreSQL.
const rowsPerInsert = 25

const (
	insertEntry = `INSERT INTO payments (id, batch, state, code, reason, holds, date, due_at, owes_letter, updated_at,
		line, method, cents, reference, document, instruction, twin, twin_ref, twin_day, body) VALUES `
	insertedColumns = 20
)

var (
	insertOne  = insertEntry + "(" + placeholders(insertedColumns) + ")"
	insertMany = insertOne + strings.Repeat(", ("+placeholders(insertedColumns)+")", rowsPerInsert-1)
)

func (t *tx) insert(entries []*lifecycle.Entry) error {
	args := make([]any, 0, rowsPerInsert*insertedColumns)
	for len(entries) > 0 {
		query, n := insertMany, rowsPerInsert
		if len(entries) < n {
			query, n = insertOne, 1
		}
		args = args[:0]
		for _, e := range entries[:n] {
			args = append(args, e.Number, e.Batch.First, string(e.State), string(e.Code), e.Reason, int64(e.Holds),
				string(e.Date), millis(e.DueAt), e.OwesLetter, millis(e.UpdatedAt),
				int64(e.Line), string(e.Method), e.AmountCents, e.Reference, e.Document, e.IsInstruction,
				e.Print.Twin, e.Print.Reference, int64(e.Print.Day), e.Body)
			t.count(e, e.State, 1)
		}
		if err := t.exec(query, args...); err != nil {
			return err
		}
		entries = entries[n:]
	}
	return nil
}

// save writes what has changed in an entry, with its events and its tally.
func (t *tx) save(e *lifecycle.Entry, was lifecycle.Status) error {
	for _, event := range e.Events {
		if err := t.addEvent(e.Batch.First, e.Number, event); err != nil {
			return err
		}
	}
	if e.Status == was {
		return nil
	}
	if e.State != was.State {
		t.count(e, was.State, -1)
		t.count(e, e.State, 1)
	}
	if e.Occurrence() != was.Occurrence() {
		e.Revision, t.news[e.Batch.First] = t.revision, e.UpdatedAt
	}
	if !e.DueAt.IsZero() && !e.Parked && !e.DueAt.After(e.UpdatedAt) {
		t.rung[due] = true
	}
	if e.Date != was.Date {
		err := t.exec(`UPDATE payments SET date = ?, twin_day = ?, body = ? WHERE id = ?`,
			string(e.Date), e.Print.Day, e.Body, e.Number)
		if err != nil {
			return err
		}
	}
	return t.exec(`UPDATE payments SET state = ?, code = ?, reason = ?, holds = ?, waived = ?, due_at = ?, parked = ?,
		owes_letter = ?, attempt = ?, calls = ?, sent_at = ?, deadline = ?, calling = ?, rail_id = ?, settled_at = ?,
		retryable = ?, revision = ?, updated_at = ? WHERE id = ?`,
		string(e.State), string(e.Code), e.Reason, int64(e.Holds), int64(e.Waived), millis(e.DueAt), e.Parked,
		e.OwesLetter, int64(e.Attempt), int64(e.Calls), millis(e.SentAt), millis(e.Deadline), e.Calling, e.RailID,
		millis(e.SettledAt), e.Retryable, e.Revision, millis(e.UpdatedAt), e.Number)
}
