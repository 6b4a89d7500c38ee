package migrate

import (
	"database/sql"
	"iter"

	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/splitter"
)

// format1KeysCounter is there if the journal has payments that format 1 purged.
const format1KeysCounter = "has format 1 keys"

// HasFormat1Keys reports whether the journal has payments that format 1 purged. Only that format's hash can find their repeats.
func HasFormat1Keys(t *sqldb.Tx) (bool, error) {
	value, err := counters.Get(t.Ctx, t, format1KeysCounter)
	return value != 0, err
}

// convertFormat1 gives the payments of format 1 what the rule for repeats now needs.
func (m *Migration) convertFormat1() error {
	for after := int64(0); ; {
		batches, err := m.Journal.Batches(`WHERE first > ? ORDER BY first LIMIT ?`, after, rowsPerStep)
		if err != nil || len(batches) == 0 {
			return err
		}
		for _, b := range batches {
			if err := m.convertBatch(b); err != nil {
				return err
			}
			crashpoint.Reach(crashpoint.InMigration)
			after = b.First
		}
	}
}

// moveDetails fills the table details, all but the fingerprints.
func (m *Migration) moveDetails() error {
	for after := int64(0); ; {
		entries, err := sqldb.All(m.Ctx, m, func(e *payment.Entry) []any { return []any{&e.Number, &e.Line, &e.Reference, &e.Document, &e.Body} },
			`SELECT id, line, reference, document, body FROM format1_payments WHERE id > ? ORDER BY id LIMIT ?`, after, rowsPerStep)
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, e := range entries {
			after, e.Batch = e.Number, &payment.BatchHeader{}
			if details, err := e.Details(); err == nil {
				e.PayeeName = details.Payment.Payee.Name
			}
		}
		if err := m.Journal.InsertDetails(entries); err != nil {
			return err
		}
	}
}

func (m *Migration) convertBatch(b *payment.Batch) error {
	if err := m.Exec(`UPDATE batches SET payer_group = ? WHERE first = ?`, fingerprint.PayerGroup(b.Payer), b.First); err != nil {
		return err
	}
	file := &storedFile{open: func() iter.Seq2[splitter.Item, error] { return m.Reread(blobs.Open(m.Ctx, m, b.Source), b) }}
	defer file.close()
	for from := b.First; from <= b.Last(); from += rowsPerStep {
		to := min(from+rowsPerStep-1, b.Last())
		if err := m.convertPayments(b, from, to, file); err != nil {
			return err
		}
	}
	return m.Journal.IndexForRepeats(b)
}

func (m *Migration) convertPayments(b *payment.Batch, from, to int64, file *storedFile) error {
	old, numbers, err := m.format1Rows(b, from, to)
	if err != nil {
		return err
	}
	anyPurged := false
	err = m.Journal.Edit(numbers, func(e *payment.Entry, load payment.Loader) error {
		row := old[e.Number]
		anyPurged = anyPurged || e.Body == ""
		if !b.Purged && row.needsReread(e) {
			row.Reread = file.item(e.Sequence())
		}
		if id, named := row.original(e); named {
			original, err := m.Journal.Locate(id)
			if err != nil {
				return err
			}
			linkOriginal(e, original)
		}
		return row.Upgrade(e, load, m.Now())
	})
	if err != nil {
		return err
	}
	for number, row := range old {
		if err := m.rewriteReasons(b, number, row); err != nil {
			return err
		}
	}
	if anyPurged {
		return counters.Set(m.Tx, format1KeysCounter, 1)
	}
	return nil
}

func (m *Migration) format1Rows(b *payment.Batch, from, to int64) (map[int64]*Format1Row, []int64, error) {
	old := map[int64]*Format1Row{}
	var numbers []int64
	err := m.Each(m.Ctx, func(rows *sql.Rows) error {
		var number, day sqldb.Int64
		row := &Format1Row{}
		err := rows.Scan(&number, (*sqldb.Int64)(&row.Hash), (*sqldb.Int64)(&row.Reference), &day)
		row.Barcode = day == 0
		old[int64(number)], numbers = row, append(numbers, int64(number))
		return err
	}, `SELECT id, twin, twin_ref, twin_day FROM format1_payments WHERE id BETWEEN ? AND ? ORDER BY id`, from, to)
	if err != nil {
		return nil, nil, err
	}
	events, err := m.Journal.Events(b.First, from, to)
	for number, row := range old {
		row.Events = events[number]
	}
	return old, numbers, err
}

// rewriteReasons takes other submitters' batches out of a payment's history.
func (m *Migration) rewriteReasons(b *payment.Batch, number int64, row *Format1Row) error {
	if !b.OwnBatchesOnly {
		return nil
	}
	for _, event := range row.Events {
		id, plain := batchIn(event.Reason.String())
		if id == "" {
			continue
		}
		plain = reasonOf(plain, reason.Earlier).Stored()
		err := m.Exec(`UPDATE events SET reason = ? WHERE batch = ? AND payment = ? AND reason = ?
			AND NOT EXISTS (SELECT 1 FROM batches WHERE id = ? AND submitter = ?)`, plain, b.First, number, event.Reason.Stored(), id, b.Submitter)
		if err != nil {
			return err
		}
		err = m.Exec(`UPDATE payments SET reason = ? WHERE id = ? AND reason = ?
			AND NOT EXISTS (SELECT 1 FROM batches WHERE id = ? AND submitter = ?)`, plain, number, event.Reason.Stored(), id, b.Submitter)
		if err != nil {
			return err
		}
	}
	return nil
}

// A storedFile reads a batch's file, only if and as far as its items are asked for.
type storedFile struct {
	open func() iter.Seq2[splitter.Item, error]
	next func() (splitter.Item, error, bool)
	stop func()
}

// item returns the item with a sequence number, and must be called with rising numbers. It
// returns nil where the file cannot be read, which is no reason to keep the whole journal
// from opening.
func (f *storedFile) item(sequence int) *splitter.Item {
	if f.next == nil {
		f.next, f.stop = iter.Pull2(f.open())
	}
	for {
		item, err, more := f.next()
		if err != nil || !more {
			return nil
		}
		if item.Sequence == sequence {
			return &item
		}
	}
}

func (f *storedFile) close() {
	if f.stop != nil {
		f.stop()
	}
}
