package journal

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/fingerprint"
)

// What settling never changes is kept apart from a payment's row, which so stays narrow. A block holds
// it for consecutive payments of one batch, and never reaches across a multiple of blockSpan.
const blockSpan = 64 // An index, and the query that uses it, have the number too.

// storedDetails is one payment's part of a block.
type storedDetails struct {
	line                            int
	fingerprint                     fingerprint.Fingerprint
	reference, document, name, body string
}

func detailsOf(e *payment.Entry) storedDetails {
	return storedDetails{e.Line, e.Fingerprint, e.Reference, e.Document, e.PayeeName, e.Body}
}

func (d *storedDetails) fill(e *payment.Entry) {
	e.Line, e.Fingerprint, e.Reference, e.Document, e.PayeeName, e.Body = d.line, d.fingerprint, d.reference, d.document, d.name, d.body
}

func (d *storedDetails) summaryTexts() [3]*string {
	return [...]*string{&d.reference, &d.document, &d.name}
}

// A block is stored in two parts, since most readers need only the first. The summary has each payment's
// line, fingerprint and short texts, and the other its body. A text follows its length, and S2 compresses each part.
type block struct {
	first   int64
	details []storedDetails
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendVarint(b, int64(len(text))), text...)
}

// encode uses scratch, and leaves it ready for the next call.
func (b *block) encode(scratch *[]byte) (summaries, bodies []byte) {
	plain := (*scratch)[:0]
	for i := range b.details {
		d := &b.details[i]
		plain = appendFingerprint(binary.AppendVarint(plain, int64(d.line)), &d.fingerprint)
		for _, text := range d.summaryTexts() {
			plain = appendText(plain, *text)
		}
	}
	summaryBytes := len(plain)
	for i := range b.details {
		plain = appendText(plain, b.details[i].body)
	}
	// What S2 returns has room for the worst case, so it is made in the scratch and copied.
	plain = slices.Grow(plain, s2.MaxEncodedLen(len(plain)))
	*scratch = plain
	room := plain[len(plain):cap(plain)]
	return bytes.Clone(s2.Encode(room, plain[:summaryBytes])), bytes.Clone(s2.Encode(room, plain[summaryBytes:]))
}

// maxDecodedBytes is far more than any stored block holds. A damaged one may claim to hold gigabytes.
const maxDecodedBytes = 64 << 20

func decompress(buffer, data []byte) ([]byte, error) {
	if size, err := s2.DecodedLen(data); err != nil || size > maxDecodedBytes {
		return nil, s2.ErrCorrupt
	}
	return s2.Decode(buffer[:cap(buffer)], data)
}

// A partReader reads the parts of a block. After a fault, it stays at the end. It reports
// none, since each payment's checksum decides whether what was read is right.
type partReader struct {
	plain []byte
	// whole is plain as one string, which the texts are parts of.
	whole string
	at    int
}

func (r *partReader) open(data []byte) {
	plain, _ := decompress(r.plain, data)
	*r = partReader{plain: plain, whole: string(plain)}
}

func (r *partReader) skip(size int, valid bool) {
	if r.at += size; !valid || r.at > len(r.plain) {
		r.at = len(r.plain)
	}
}

func (r *partReader) number() int {
	n, size := binary.Varint(r.plain[r.at:])
	r.skip(size, size > 0)
	return int(n)
}

func (r *partReader) text() string {
	length := r.number()
	from := r.at
	r.skip(length, length >= 0 && length <= len(r.plain))
	return r.whole[from:r.at]
}

func (r *partReader) summary(d *storedDetails) {
	d.line = r.number()
	size := readFingerprint(&d.fingerprint, r.plain[r.at:])
	r.skip(size, size > 0)
	for _, text := range d.summaryTexts() {
		*text = r.text()
	}
}

