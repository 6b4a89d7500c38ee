package fingerprint

import (
	"encoding/binary"

	"github.com/remessa/remessa/internal/payment/calendar"
)

// A stored fingerprint is six hashes, the payer, its group, the barcode and the ISPB, the bank and
// the day, and a flag.
const storedBytes = 6*8 + 4*4 + 2*2 + 1

func hashesOf(f *Fingerprint) [6]*Hash {
	return [...]*Hash{&f.Exact, &f.Reference, &f.Document, &f.Destination, &f.Alias, &f.Format1}
}

// Append adds the form in which the journal stores a fingerprint.
func (f *Fingerprint) Append(b []byte) []byte {
	for _, hash := range hashesOf(f) {
		b = binary.BigEndian.AppendUint64(b, uint64(*hash)) //nolint:gosec // Only the bits matter.
	}
	for _, n := range [...]uint32{f.Payer, f.Group, f.Barcode, f.ISPB} {
		b = binary.BigEndian.AppendUint32(b, n)
	}
	b = binary.BigEndian.AppendUint16(b, f.Bank)
	b = binary.BigEndian.AppendUint16(b, uint16(f.Ordered))
	b = append(b, 0)
	if f.Charge {
		b[len(b)-1] = 1
	}
	return b
}

// Decode reads what [Fingerprint.Append] wrote. It returns how many bytes it took, or zero if they hold no fingerprint.
func (f *Fingerprint) Decode(b []byte) (size int) {
	if len(b) < storedBytes {
		return 0
	}
	for _, hash := range hashesOf(f) {
		*hash, b = Hash(binary.BigEndian.Uint64(b)), b[8:] //nolint:gosec // Only the bits matter.
	}
	for _, n := range [...]*uint32{&f.Payer, &f.Group, &f.Barcode, &f.ISPB} {
		*n, b = binary.BigEndian.Uint32(b), b[4:]
	}
	f.Bank, f.Ordered, f.Charge = binary.BigEndian.Uint16(b), calendar.Day(binary.BigEndian.Uint16(b[2:])), b[4] == 1
	return storedBytes
}
