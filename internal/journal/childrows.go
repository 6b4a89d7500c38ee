package journal

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// A payment's child rows are its attempts, links and former dates. Most payments never have any.
// Their column child_saves is then zero, which spares them every statement in this file.
// Child rows change only together with the payment's own row, so its count of saves covers them too.
var childTables = []string{"attempts", "links", "former_dates"}

// linksOriginal is true of the link that [payment.Status.Original] returns.
const linksOriginal = `links.kind IN ('copy', 'repeat', 'target')`

func childRowsDiffer(a, b *payment.Entry) bool {
	return !slices.Equal(a.Attempts, b.Attempts) || !slices.Equal(a.Links, b.Links) || !slices.Equal(a.FormerDates, b.FormerDates)
}

// childRows are the rows to insert for some payments.
type childRows struct{ attempts, links, dates sqldb.RowSet }

func (r *childRows) add(e *payment.Entry) {
	for i, a := range e.Attempts {
		r.attempts.Add(e.Number, int64(i), int64(a.Number), string(a.SentTo), sqldb.Millis(a.SentAt), a.RailID, string(a.Outcome), a.ByFinding, a.Main)
	}
	for _, l := range e.Links {
		r.links.Add(e.Number, string(l.Kind), l.To, string(l.Basis))
	}
	for i, day := range e.FormerDates {
		r.dates.Add(e.Number, int64(i), int64(day))
	}
}

func (t *tx) queueChildRows(r *childRows) {
	t.QueueShared(`INSERT INTO attempts SELECT * FROM ROWS`, r.attempts)
	t.QueueShared(`INSERT INTO links SELECT * FROM ROWS`, r.links)
	t.QueueShared(`INSERT INTO former_dates SELECT * FROM ROWS`, r.dates)
}

// rewriteChildRows replaces the child rows of the payments in which they have changed.
func (t *tx) rewriteChildRows(changes []change) {
	var numbers sqldb.RowSet
	var rows childRows
	for _, c := range changes {
		if c.set&childSavesField != 0 {
			numbers.Add(c.entry.Number)
			rows.add(c.entry)
		}
	}
	for _, table := range childTables {
		t.QueueShared(`DELETE FROM `+table+` WHERE payment IN (SELECT column1 FROM ROWS)`, numbers)
	}
	t.queueChildRows(&rows)
}

// errSavedMeanwhile means that a payment's child rows changed after its own row was read.
var errSavedMeanwhile = errors.New("journal: a payment changed while it was being read")

// readChildRows fills in the child rows of entries that were just read.
func (j *Journal) readChildRows(ctx context.Context, q sqldb.Querier, entries []*payment.Entry) error {
	parents, savesRead := map[int64]*payment.Entry{}, 0
	for _, e := range entries {
		if e.ChildSaves != 0 {
			parents[e.Number], savesRead = e, savesRead+e.ChildSaves
		}
	}
	if len(parents) == 0 {
		return nil
	}
	var (
		numbers = sqldb.JSONArray(slices.Sorted(maps.Keys(parents)))
		number  int64
		a       payment.Attempt
		l       payment.Link
		day     calendar.Day
	)
	// read scans each row into number and targets, and then calls add with the row's payment.
	read := func(query, order string, targets []any, add func(*payment.Entry)) error {
		targets = append([]any{&number}, targets...)
		return q.Each(ctx, func(rows *sql.Rows) error {
			err := rows.Scan(targets...)
			if err == nil {
				add(parents[number])
			}
			return err
		}, query+` WHERE payment IN (`+j.SelectNumbers+`) ORDER BY payment, `+order, numbers)
	}
	err := errors.Join(
		read(`SELECT payment, number, sent_to, sent_at, rail_id, outcome, by_finding, main FROM attempts`, `position`,
			[]any{&a.Number, &a.SentTo, (*sqldb.Time)(&a.SentAt), &a.RailID, &a.Outcome, &a.ByFinding, &a.Main},
			func(e *payment.Entry) { e.Attempts = append(e.Attempts, a) }),
		read(`SELECT payment, kind, other, basis FROM links`, `kind, other`, []any{&l.Kind, &l.To, &l.Basis},
			func(e *payment.Entry) { e.Links = append(e.Links, l) }),
		read(`SELECT payment, day FROM former_dates`, `position`, []any{&day},
			func(e *payment.Entry) { e.FormerDates = append(e.FormerDates, day) }))
	if err != nil {
		return err
	}
	// A count of saves only rises, so the sum is the same only if each count is.
	saves, err := sqldb.Value[int](ctx, q, `SELECT COALESCE(SUM(child_saves), 0) FROM payments WHERE id IN (`+j.SelectNumbers+`)`, numbers)
	if err == nil && saves != savesRead {
		return errSavedMeanwhile
	}
	return err
}
