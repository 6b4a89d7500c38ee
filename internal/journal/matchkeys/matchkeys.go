// Package matchkeys stores and searches the keys by which a payment's possible repeats are found.
//
// A payment has up to six keys, which are random hashes. With a row for each, a large batch would rewrite
// pages all over the table. So a row of match_keys packs all of one batch's keys that share a bucket and a
// period. Each key is eight bytes of hash, and then a varint: its payment's distance from the row's first.
//
// If a row fails its checksum, the whole of its batch is compared instead. That does not help if a row is lost, or
// if damage moves it. A repeat is then found only by its other keys, which are usually in other rows.
package matchkeys

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment/fingerprint"
	"github.com/remessa/remessa/internal/payment/repeat"
)

// bucketBits is how many of a hash's first bits choose among a payer's buckets.
const bucketBits = 12

func bucketOf(key repeat.SearchKey) int64 {
	return int64(key.Group)<<bucketBits | int64(uint64(key.Hash)>>(64-bucketBits)) //nolint:gosec // Only the bits matter.
}

// checksum covers all that says which payments a row's keys belong to.
func checksum(first int64, keys []byte) int64 { return first + int64(crc32.ChecksumIEEE(keys)) }

// A Set gathers match keys into rows.
type Set map[rowID]*row

type rowID struct {
	bucket, batch int64
	period        int
}

type row struct {
	first int64
	keys  []byte
}

// Add adds the keys of a payment.
func (s Set) Add(c *repeat.Candidate) {
	for _, key := range c.AppendMatchKeys(make([]repeat.MatchKey, 0, 6)) {
		id := rowID{bucketOf(key.SearchKey), c.Batch.First, key.Period}
		r := s[id]
		if r == nil {
			r = &row{first: c.Number}
			s[id] = r
		}
		r.keys = binary.AppendVarint(binary.BigEndian.AppendUint64(r.keys, uint64(key.Hash)), c.Number-r.first) //nolint:gosec // Only the bits matter.
	}
}

// Rows returns the argument of [Insert], in the table's order.
func (s Set) Rows() (rows sqldb.RowSet) {
	for _, id := range slices.SortedFunc(maps.Keys(s), func(a, b rowID) int { return cmp.Compare(a.bucket, b.bucket) }) {
		r := s[id]
		rows.Add(id.bucket, int64(id.period), r.first, checksum(r.first, r.keys), r.keys)
	}
	return rows
}

// Insert stores rows. The checksum is part of the primary key, so a row that is written again after a crash is passed over.
func Insert(t *sqldb.Tx, rows sqldb.RowSet) error {
	return t.ExecRows(`INSERT INTO match_keys SELECT * FROM ROWS WHERE TRUE ON CONFLICT DO NOTHING`, rows)
}

// A Search has the hashes to look for, by bucket.
type Search map[int64][]fingerprint.Hash

// Add adds a key to look for.
func (s Search) Add(key repeat.SearchKey) {
	bucket := bucketOf(key)
	s[bucket] = append(s[bucket], key.Hash)
}

// Find returns the payments with one of the keys, in a period or later, and the first payment of each
// row that fails its checksum. It leaves out the rows of the payments numbered from skipFrom to skipTo.
func (s Search) Find(ctx context.Context, db *sqldb.DB, q sqldb.Querier, period int, skipFrom, skipTo int64) (found, damaged []int64, err error) {
	for _, hashes := range s {
		slices.Sort(hashes)
	}
	var bucket, first, sum sqldb.Int64
	var keys sql.RawBytes
	err = q.Each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(&bucket, &first, &sum, &keys); err != nil {
			return err
		}
		if int64(sum) == checksum(int64(first), keys) {
			found = appendMatches(found, keys, int64(first), s[int64(bucket)])
		} else {
			damaged = append(damaged, int64(first))
		}
		return nil
	}, `SELECT bucket, first, checksum, keys FROM match_keys WHERE bucket IN (`+db.SelectNumbers+`) AND period >= ? AND first NOT BETWEEN ? AND ?`,
		sqldb.JSONArray(slices.Collect(maps.Keys(s))), period, skipFrom, skipTo)
	return found, damaged, err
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
