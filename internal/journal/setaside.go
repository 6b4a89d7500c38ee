package journal

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
)

// SetAside records why a batch cannot be staged, and when to try it again.
func (j *Journal) SetAside(ctx context.Context, b *payment.Batch, cause payment.Cause, retryAt time.Time) error {
	return j.write(ctx, func(t *tx) error {
		open, err := t.Affects(`UPDATE batches SET set_aside = ?, retry_at = ? WHERE first = ? AND NOT sealed`, cause.Reason.Stored(), sqldb.Millis(retryAt), b.First)
		if !open || !b.SetAside.IsZero() {
			return err
		}
		t.needsOf(b.First, cause.At).reasons[needsSetAside] = true
		t.addEvent(b.First, 0, payment.Event{Cause: cause, Verb: payment.VerbSetAside})
		return nil
	})
}

// SetAsideBatches lists the oldest batches that are set aside.
func (s Scoped) SetAsideBatches(ctx context.Context, limit int) ([]*payment.Batch, error) {
	return s.batches(ctx, `NOT sealed AND set_aside <> '' ORDER BY first LIMIT ?`, limit)
}

// Restage has a batch that is set aside tried again now.
func (j *Journal) Restage(ctx context.Context, b *payment.BatchHeader, cause payment.Cause) error {
	return j.write(ctx, func(t *tx) error {
		waiting, err := t.Affects(`UPDATE batches SET retry_at = 0 WHERE first = ? AND NOT sealed AND retry_at > 0`, b.First)
		if !waiting {
			return err
		}
		t.toSignal[admitted] = true
		t.addEvent(b.First, 0, payment.Event{Cause: cause, Verb: payment.VerbRetry})
		return nil
	})
}

// Abandon cancels all of a batch that is set aside, and keeps an answer that
// says so. The batch is left with no entries, since it may never have had them all.
func (j *Journal) Abandon(ctx context.Context, b *payment.Batch, cause payment.Cause, answer *outbound.Answer) error {
	return j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		aside, err := t.Affects(`UPDATE batches SET sealed = TRUE, staged = total, published = total, reported = revision, news_at = ?
			WHERE first = ? AND NOT sealed AND set_aside <> ''`, sqldb.Millis(cause.At), b.First)
		if !aside {
			return payment.ErrChanged, err
		}
		if err := t.noteAbandoned(&b.BatchHeader); err != nil {
			return nil, err
		}
		for _, table := range childTables {
			if err := t.Exec(`DELETE FROM `+table+` WHERE payment BETWEEN ? AND ?`, b.First, b.Last()); err != nil {
				return nil, err
			}
		}
		err = errors.Join(
			t.Exec(`DELETE FROM payments WHERE id BETWEEN ? AND ?`, b.First, b.Last()),
			t.Exec(`DELETE FROM details WHERE id BETWEEN ? AND ?`, b.First, b.Last()),
			t.Exec(`DELETE FROM tallies WHERE batch = ?`, b.First),
			t.deleteSearchRows(b.First, b.Last()))
		if err != nil {
			return nil, err
		}
		delete(t.outcomeChangedAt, b.First)
		maps.DeleteFunc(t.tallies, func(key tallyKey, _ payment.Tally) bool { return key.batch == b.First })
		cancelled := payment.Group{State: payment.Cancelled, Kind: payment.KindPayment, Code: payment.CodeCancelled}
		t.tallies[tallyKey{b.First, "unknown", cancelled}] = payment.Tally{Count: b.Total, Cents: b.AmountCents}
		t.toSignal[admitted] = true
		if err := t.addAnswer(answer); err != nil {
			return nil, err
		}
		t.addEvent(b.First, 0, payment.Event{Cause: cause, Verb: payment.VerbCancel})
		return nil, nil
	})
}
