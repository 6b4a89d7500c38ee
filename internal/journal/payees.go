package journal

import (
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
	since := calendar.DayOf(b.Date).Plus(-unusual.HistoryDays)
	return func(h *unusual.History) error {
		numbers, err := j.findPayeesByKey(ctx, h, b, since)
		if err != nil {
			return err
		}
		named, err := j.findPayeesByName(ctx, h, b, since)
		if err != nil {
			return err
		}
		numbers = append(numbers, named...)
		slices.Sort(numbers)
		var entries []*payment.Entry
		for chunk := range slices.Chunk(slices.Compact(numbers), rowsPerFetch) {
			entries, err = j.readEntries(ctx, j, entries, `WHERE id IN (`+j.SelectNumbers+`) AND `+isSealed+` ORDER BY id`, sqldb.JSONArray(chunk))
			if err != nil {
				return err
			}
			for _, e := range entries {
				if e.Batch.Customer == b.Customer && visible(e.Batch) {
					h.Add(e)
				}
			}
		}
		return nil
	}
}

func (j *Journal) findPayeesByKey(ctx context.Context, h *unusual.History, b *payment.BatchHeader, since calendar.Day) ([]int64, error) {
	f := &finder{Journal: j, q: j, sought: matchkeys.Search{}}
	for key := range h.SearchKeys() {
		f.sought.Add(key)
	}
	return f.findByMatchKeys(ctx, repeat.Period(since), b.First, draftFirst)
}

func (j *Journal) findPayeesByName(ctx context.Context, h *unusual.History, b *payment.BatchHeader, since calendar.Day) (found []int64, err error) {
	var number sqldb.Int64
	var name string
	err = j.Each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(&number, &name)
		if h.Seeks(name) {
			found = append(found, int64(number))
		}
		return err
	}, `SELECT n.payment, n.name FROM (
			SELECT first, total, SUM(total) OVER (ORDER BY first DESC) - total AS later
			FROM batches WHERE customer = ? AND payer_group = ? AND first < ? AND date >= ?
		) b CROSS JOIN search_names n
		WHERE b.later < ? AND n.payment BETWEEN b.first AND b.first + b.total - 1`,
		string(b.Customer), fingerprint.PayerGroup(b.Payer), b.First, string(since.Date()), namesCompared)
	return found, err
}

// AnyBatch makes [Journal.PayeeHistory] read every batch, as a policy must, whoever sent it.
func AnyBatch(*payment.BatchHeader) bool { return true }
