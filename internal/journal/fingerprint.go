package journal

import (
	"encoding/binary"
	"errors"

	"github.com/remessa/remessa/internal/payment"
)

// A fingerprint is one column, since no query looks inside it: six hashes, the
// payer, the barcode and the ISPB, the bank and the day, and a flag. A payment that resends
// another has that one's number at the end.
const fingerprintBytes = 6*8 + 3*4 + 2*2 + 1

func hashesOf(f *payment.Fingerprint) [6]*payment.Hash {
	return [...]*payment.Hash{&f.Exact, &f.Reference, &f.Document, &f.Destination, &f.Alias, &f.Format1}
}

func encodeFingerprint(f payment.Fingerprint) any {
	b := make([]byte, 0, fingerprintBytes)
	for _, hash := range hashesOf(&f) {
		b = binary.BigEndian.AppendUint64(b, uint64(*hash)) //nolint:gosec // Only the bits matter.
	}
	for _, n := range [...]uint32{f.Payer, f.Barcode, f.ISPB} {
		b = binary.BigEndian.AppendUint32(b, n)
	}
	b = binary.BigEndian.AppendUint16(b, f.Bank)
	b = binary.BigEndian.AppendUint16(b, uint16(f.Ordered))
	b = append(b, 0)
	if f.Charge {
		b[len(b)-1] = 1
	}
	if f.Resends != 0 {
		b = binary.AppendVarint(b, f.Resends)
	}
	return b
}

type storedFingerprint payment.Fingerprint

func (f *storedFingerprint) Scan(value any) error {
	*f = storedFingerprint{}
	b, _ := value.([]byte)
	if value == nil { // A row of format 1, in mid-migration.
		return nil
	}
	if len(b) < fingerprintBytes {
		return errors.New("journal: a payment's fingerprint is damaged")
	}
	for _, hash := range hashesOf((*payment.Fingerprint)(f)) {
		*hash, b = payment.Hash(binary.BigEndian.Uint64(b)), b[8:] //nolint:gosec // Only the bits matter.
	}
	for _, n := range [...]*uint32{&f.Payer, &f.Barcode, &f.ISPB} {
		*n, b = binary.BigEndian.Uint32(b), b[4:]
	}
	f.Bank, f.Ordered, f.Charge = binary.BigEndian.Uint16(b), payment.Day(binary.BigEndian.Uint16(b[2:])), b[4] == 1
	f.Resends, _ = binary.Varint(b[5:])
	return nil
}
