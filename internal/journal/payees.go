package journal

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/remessa/remessa/internal/journal/matchkeys"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/internal/payment/unusual"
)

// namesCompared is how many of a payer's latest payments are searched by name. Names have no index, so each is read.
const namesCompared = 500_000

// PayeeHistory looks up what a batch's payer, in any of its branches, paid in earlier batches of the same
// customer. It reads only the batches that visible passes. The batch itself may be a draft.
func (j *Journal) PayeeHistory(ctx context.Context, b *payment.BatchHeader, visible func(*payment.BatchHeader) bool) unusual.LookUp {
	r := &payeeReader{Journal: j, batch: b, visible: visible, since: calendar.DayOf(b.Date).Plus(-unusual.HistoryDays)}
	return func(h *unusual.History) error { return r.fill(ctx, h) }
}

// A payeeReader fills the histories of one batch, of which a large batch needs many.
type payeeReader struct {
	*Journal
	batch   *payment.BatchHeader
	visible func(*payment.BatchHeader) bool
	since   calendar.Day

	// named has the payments that are searched by name, in order. Each has only its name until a history needs the rest.
	// They are kept because every history looks through all the names, and a common name is in every history.
	named     []unusual.Past
	namesRead bool
}

func (r *payeeReader) fill(ctx context.Context, h *unusual.History) error {
	if !r.namesRead {
		if err := r.readNames(ctx, h); err != nil {
			return err
		}
	}
	numbers, err := r.findByKey(ctx, h)
	if err != nil {
		return err
	}
	for i := range r.named {
		if p := &r.named[i]; h.Seeks(p) {
			numbers = append(numbers, p.Number)
		}
	}
	slices.Sort(numbers)
	for chunk := range slices.Chunk(slices.Compact(numbers), rowsPerFetch) {
		payments, err := r.read(ctx, chunk)
		if err != nil {
			return err
		}
		for i := range payments {
			h.Add(&payments[i])
		}
	}
	return nil
}

// read returns payments in order, and asks the database only for those that it has not kept.
func (r *payeeReader) read(ctx context.Context, numbers []int64) ([]unusual.Past, error) {
	payments, unread := make([]unusual.Past, 0, len(numbers)), []int64(nil)
	for _, number := range numbers {
		if kept := r.kept(number); kept != nil && kept.IsEvidence() {
			payments = append(payments, *kept)
		} else {
			unread = append(unread, number)
		}
	}
	if len(unread) == 0 {
		return payments, nil
	}
	entries, err := r.entries(ctx, r.Journal, `WHERE id IN (`+r.SelectNumbers+`) AND `+isSealed, sqldb.JSONArray(unread))
	for _, e := range entries {
		p := unusual.Past{Number: e.Number}
		if e.Batch.Customer == r.batch.Customer && r.visible(e.Batch) {
			p = unusual.PastOf(e)
		}
		if kept := r.kept(e.Number); kept != nil {
			*kept = p
		}
		payments = append(payments, p)
	}
	slices.SortFunc(payments, comparePast)
	return payments, err
}

func comparePast(a, b unusual.Past) int { return cmp.Compare(a.Number, b.Number) }

func (r *payeeReader) kept(number int64) *unusual.Past {
	if i, found := slices.BinarySearchFunc(r.named, unusual.Past{Number: number}, comparePast); found {
		return &r.named[i]
	}
	return nil
}

func (r *payeeReader) findByKey(ctx context.Context, h *unusual.History) ([]int64, error) {
	f := &finder{Journal: r.Journal, q: r.Journal, sought: matchkeys.Search{}}
	for key := range h.SearchKeys() {
		f.sought.Add(key)
	}
	return f.findByMatchKeys(ctx, repeat.Period(r.since), r.batch.First, draftFirst)
}

// readNames keeps only the names that the history seeks, unless more histories follow.
func (r *payeeReader) readNames(ctx context.Context, h *unusual.History) error {
	var number sqldb.Int64
	var name string
	b := r.batch
	err := r.Each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(&number, &name)
		if p := unusual.PastByName(int64(number), name); h.More || h.Seeks(&p) {
			r.named = append(r.named, p)
		}
		return err
	}, `SELECT n.payment, n.name FROM (
			SELECT first, total, SUM(total) OVER (ORDER BY first DESC) - total AS later
			FROM batches WHERE customer = ? AND payer_group = ? AND first < ? AND date >= ?
		) b CROSS JOIN search_names n
		WHERE b.later < ? AND n.payment BETWEEN b.first AND b.first + b.total - 1`,
		string(b.Customer), fingerprint.PayerGroup(b.Payer), b.First, string(r.since.Date()), namesCompared)
	slices.SortFunc(r.named, comparePast)
	r.namesRead = true
	return err
}

// AnyBatch makes [Journal.PayeeHistory] read every batch, as a policy must, whoever sent it.
func AnyBatch(*payment.BatchHeader) bool { return true }
