package matchkeys

import (
	"context"
	"encoding/binary"
	"errors"
	"sort"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// rowsPerPage bounds each query and each transaction of [Remove].
const rowsPerPage = 2_000

// A Span is a run of payments by number, both ends included.
type Span struct{ From, To int64 }

type storedRow struct {
	bucket, period, first, checksum int64
	keys                            []byte
}

func storedTargets(r *storedRow) []any {
	return []any{&r.bucket, &r.period, &r.first, &r.checksum, &r.keys}
}

// Remove takes out the keys of the payments in some spans, which are in order and do not overlap. The table has
// no index by payment, so all of it is read. The last period is left: its keys are of charges and debts, not of payees.
func Remove(ctx context.Context, db sqldb.Database, spans []Span) error {
	last := &storedRow{bucket: -1}
	for {
		page, err := sqldb.All(ctx, db, storedTargets, `SELECT bucket, period, first, checksum, keys FROM match_keys
			WHERE (bucket, period, first, checksum) > (?, ?, ?, ?) ORDER BY bucket, period, first, checksum LIMIT ?`,
			last.bucket, last.period, last.first, last.checksum, rowsPerPage)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := rewrite(ctx, db, page, spans); err != nil {
			return err
		}
		last = page[len(page)-1]
	}
}

func rewrite(ctx context.Context, db sqldb.Database, page []*storedRow, spans []Span) error {
	var stale, fresh sqldb.RowSet
	for _, r := range page {
		kept := r.keysOutside(spans)
		if len(kept) == len(r.keys) {
			continue
		}
		stale.Add(r.bucket, r.period, r.first, r.checksum)
		if len(kept) > 0 {
			fresh.Add(r.bucket, r.period, r.first, checksum(r.first, kept), kept)
		}
	}
	if len(stale.Values) == 0 {
		return nil
	}
	return db.Write(ctx, func(t *sqldb.Tx) error {
		return errors.Join(t.ExecRows(`DELETE FROM match_keys WHERE (bucket, period, first, checksum) IN (SELECT * FROM ROWS)`, stale), Insert(t, fresh))
	})
}

// keysOutside returns the row's keys that are of no payment in the spans.
func (r *storedRow) keysOutside(spans []Span) (kept []byte) {
	switch {
	case r.period == int64(repeat.Period(calendar.MaxDay)):
		return r.keys
	case r.checksum == checksum(r.first, r.keys):
	case covers(spans, r.first):
		return nil // It is damaged, and its batch is past being repeated.
	default:
		return r.keys // A new checksum would hide the damage.
	}
	for keys := r.keys; ; {
		distance, size := binary.Varint(keys[min(len(keys), 8):])
		if size <= 0 {
			return kept
		}
		if !covers(spans, r.first+distance) {
			kept = append(kept, keys[:8+size]...)
		}
		keys = keys[8+size:]
	}
}

func covers(spans []Span, number int64) bool {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].To >= number })
	return i < len(spans) && spans[i].From <= number
}
