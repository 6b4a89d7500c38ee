package journal

import (
	"context"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/journal/matchkeys"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// RepeatsReach returns the start of the first day whose payments a batch that is accepted now may repeat,
// under the institution's rules or any customer's.
func (j *Journal) RepeatsReach(ctx context.Context, rules *payment.Rules, now time.Time) (time.Time, error) {
	days, err := sqldb.Value[int](ctx, j, `SELECT COALESCE(MAX(repeat_days), 0) FROM customers`)
	return startOfDay(now.AddDate(0, 0, -max(days, repeat.LookbackDays(rules)))), err
}

func startOfDay(t time.Time) time.Time { return calendar.TimeOfDay{}.On(calendar.DateOf(t)) }

// DropHashes removes the hashes of payees from the purged batches whose last answer was on a day before
// a time, which must not be after [Journal.RepeatsReach]. It returns how many batches it changed.
//
// It works in whole days, so that the match keys are read through only once a day.
func (j *Journal) DropHashes(ctx context.Context, before time.Time) (int, error) {
	before = startOfDay(before)
	if err := j.DropArchivedHashes(ctx, before); err != nil {
		return 0, err
	}
	batches, err := j.pastComparing(ctx, before)
	if err != nil || len(batches) == 0 {
		return 0, err
	}
	spans := make([]matchkeys.Span, len(batches))
	for i, b := range batches {
		spans[i] = matchkeys.Span{From: b.First, To: b.Last()}
	}
	if err := matchkeys.Remove(ctx, storeDatabase{j}, spans); err != nil {
		return 0, err
	}
	for i, b := range batches {
		if err := j.removeFromBatch(ctx, &b.BatchHeader, removeDetailsAndHashes); err != nil {
			return i, err
		}
		err := j.write(ctx, func(t *tx) error {
			return t.Exec(`UPDATE batches AS b SET hashes_dropped = TRUE, labels = '[]' WHERE first = ? AND `+isFinished, b.First)
		})
		if err != nil {
			return i, err
		}
	}
	return len(batches), j.EmptyLog(ctx)
}

func removeDetailsAndHashes(e *payment.Entry) {
	removeDetails(e)
	e.Fingerprint = e.Fingerprint.WithoutPayee()
}

// pastComparing lists, in order, the purged batches whose hashes nothing needs any more. An earlier
// payment that can still be released or retried needs them, since one of these batches may have paid its debt.
func (j *Journal) pastComparing(ctx context.Context, before time.Time) ([]*payment.Batch, error) {
	// Repeats go by a payment's date, which is after its answer if it was paid early.
	batches, err := sqldb.All(ctx, j, batchTargets, selectBatches+`b
		WHERE purged AND NOT hashes_dropped AND news_at < ? AND `+isFinished+`
		AND NOT EXISTS (SELECT 1 FROM payments p WHERE p.id BETWEEN b.first AND b.first + b.total - 1 AND state = 'settled' AND p.date >= ?)
		ORDER BY first`, sqldb.Millis(before), string(calendar.DateOf(before)))
	if err != nil || len(batches) == 0 {
		return nil, err
	}
	undecided, err := sqldb.All(ctx, j, headerTargets, selectHeaders+`WHERE NOT purged AND first < ? AND EXISTS (
		SELECT 1 FROM payments p WHERE p.id BETWEEN first AND first + total - 1
			AND (state = 'held' OR state = 'refused' AND (attempt_failed OR original_unpaid))) ORDER BY first DESC`, batches[len(batches)-1].First)
	firstUndecided := map[string]int64{}
	for _, b := range undecided {
		firstUndecided[fingerprint.PayerGroup(b.Payer)] = b.First
	}
	return slices.DeleteFunc(batches, func(b *payment.Batch) bool {
		first, found := firstUndecided[fingerprint.PayerGroup(b.Payer)]
		return found && first < b.First
	}), err
}
