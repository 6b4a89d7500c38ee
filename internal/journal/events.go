package journal

import (
	"context"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

type eventRow struct {
	payment.Event
	revision, position, batch, payment int64
}

const selectEvents = `SELECT revision, position, batch, payment, at, actor, verb, code, reason FROM events `

func eventTargets(e *eventRow) []any {
	return []any{&e.revision, &e.position, &e.batch, &e.payment, (*sqldb.Time)(&e.At), &e.Actor, &e.Verb, &e.Code, &e.Reason}
}

func (t *tx) addEvent(batch, number int64, e payment.Event) {
	t.position++
	t.events.Add(t.position, batch, number, sqldb.Millis(e.At), e.Actor, string(e.Verb), string(e.Code), e.Reason.Stored())
}

// Events returns what was recorded about a payment, oldest first.
func (j *Journal) Events(ctx context.Context, e *payment.Entry) ([]payment.Event, error) {
	events, err := readEvents(ctx, j, `batch = ? AND payment = ?`, e.Batch.First, e.Number)
	return events[e.Number], err
}

// readEvents returns the events that meet a condition, by payment and oldest first.
func readEvents(ctx context.Context, q sqldb.Querier, where string, args ...any) (map[int64][]payment.Event, error) {
	rows, err := sqldb.All(ctx, q, eventTargets, selectEvents+`WHERE `+where+` ORDER BY revision, position`, args...)
	events := map[int64][]payment.Event{}
	for _, row := range rows {
		events[row.payment] = append(events[row.payment], row.Event)
	}
	return events, err
}

// FoundPaid lists, in order, the payments in a span of a batch that a person recorded as paid.
func (j *Journal) FoundPaid(ctx context.Context, b *payment.BatchHeader, first, last int64) ([]int64, error) {
	return sqldb.Column[int64](ctx, j, `SELECT payment FROM events WHERE batch = ? AND payment BETWEEN ? AND ? AND verb = ? AND actor <> ? ORDER BY payment`,
		b.First, first, last, string(payment.VerbFindPaid), payment.ActorRail)
}

// LastAction returns the revision at which a person, or a payer's file, last did something to a batch.
func (j *Journal) LastAction(ctx context.Context, b *payment.BatchHeader) (int64, error) {
	return sqldb.Value[int64](ctx, j, `SELECT COALESCE(MAX(revision), 0) FROM events WHERE batch = ? AND actor NOT IN (?, ?) AND verb <> ?`,
		b.First, payment.ActorSystem, payment.ActorRail, string(payment.VerbSign)) // One approver's signature changes nothing that another was shown.
}

func (j *Journal) nameSubject(ctx context.Context, e *eventRow) error {
	if e.batch == 0 {
		return nil
	}
	b, err := j.header(ctx, j, e.batch)
	if err != nil {
		return err
	}
	e.Customer, e.Payer = b.Customer, b.Payer
	e.BatchID = b.ID
	if e.payment != 0 {
		e.PaymentID = (&payment.Entry{Number: e.payment, Batch: b}).ID().String()
	}
	return nil
}
