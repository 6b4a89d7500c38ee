package journal

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/remessa/remessa/internal/payment"
)

// paymentsPerStep is how many payments' keys are written together. They go in
// sorted, so the more there are, the fewer times each page of the index is written.
const paymentsPerStep = 10_000

type paymentKey struct {
	payment.MatchKey
	payment int64
}

func appendPaymentKeys(keys []paymentKey, c *payment.Candidate) []paymentKey {
	for _, key := range c.AppendMatchKeys(make([]payment.MatchKey, 0, 4)) {
		keys = append(keys, paymentKey{key, c.Number})
	}
	return keys
}

func (t *tx) insertMatchKeys(keys []paymentKey) error {
	slices.SortFunc(keys, func(a, b paymentKey) int {
		return cmp.Or(cmp.Compare(a.Period, b.Period), cmp.Compare(a.Hash, b.Hash), cmp.Compare(a.payment, b.payment))
	})
	var object []byte
	for i, key := range keys {
		object = strconv.AppendInt(append(object, `,"`...), key.payment, 10)
		object = strconv.AppendInt(append(object, `":`...), int64(key.Hash), 10)
		if i+1 < len(keys) && keys[i+1].Period == key.Period && len(object) < maxArgumentBytes {
			continue
		}
		object[0] = '{'
		err := t.exec(`INSERT INTO match_keys SELECT value, CAST(? AS INTEGER), key FROM (`+t.selectPairs+`) p WHERE TRUE ON CONFLICT DO NOTHING`,
			key.Period, string(append(object, '}')))
		if err != nil {
			return err
		}
		object = object[:0]
	}
	return nil
}

// maxArgumentBytes keeps down what the database allocates to read a set.
const maxArgumentBytes = 128 << 10

// index reads a batch's payments once. It passes those that can repeat or be
// repeated to write, a step at a time, and returns the batch's labels.
func (j *Journal) index(ctx context.Context, q querier, b *payment.Identity, write func([]payment.Candidate) error) (payment.Labels, error) {
	finder := payment.NewLabelFinder(b.Total)
	step := make([]payment.Candidate, 0, min(b.Total, paymentsPerStep))
	for e, err := range j.pages(ctx, q, forCandidate, b.First, b.Last(), `TRUE`) {
		if err != nil {
			return nil, err
		}
		finder.Add(e)
		if e.Comparable() {
			step = append(step, e.Candidate(nil, 0))
		}
		if len(step) == paymentsPerStep {
			if err := write(step); err != nil {
				return nil, err
			}
			step = step[:0]
		}
	}
	if len(step) > 0 {
		if err := write(step); err != nil {
			return nil, err
		}
	}
	return finder.Labels(), nil
}

func keysOf(candidates []payment.Candidate) []paymentKey {
	keys := make([]paymentKey, 0, 3*len(candidates))
	for i := range candidates {
		keys = appendPaymentKeys(keys, &candidates[i])
	}
	return keys
}

func (t *tx) setLabels(b *payment.Identity, labels payment.Labels) error {
	return t.exec(`UPDATE batches SET labels = ? WHERE first = ?`, jsonArray(labels), b.First)
}

// MatchEpoch rises whenever payments become candidates for a repeat: a batch is indexed,
// or a refused payment is retried or otherwise becomes live again. While it stays the
// same, a search for repeats that began after it was read has missed none.
func (j *Journal) MatchEpoch(ctx context.Context) (int64, error) { return readMatchEpoch(ctx, j) }

func readMatchEpoch(ctx context.Context, q querier) (int64, error) {
	return firstRow(queryColumn[int64](ctx, q, `SELECT match_epoch FROM journal`))
}