// decode reads each part as far as it goes, so that damage to one does not cost the other.
func (b *block) decode(r *partReader, summaries, bodies []byte) {
	b.details = b.details[:0]
	room := blockSpan - int(b.first%blockSpan)
	for r.open(summaries); r.at < len(r.plain) && len(b.details) < room; {
		b.details = append(b.details, storedDetails{})
		r.summary(&b.details[len(b.details)-1])
	}
	if bodies == nil {
		return
	}
	r.open(bodies)
	for i := 0; r.at < len(r.plain) && i < room; i++ {
		if i == len(b.details) {
			b.details = append(b.details, storedDetails{})
		}
		b.details[i].body = r.text()
	}
}

// blocksOf returns the rows of the table details for consecutive payments of one batch.
func blocksOf(entries []*payment.Entry) (blocks sqldb.RowSet) {
	var b block
	var scratch []byte
	for i, e := range entries {
		b.details = append(b.details, detailsOf(e))
		if i == len(entries)-1 || (e.Number+1)%blockSpan == 0 {
			summaries, bodies := b.encode(&scratch)
			blocks.Add(e.Number-int64(len(b.details)-1), summaries, bodies)
			b.details = b.details[:0]
		}
	}
	return blocks
}

const insertBlocks = `INSERT INTO details SELECT * FROM ROWS`

// eachBlock passes to use the blocks that hold some payments' details, and maybe others. Each is valid until the next.
// They come in order, so that a block which damage has lengthened does not hide the next.
func (j *Journal) eachBlock(ctx context.Context, q sqldb.Querier, entries []*payment.Entry, withBodies bool, use func(*block)) error {
	spans := make([]int64, len(entries))
	for i, e := range entries {
		spans[i] = e.Number / blockSpan
	}
	slices.Sort(spans)
	var (
		b                 block
		summaries, bodies sql.RawBytes
		r                 partReader
	)
	columns, targets := `id, summaries`, []any{(*sqldb.Int64)(&b.first), &summaries}
	if withBodies {
		columns, targets = columns+`, bodies`, append(targets, &bodies)
	}
	return q.Each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		b.decode(&r, summaries, bodies)
		use(&b)
		return nil
	}, `SELECT `+columns+` FROM details WHERE id / 64 IN (`+j.SelectNumbers+`) ORDER BY id / 64, id`, sqldb.JSONArray(slices.Compact(spans)))
}

func byNumber(a, b *payment.Entry) int { return cmp.Compare(a.Number, b.Number) }

// among returns those of some sorted entries that are in the block.
func (b *block) among(sorted []*payment.Entry) []*payment.Entry {
	position := func(number int64) int {
		return sort.Search(len(sorted), func(i int) bool { return sorted[i].Number >= number })
	}
	return sorted[position(b.first):position(b.first+int64(len(b.details)))]
}

// fillDetails must follow the reading of the payments' rows. A change to the details also counts as a save
// of the row, so what a transaction's check finds unchanged was read whole.
func (j *Journal) fillDetails(ctx context.Context, q sqldb.Querier, entries []*payment.Entry, withBodies bool) error {
	sorted := slices.Clone(entries)
	slices.SortFunc(sorted, byNumber)
	for _, e := range sorted {
		e.MarkDamaged() // It stays so if no block has it.
	}
	return j.eachBlock(ctx, q, sorted, withBodies, func(b *block) {
		for _, e := range b.among(sorted) {
			b.details[e.Number-b.first].fill(e)
		}
	})
}

// saveDetails rewrites the blocks of the payments whose details have changed. A payment that no
// block has any more goes on failing its checksum.
func (t *tx) saveDetails() error {
	entries := t.rewritten
	if len(entries) == 0 {
		return nil
	}
	t.rewritten = nil
	slices.SortStableFunc(entries, byNumber)
	var blocks sqldb.RowSet
	var scratch []byte
	err := t.eachBlock(t.Ctx, t, entries, true, func(b *block) {
		changed := b.among(entries)
		for _, e := range changed {
			b.details[e.Number-b.first] = detailsOf(e)
		}
		if len(changed) > 0 {
			summaries, bodies := b.encode(&scratch)
			blocks.Add(b.first, summaries, bodies)
		}
	})
	if err != nil {
		return err
	}
	return t.ExecRows(`UPDATE details SET summaries = column2, bodies = column3 FROM ROWS WHERE id = column1`, blocks)
}
