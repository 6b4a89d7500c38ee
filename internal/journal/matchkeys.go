package journal

import (
	"context"
	"fmt"
	"iter"

	"github.com/remessa/remessa/internal/journal/matchkeys"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// paymentsPerStep is how many payments' keys are written together.
const paymentsPerStep = 25_000

func (t *tx) insertMatchKeys(rows sqldb.RowSet) error { return matchkeys.Insert(t.Tx, rows) }

// findByMatchKeys is [matchkeys.Search.Find]. For a row that is damaged it returns every
// payment of the row's batch, which the rules then compare.
func (f *finder) findByMatchKeys(ctx context.Context, period int, skipFrom, skipTo int64) ([]int64, error) {
	found, damaged, err := f.sought.Find(ctx, f.DB, f.q, period, skipFrom, skipTo)
	if err != nil || len(damaged) == 0 {
		return found, err
	}
	batches, err := sqldb.All(ctx, f.q, headerTargets, selectHeaders+`
		WHERE first IN (SELECT (SELECT MAX(first) FROM batches WHERE first <= value) FROM (`+f.SelectNumbers+`) numbers)`, sqldb.JSONArray(damaged))
	for _, b := range batches {
		f.log.Warn("some match keys are damaged; searching their whole batch for repeats", "batchId", b.ID)
		for number := b.First; number <= b.Last(); number++ {
			found = append(found, number)
		}
	}
	return found, err
}

// index reads a batch's payments once, and returns its labels. Of those that can repeat or be
// repeated, it passes each to seen, and their keys to write, a step at a time.
func index(b *payment.BatchHeader, entries iter.Seq2[*payment.Entry, error], seen func(*repeat.Candidate), write func(sqldb.RowSet) error) (repeat.Labels, error) {
	labels, keys, inStep := repeat.NewLabelFinder(b.Total), matchkeys.Set{}, 0
	var c repeat.Candidate
	for e, err := range entries {
		if err != nil {
			return nil, err
		}
		if e.Damaged() && e.Fingerprint == (fingerprint.Fingerprint{}) {
			return nil, fmt.Errorf("payment %s cannot be searched for repeats: %w", e.ID(), payment.ErrDamaged)
		}
		labels.Add(e)
		if e.Comparable() {
			c = repeat.NewCandidate(e, nil, 0)
			keys.Add(&c)
			seen(&c)
			inStep++
		}
		if inStep == paymentsPerStep {
			if err := write(keys.Rows()); err != nil {
				return nil, err
			}
			keys, inStep = matchkeys.Set{}, 0
		}
	}
	if inStep > 0 {
		if err := write(keys.Rows()); err != nil {
			return nil, err
		}
	}
	return labels.Labels(), nil
}

func (t *tx) setLabels(b *payment.BatchHeader, labels repeat.Labels) error {
	return t.Exec(`UPDATE batches SET labels = ? WHERE first = ?`, sqldb.JSONArray(labels), b.First)
}

// MatchEpoch rises whenever payments become candidates for a repeat: a batch is indexed,
// or a refused payment is retried or otherwise becomes live again. While it stays the
// same, a search for repeats that began after it was read has missed none.
func (j *Journal) MatchEpoch(ctx context.Context) (int64, error) { return readMatchEpoch(ctx, j) }

func readMatchEpoch(ctx context.Context, q sqldb.Querier) (int64, error) {
	return sqldb.Value[int64](ctx, q, `SELECT match_epoch FROM journal`)
}
