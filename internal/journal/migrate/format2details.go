package migrate

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// Format 2 kept the details of consecutive payments in one row, a block, as two compressed
// parts: their summaries and their bodies.
const (
	paymentsPerBlock = 64
	// maxPartBytes is far more than any part holds. A damaged one may claim to hold gigabytes.
	maxPartBytes = 64 << 20
)

// unpackDetails gives each payment of format 2 its own row of details, and its link if it is a resend.
func (m *Migration) unpackDetails() error {
	type block struct {
		first             int64
		summaries, bodies []byte
	}
	for last := new(block); ; {
		blocks, err := sqldb.All(m.Ctx, m, func(b *block) []any { return []any{&b.first, &b.summaries, &b.bodies} },
			`SELECT id, summaries, bodies FROM format2_details WHERE id > ? ORDER BY id LIMIT ?`, last.first, rowsPerStep/paymentsPerBlock)
		if err != nil {
			return err
		}
		// Damage may have lengthened a block. Its extra rows give way to the next block, or are deleted at the end.
		if len(blocks) == 0 {
			return errors.Join(m.Exec(`DELETE FROM details WHERE NOT EXISTS (SELECT 1 FROM payments WHERE payments.id = details.id)`),
				m.Exec(`DELETE FROM links WHERE NOT EXISTS (SELECT 1 FROM payments WHERE id = payment)`))
		}
		for _, last = range blocks {
			entries := decodeBlock(last.first, last.summaries, last.bodies)
			err := errors.Join(
				m.Exec(`DELETE FROM details WHERE id >= ?`, last.first), m.Journal.InsertDetails(entries),
				m.Exec(`DELETE FROM links WHERE payment >= ?`, last.first), m.Journal.InsertChildRows(entries))
			if err != nil {
				return err
			}
		}
	}
}

// decodeBlock reads each part as far as it goes, so that damage to one does not cost the other.
// A summary is a line number, a fingerprint, the number of the payment that it resends, and three texts.
// Each text follows its length.
func decodeBlock(first int64, packedSummaries, packedBodies []byte) (entries []*payment.Entry) {
	summaries, bodies := openPart(packedSummaries), openPart(packedBodies)
	for len(summaries)+len(bodies) > 0 && len(entries) < paymentsPerBlock {
		e := &payment.Entry{Number: first + int64(len(entries)), Line: summaries.number()}
		summaries.skip(e.Fingerprint.Decode(summaries))
		e.Link(payment.LinkResends, int64(summaries.number()), payment.Certain)
		e.Reference, e.Document, e.PayeeName, e.Body = summaries.text(), summaries.text(), summaries.text(), bodies.text()
		entries = append(entries, e)
	}
	return entries
}

// A part is what is left to read of one half of a block. After a fault, nothing is left.
type part []byte

func openPart(data []byte) part {
	if size, err := s2.DecodedLen(data); err != nil || size > maxPartBytes {
		return nil
	}
	plain, _ := s2.Decode(nil, data)
	return plain
}

// skip moves past a value of a size, which is not positive if the value could not be read.
func (r *part) skip(size int) {
	if size <= 0 {
		size = len(*r)
	}
	*r = (*r)[size:]
}

func (r *part) number() int {
	n, size := binary.Varint(*r)
	r.skip(size)
	return int(n)
}

func (r *part) text() (text string) {
	length := r.number()
	if length < 0 || length > len(*r) {
		length = len(*r)
	}
	text, *r = string((*r)[:length]), (*r)[length:]
	return text
}
