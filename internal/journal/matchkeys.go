package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// A row of match_keys has one batch's keys of one period that fall in one bucket, each as its hash
// and its payment's distance from the row's first. So a large batch writes far fewer rows than it has keys.
const (
	// bucketBits is how many of a hash's first bits choose among a payer's buckets.
	bucketBits = 12
	// paymentsPerStep is how many payments' keys are written together.
	paymentsPerStep = 25_000
)

func bucketOf(key repeat.SearchKey) int64 {
	return int64(key.Group)<<bucketBits | int64(uint64(key.Hash)>>(64-bucketBits)) //nolint:gosec // Only the bits matter.
}

// A keySet gathers match keys into rows.
type keySet map[keyRowID]*keyRow

type keyRowID struct {
	bucket, batch int64
	period        int
}

type keyRow struct {
	first int64
	keys  []byte
}

func (s keySet) add(c *repeat.Candidate) {
	for _, key := range c.AppendMatchKeys(make([]repeat.MatchKey, 0, 5)) {
		id := keyRowID{bucketOf(key.SearchKey), c.Batch.First, key.Period}
		row := s[id]
		if row == nil {
			row = &keyRow{first: c.Number}
			s[id] = row
		}
		row.keys = binary.AppendVarint(binary.BigEndian.AppendUint64(row.keys, uint64(key.Hash)), c.Number-row.first) //nolint:gosec // Only the bits matter.
	}
}

// rows are in the table's order. The checksum reveals damage, and lets a row that is written again after a crash be passed over.
func (s keySet) rows() (r sqldb.RowSet) {
	for _, id := range slices.SortedFunc(maps.Keys(s), func(a, b keyRowID) int { return cmp.Compare(a.bucket, b.bucket) }) {
		row := s[id]
		r.Add(id.bucket, int64(id.period), row.first, int64(crc32.ChecksumIEEE(row.keys)), row.keys)
	}
	return r
}

func (t *tx) insertMatchKeys(keys sqldb.RowSet) error {
	return t.ExecRows(`INSERT INTO match_keys SELECT * FROM ROWS WHERE TRUE ON CONFLICT DO NOTHING`, keys)
}

// A keySearch has the hashes to look for, by bucket.
type keySearch map[int64][]fingerprint.Hash

// find returns the payments with one of the hashes, in a period or later. It leaves out those numbered from skipFrom to skipTo.
// For a row that is damaged it returns every payment of the row's batch, which the rules then compare.
func (s keySearch) find(ctx context.Context, j *Journal, q sqldb.Querier, period int, skipFrom, skipTo int64) (found []int64, err error) {
	for _, hashes := range s {
		slices.Sort(hashes)
	}
	var bucket, first, sum sqldb.Int64
	var keys sql.RawBytes
	var damaged []int64
	err = q.Each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(&bucket, &first, &sum, &keys); err != nil {
			return err
		}
		if int64(sum) == int64(crc32.ChecksumIEEE(keys)) {
			found = appendMatches(found, keys, int64(first), s[int64(bucket)])
		} else {
			damaged = append(damaged, int64(first))
		}
		return nil
	}, `SELECT bucket, first, checksum, keys FROM match_keys WHERE bucket IN (`+j.SelectNumbers+`) AND period >= ? AND first NOT BETWEEN ? AND ?`,
		sqldb.JSONArray(slices.Collect(maps.Keys(s))), period, skipFrom, skipTo)
	if err != nil || len(damaged) == 0 {
		return found, err
	}
	batches, err := sqldb.All(ctx, q, headerTargets, `SELECT `+headerColumns+` FROM batches
		WHERE first IN (SELECT (SELECT MAX(first) FROM batches WHERE first <= value) FROM (`+j.SelectNumbers+`) numbers)`, sqldb.JSONArray(damaged))
	for _, b := range batches {
		j.log.Warn("some match keys are damaged; searching their whole batch for repeats", "batchId", b.ID)
		for number := b.First; number <= b.Last(); number++ {
			found = append(found, number)
		}
	}
	return found, err
}

// appendMatches adds the payments that one row has under any of the sorted hashes.
func appendMatches(found []int64, keys []byte, first int64, sought []fingerprint.Hash) []int64 {
	for {
		distance, size := binary.Varint(keys[min(len(keys), 8):])
		if size <= 0 {
			return found
		}
		if _, wanted := slices.BinarySearch(sought, fingerprint.Hash(binary.BigEndian.Uint64(keys))); wanted { //nolint:gosec // Only the bits matter.
			found = append(found, first+distance)
		}
		keys = keys[8+size:]
	}
}

// index reads a batch's payments once, and returns its labels. Of those that can repeat or be
// repeated, it passes each to seen, and their keys to write, a step at a time.
func index(b *payment.BatchHeader, entries iter.Seq2[*payment.Entry, error], seen func(*repeat.Candidate), write func(sqldb.RowSet) error) (repeat.Labels, error) {
	labels, keys, inStep := repeat.NewLabelFinder(b.Total), keySet{}, 0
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
			keys.add(&c)
			seen(&c)
			inStep++
		}
		if inStep == paymentsPerStep {
			if err := write(keys.rows()); err != nil {
				return nil, err
			}
			keys, inStep = keySet{}, 0
		}
	}
	if inStep > 0 {
		if err := write(keys.rows()); err != nil {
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
