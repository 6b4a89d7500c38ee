package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/internal/payment"
)

// What settling never changes is kept apart from a payment's row, which so stays narrow. A block holds
// it for consecutive payments of one batch, and never reaches across a multiple of blockSpan.
const blockSpan = 64 // An index, and the query that uses it, have the number too.

// storedDetails is one payment's part of a block.
type storedDetails struct {
	line                            int
	fingerprint                     payment.Fingerprint
	reference, document, name, body string
}

func detailsOf(e *payment.Entry) storedDetails {
	return storedDetails{e.Line, e.Fingerprint, e.Reference, e.Document, e.PayeeName, e.Body}
}

func (d *storedDetails) fill(e *payment.Entry) {
	e.Line, e.Fingerprint, e.Reference, e.Document, e.PayeeName, e.Body = d.line, d.fingerprint, d.reference, d.document, d.name, d.body
}

func (d *storedDetails) texts() [4]*string {
	return [...]*string{&d.reference, &d.document, &d.name, &d.body}
}

// A block's stored form is, for each payment, its line, its fingerprint and each text after its length, all compressed with S2.
type block struct {
	first   int64
	details []storedDetails
}

func (b *block) encode() []byte {
	plain := make([]byte, 0, 512*len(b.details))
	for i := range b.details {
		d := &b.details[i]
		plain = appendFingerprint(binary.AppendVarint(plain, int64(d.line)), &d.fingerprint)
		for _, text := range d.texts() {
			plain = append(binary.AppendVarint(plain, int64(len(*text))), *text...)
		}
	}
	return s2.Encode(nil, plain)
}

var errDamagedDetails = errors.New("journal: the details of some payments are missing or damaged")

// decode uses scratch, and returns it for the next call.
func (b *block) decode(data, scratch []byte) ([]byte, error) {
	plain, err := s2.Decode(scratch[:cap(scratch)], data)
	if err != nil {
		return nil, errDamagedDetails
	}
	// The texts are parts of this one string.
	whole, at := string(plain), 0
	number := func() int {
		n, size := binary.Varint(plain[at:])
		if at += max(size, 0); size <= 0 {
			return -1
		}
		return int(n)
	}
	for b.details = make([]storedDetails, 0, blockSpan); at < len(plain); {
		d := storedDetails{line: number()}
		size := readFingerprint(&d.fingerprint, plain[at:])
		if at += size; size == 0 {
			return nil, errDamagedDetails
		}
		for _, text := range d.texts() {
			length := number()
			if length < 0 || length > len(plain)-at {
				return nil, errDamagedDetails
			}
			*text, at = whole[at:at+length], at+length
		}
		b.details = append(b.details, d)
	}
	return plain, nil
}

// blocksOf returns the rows of the table details for consecutive payments of one batch.
func blocksOf(entries []*payment.Entry) (blocks rowSet) {
	b := block{details: make([]storedDetails, 0, blockSpan)}
	for i, e := range entries {
		b.details = append(b.details, detailsOf(e))
		if i == len(entries)-1 || (e.Number+1)%blockSpan == 0 {
			blocks.add(e.Number-int64(len(b.details)-1), b.encode())
			b.details = b.details[:0]
		}
	}
	return blocks
}

const insertBlocks = `INSERT INTO details SELECT * FROM ROWS`

// readBlocks returns, in order, the blocks that hold some payments' details.
func (j *Journal) readBlocks(ctx context.Context, q querier, entries []*payment.Entry) (blocks []*block, err error) {
	spans := make([]int64, len(entries))
	for i, e := range entries {
		spans[i] = e.Number / blockSpan
	}
	slices.Sort(spans)
	var data sql.RawBytes
	var scratch []byte
	err = q.each(ctx, func(rows *sql.Rows) error {
		b := &block{}
		err := rows.Scan((*int64Scanner)(&b.first), &data)
		if err == nil {
			scratch, err = b.decode(data, scratch)
		}
		blocks = append(blocks, b)
		return err
	}, `SELECT id, data FROM details WHERE id / 64 IN (`+j.selectNumbers+`)`, jsonArray(slices.Compact(spans)))
	slices.SortFunc(blocks, func(a, b *block) int { return cmp.Compare(a.first, b.first) })
	return blocks, err
}

// find returns the block that has a payment, and its part of it.
func find(blocks []*block, number int64) (*block, *storedDetails, error) {
	i, found := slices.BinarySearchFunc(blocks, number, func(b *block, n int64) int { return cmp.Compare(b.first, n) })
	if !found {
		i--
	}
	if i < 0 || number-blocks[i].first >= int64(len(blocks[i].details)) {
		return nil, nil, errDamagedDetails
	}
	return blocks[i], &blocks[i].details[number-blocks[i].first], nil
}

// fillDetails must follow the reading of the payments' rows. A change to the details also counts as a save
// of the row, so what a transaction's check finds unchanged was read whole.
func (j *Journal) fillDetails(ctx context.Context, q querier, entries []*payment.Entry) error {
	blocks, err := j.readBlocks(ctx, q, entries)
	for i := 0; err == nil && i < len(entries); i++ {
		var d *storedDetails
		if _, d, err = find(blocks, entries[i].Number); err == nil {
			d.fill(entries[i])
		}
	}
	return err
}

// saveDetails rewrites the blocks of the payments whose details have changed.
func (t *tx) saveDetails() error {
	entries := t.rewritten
	if len(entries) == 0 {
		return nil
	}
	t.rewritten = nil
	blocks, err := t.readBlocks(t.ctx, t, entries)
	if err != nil {
		return err
	}
	changed := map[*block]bool{}
	for _, e := range entries {
		b, d, err := find(blocks, e.Number)
		if err != nil {
			return err
		}
		*d, changed[b] = detailsOf(e), true
	}
	var rewritten rowSet
	for b := range changed {
		rewritten.add(b.first, b.encode())
	}
	return t.execRows(`UPDATE details SET data = column2 FROM ROWS WHERE id = column1`, rewritten)
}
