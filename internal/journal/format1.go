package journal

import (
	"database/sql"
	"iter"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/kit/crashpoint"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
	"github.com/remessa/remessa/splitter"
)

// format1KeysCounter is there if the journal has payments that format 1 purged.
const format1KeysCounter = "has format 1 keys"

// convertFormat1 gives the payments of format 1 what the rule for repeats now needs.
func (t *tx) convertFormat1(options *Options) error {
	for after := int64(0); ; {
		batches, err := sqldb.All(t.Ctx, t, batchTargets, selectBatches+`WHERE first > ? ORDER BY first LIMIT ?`, after, pageSize)
		if err != nil {
			return err
		}
		if len(batches) == 0 {
			break
		}
		for _, b := range batches {
			if err := t.convertBatch(b, options); err != nil {
				return err
			}
			crashpoint.Reach(crashpoint.InMigration)
			after = b.First
		}
	}
	return t.Exec(`DROP TABLE format1_payments`)
}

// moveDetails fills the table details, all but the fingerprints.
func (t *tx) moveDetails() error {
	for after := int64(0); ; {
		var runs [][]*payment.Entry
		var lastBatch int64
		err := t.Each(t.Ctx, func(rows *sql.Rows) error {
			var batch int64
			e := &payment.Entry{Batch: &payment.BatchHeader{}}
			err := rows.Scan(&e.Number, &batch, &e.Line, &e.Reference, &e.Document, &e.Body)
			if details, err := e.Details(); err == nil {
				e.PayeeName = details.Payment.Payee.Name
			}
			if batch != lastBatch {
				runs = append(runs, nil)
			}
			runs[len(runs)-1], lastBatch, after = append(runs[len(runs)-1], e), batch, e.Number
			return err
		}, `SELECT id, batch, line, reference, document, body FROM format1_payments WHERE id > ? ORDER BY id LIMIT ?`, after, rowsPerFetch)
		var blocks sqldb.RowSet
		for _, run := range runs {
			some := blocksOf(run)
			blocks = sqldb.RowSet{Columns: some.Columns, Values: append(blocks.Values, some.Values...)}
		}
		if err == nil {
			err = t.ExecRows(insertBlocks, blocks)
		}
		if err != nil || len(runs) == 0 {
			return err
		}
	}
}

func (t *tx) convertBatch(b *payment.Batch, options *Options) error {
	if err := t.Exec(`UPDATE batches SET payer_group = ? WHERE first = ?`, fingerprint.PayerGroup(b.Payer), b.First); err != nil {
		return err
	}
	file := &storedFile{open: func() iter.Seq2[splitter.Item, error] { return options.Reread(openBlob(t.Ctx, t, b.Source, nil), b) }}
	defer file.close()
	for from := b.First; from <= b.Last(); from += rowsPerFetch {
		to := min(from+rowsPerFetch-1, b.Last())
		if err := t.convertPayments(b, from, to, file, options); err != nil {
			return err
		}
		if err := t.indexStored(from, to); err != nil {
			return err
		}
	}
	if !b.Sealed {
		return nil // The stager indexes it.
	}
	labels, err := index(&b.BatchHeader, t.pages(t.Ctx, t, forCandidate, b.First, b.Last(), `TRUE`), func(*repeat.Candidate) {}, t.insertMatchKeys)
	if err != nil {
		return err
	}
	return t.setLabels(&b.BatchHeader, labels)
}

func (t *tx) convertPayments(b *payment.Batch, from, to int64, file *storedFile, options *Options) error {
	old, numbers, err := t.format1Rows(b, from, to)
	if err != nil {
		return err
	}
	anyPurged := false
	err = t.edit(numbers, func(editor *Editor) error {
		return editor.Each(numbers, func(e *payment.Entry) error {
			row := old[e.Number]
			anyPurged = anyPurged || e.Body == ""
			if !b.Purged && row.NeedsReread(e) {
				row.Reread = file.item(e.Sequence())
			}
			if id, named := row.Original(e); named {
				number, err := t.locate(t.Ctx, t, id)
				if err != nil {
					return err
				}
				e.Original = number
			}
			return e.Upgrade(row, editor.Load, options.Now())
		})
	})
	if err != nil {
		return err
	}
	for number, row := range old {
		if err := t.rewriteReasons(b, number, row); err != nil {
			return err
		}
	}
	if anyPurged {
		return t.setCounter(format1KeysCounter, 1)
	}
	return nil
}

func (t *tx) format1Rows(b *payment.Batch, from, to int64) (map[int64]*payment.Format1Row, []int64, error) {
	old := map[int64]*payment.Format1Row{}
	var numbers []int64
	err := t.Each(t.Ctx, func(rows *sql.Rows) error {
		var number, day sqldb.Int64
		row := &payment.Format1Row{}
		err := rows.Scan(&number, (*sqldb.Int64)(&row.Hash), (*sqldb.Int64)(&row.Reference), &day)
		row.Barcode = day == 0
		old[int64(number)], numbers = row, append(numbers, int64(number))
		return err
	}, `SELECT id, twin, twin_ref, twin_day FROM format1_payments WHERE id BETWEEN ? AND ? ORDER BY id`, from, to)
	if err != nil {
		return nil, nil, err
	}
	events, err := sqldb.All(t.Ctx, t, eventTargets, selectEvents+`WHERE batch = ? AND payment BETWEEN ? AND ? ORDER BY revision, position`, b.First, from, to)
	for _, event := range events {
		if row := old[event.payment]; row != nil {
			row.Events = append(row.Events, event.Event)
		}
	}
	return old, numbers, err
}

// rewriteReasons takes other submitters' batches out of a payment's history.
func (t *tx) rewriteReasons(b *payment.Batch, number int64, row *payment.Format1Row) error {
	if !b.OwnBatchesOnly {
		return nil
	}
	for _, event := range row.Events {
		id, plain := payment.Format1BatchIn(event.Reason)
		if id == "" {
			continue
		}
		err := t.Exec(`UPDATE events SET reason = ? WHERE batch = ? AND payment = ? AND reason = ?
			AND NOT EXISTS (SELECT 1 FROM batches WHERE id = ? AND submitter = ?)`, plain, b.First, number, event.Reason, id, b.Submitter)
		if err != nil {
			return err
		}
		err = t.Exec(`UPDATE payments SET reason = ? WHERE id = ? AND reason = ?
			AND NOT EXISTS (SELECT 1 FROM batches WHERE id = ? AND submitter = ?)`, plain, number, event.Reason, id, b.Submitter)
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
