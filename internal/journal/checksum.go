package journal

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// The checksums in this file are CRC-32C, and part of the stored format. Each covers the place
// of the data as well, so that whole data in the wrong place fails too.
var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A checksum is kept in a payment's row. Its high half covers the summary, which is the columns beside
// the body, and its low half the body, so that a damaged summary can be rebuilt from a whole body.
type checksum int64

func (c checksum) summary() uint32 { return uint32(c >> 32) } //nolint:gosec // Only the bits matter.
func (c checksum) body() uint32    { return uint32(c) }       //nolint:gosec // Only the bits matter.

func checksumOf(e *payment.Entry) checksum {
	return checksum(summaryCRC(e))<<32 | checksum(bodyCRC(e))
}

// summaryCRC also covers the amount and the method in the payment's row, the payer, the payment that it
// resends, and the batch's key and the attempt, from which the idempotency key is derived.
func summaryCRC(e *payment.Entry) uint32 {
	b := append(make([]byte, 0, 256), e.Batch.Key[:]...)
	for _, n := range [...]int64{e.Number, int64(e.Attempt), e.AmountCents, int64(e.Line)} {
		b = binary.AppendVarint(b, n)
	}
	for _, text := range [...]string{e.Batch.Payer, string(e.Method), e.Reference, e.Document, e.PayeeName} {
		b = appendText(b, text)
	}
	if e.IsInstruction {
		b = append(b, 1)
	}
	return crc32.Checksum(binary.AppendVarint(e.Fingerprint.Append(b), e.Resends()), castagnoli)
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendVarint(b, int64(len(text))), text...)
}

func bodyCRC(e *payment.Entry) uint32 {
	b := binary.AppendVarint(make([]byte, 0, binary.MaxVarintLen64+len(e.Body)), e.Number)
	return crc32.Checksum(append(b, e.Body...), castagnoli)
}

// needsNewDetails is never true of a damaged payment, whose stored details may yet be repaired.
func needsNewDetails(e, was *payment.Entry) bool {
	return !e.Damaged() && (detailsOf(e) != detailsOf(was) || e.AmountCents != was.AmountCents || e.Method != was.Method)
}

// needsNewChecksum is never true of a damaged payment, since a new checksum would hide the damage.
func needsNewChecksum(e, was *payment.Entry) bool {
	return needsNewDetails(e, was) || !e.Damaged() && e.Attempt != was.Attempt
}

// verify leaves in an entry only the details that match its checksum, and reports whether all did.
func (c checksum) verify(e *payment.Entry) bool {
	if bodyCRC(e) != c.body() {
		e.MarkDamaged()
	}
	if summaryCRC(e) != c.summary() {
		e.RebuildSummary()
		e.MarkDamaged()
	}
	return !e.Damaged()
}

// addPaymentChecksums gives a checksum to the payments of formats 1 and 2.
func (t *tx) addPaymentChecksums() error {
	for after := int64(0); ; {
		entries, _, err := t.readUnverified(t.Ctx, t, nil, `WHERE id > ? ORDER BY id LIMIT ?`, after, rowsPerFetch)
		if err != nil || len(entries) == 0 {
			return err
		}
		var sums sqldb.RowSet
		for _, e := range entries {
			// One whose details are missing keeps the checksum zero, and so reads as damaged.
			if after = e.Number; e.Damaged() {
				continue
			}
			sum := checksumOf(e)
			if !e.AgreesWithBody() {
				sum ^= 1 // The body then fails, and the summary still serves to find repeats.
			}
			sums.Add(e.Number, int64(sum))
		}
		if err := t.ExecRows(`UPDATE payments SET checksum = column2 FROM ROWS WHERE id = column1`, sums); err != nil {
			return err
		}
	}
}
