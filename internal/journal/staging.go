package journal

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// ErrAlreadyDone means that another process has already done this step.
var ErrAlreadyDone = errors.New("another process has taken the work over")

// NextUnsealed returns the oldest batch that can be staged at a time. One that
// is set aside keeps its payer's later batches waiting, and nobody else's.
func (j *Journal) NextUnsealed(ctx context.Context, now time.Time) (*payment.Batch, error) {
	return sqldb.One(ctx, j, batchTargets, selectBatches+`b WHERE NOT sealed AND retry_at <= ? AND NOT EXISTS (
		SELECT 1 FROM batches WHERE NOT sealed AND first < b.first AND payer_group = b.payer_group) ORDER BY first LIMIT 1`, sqldb.Millis(now))
}

// NextToPass is [Journal.NextUnsealed] among the batches of at most maxTotal items that have never failed.
func (j *Journal) NextToPass(ctx context.Context, maxTotal int) (*payment.Batch, error) {
	return sqldb.One(ctx, j, batchTargets, selectMayPass+` ORDER BY first LIMIT 1`, maxTotal)
}

// NextOfOthersToPass is [Journal.NextToPass] among the batches of every customer but one.
func (j *Journal) NextOfOthersToPass(ctx context.Context, maxTotal int, but splitter.CustomerName) (*payment.Batch, error) {
	ctx = sqldb.WithProgress(ctx, func() {}) // It is polled beside other work, which must still lose its lease if it is stuck.
	return sqldb.One(ctx, j, batchTargets, selectMayPass+` AND customer <> ? ORDER BY first LIMIT 1`, maxTotal, string(but))
}

var selectMayPass = selectBatches + `b WHERE NOT sealed AND set_aside = '' AND NOT staging AND total <= ? AND NOT EXISTS (
	SELECT 1 FROM batches WHERE NOT sealed AND first < b.first AND payer_group = b.payer_group)`

// OldestUnsealed returns the oldest batch that is not sealed, even if it is set aside.
func (j *Journal) OldestUnsealed(ctx context.Context) (*payment.Batch, error) {
	return sqldb.One(ctx, j, batchTargets, selectBatches+`WHERE NOT sealed ORDER BY first LIMIT 1`)
}

// Stage writes a batch's next entries. Readers and workers ignore them until the batch is sealed.
func (j *Journal) Stage(ctx context.Context, c *Chunk) error { return j.write(ctx, c.insert) }

// Instructions yields a staged batch's instructions that have not been applied.
func (j *Journal) Instructions(ctx context.Context, b *payment.BatchHeader) iter.Seq2[*payment.Entry, error] {
	return j.pages(ctx, j, b.First, b.Last(), `instruction AND state = 'pending'`)
}

// Staged yields a batch's payments, without its instructions, whether or not it is sealed. It can be read more than once.
func (j *Journal) Staged(ctx context.Context, b *payment.BatchHeader) iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		j.stream(ctx, b.First, b.Last(), `NOT instruction`)(yield)
	}
}

// EditUnsealed is [Journal.Edit] for the stager of a batch that is not sealed.
func (j *Journal) EditUnsealed(ctx context.Context, b *payment.BatchHeader, numbers []int64, edit func(*Editor) error) error {
	return j.write(ctx, func(t *tx) error {
		if err := t.requireUnsealed(b); err != nil {
			return err
		}
		return t.edit(numbers, edit)
	})
}

func (t *tx) requireUnsealed(b *payment.BatchHeader) error {
	unsealed, err := t.CheckAtCommit(`SELECT NOT sealed FROM batches WHERE first = ?`, b.First)
	if !unsealed {
		return cmp.Or(err, ErrAlreadyDone)
	}
	return err
}

// Seal makes a staged batch's entries visible to readers and workers. versionOf is the
// batch that it is a new version of, or zero.
func (j *Journal) Seal(ctx context.Context, b *payment.BatchHeader, versionOf payment.BatchNo, now time.Time) error {
	return j.write(ctx, func(t *tx) error {
		ready, err := t.CheckAtCommit(`SELECT staged = total AND NOT sealed FROM batches WHERE first = ?`, b.First)
		if !ready {
			return cmp.Or(err, ErrAlreadyDone)
		}
		t.outcomeChangedAt[b.First], t.toSignal[sealed] = now, true
		t.announceSealed(b, now)
		return t.Exec(`UPDATE batches SET sealed = TRUE, set_aside = '', version_of = ? WHERE first = ?`, int64(versionOf), b.First)
	})
}

// Unpublished lists each customer's oldest sealed batches with items still to confirm. Every
// customer's first batch comes before any customer's second.
func (j *Journal) Unpublished(ctx context.Context, perCustomer, limit int) ([]*payment.Batch, error) {
	return sqldb.All(ctx, j, batchTargets, `WITH unpublished (number, place) AS (
			SELECT first, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY first) FROM batches WHERE published < total AND sealed)
		`+selectBatches+`JOIN unpublished ON first = number WHERE place <= ? ORDER BY place, first LIMIT ?`, perCustomer, limit)
}

// Backlogs counts the pending payments of the batches that are published whole.
func (j *Journal) Backlogs(ctx context.Context) ([]*payment.Backlog, error) {
	targets := func(b *payment.Backlog) []any { return []any{&b.Customer, &b.BatchTotal, &b.Pending} }
	return sqldb.All(ctx, j, targets, `SELECT b.customer, b.total, CAST(SUM(t.count) AS BIGINT) FROM tallies t CROSS JOIN batches b
		WHERE t.state = 'pending' AND t.count > 0 AND b.first = t.batch AND b.published = b.total GROUP BY b.customer, b.total`)
}

// SetPublished moves a batch's cursor, but never back.
func (j *Journal) SetPublished(ctx context.Context, b *payment.BatchHeader, confirmed int, now time.Time) error {
	return j.write(ctx, func(t *tx) error {
		if confirmed == b.Total {
			t.toSignal[published], t.toSignal[reportable] = true, true
		}
		return t.Exec(`UPDATE batches SET published = ?, published_at = ? WHERE first = ? AND published < ?`,
			confirmed, sqldb.Millis(now), b.First, confirmed)
	})
}
