package splitter

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/google/uuid"
)

// MaxPayments is the most that a batch may hold.
const MaxPayments = 1_000_000

const sequenceBytes = 3

// A Key identifies a batch by its payer, its id and its content.
type Key [len(uuid.UUID{}) - sequenceBytes]byte

// NewKey derives a batch's key. The derivation is part of the stored format:
// rails remember the ids that come from it, so it must never change.
func NewKey(payer, batchID string, content [sha256.Size]byte) Key {
	sum := sha256.Sum256(fmt.Appendf(nil, "remessa/1\n%s\n%s\n%x", payer, batchID, content))
	key := Key(sum[:len(Key{})])
	key[6-sequenceBytes] = key[6-sequenceBytes]&0x0f | 0x80 // UUID version 8
	key[8-sequenceBytes] = key[8-sequenceBytes]&0x3f | 0x80 // RFC 9562 variant
	return key
}

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// A PaymentID is a UUID made of a batch's key and a sequence number, so that
// finding a payment needs no index of random ids. The sequence comes first:
// ids that a person or a rail cuts short still differ within a batch.
type PaymentID uuid.UUID

// PaymentID returns the id of the batch's nth payment.
func (k Key) PaymentID(sequence int) PaymentID {
	var id PaymentID
	copy(id[sequenceBytes:], k[:])
	for i := range sequenceBytes {
		id[i] = byte(sequence>>(8*(sequenceBytes-1-i))) ^ k[len(k)-1-i] //nolint:gosec // One byte at a time.
	}
	return id
}

// Locate is the reverse of [Key.PaymentID].
func (id PaymentID) Locate() (key Key, sequence int) {
	key = Key(id[sequenceBytes:])
	for i := range sequenceBytes {
		sequence = sequence<<8 | int(id[i]^key[len(key)-1-i])
	}
	return key, sequence
}

// ParsePaymentID reads an id as [PaymentID.String] writes it.
func ParsePaymentID(s string) (PaymentID, error) {
	id, err := uuid.Parse(s)
	return PaymentID(id), err
}

func (id PaymentID) String() string { return uuid.UUID(id).String() }

// MarshalText implements [encoding.TextMarshaler].
func (id PaymentID) MarshalText() ([]byte, error) { return uuid.UUID(id).MarshalText() }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *PaymentID) UnmarshalText(text []byte) error { return (*uuid.UUID)(id).UnmarshalText(text) }
