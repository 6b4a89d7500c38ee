package embedded

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/broker"
)

// A block takes no more messages once it has reached either of these.
const (
	maxBlockMessages = 256
	maxBlockBytes    = 128 << 10
)

// maxDecodedBytes is far more than any block holds. A damaged one may claim to hold gigabytes.
const maxDecodedBytes = 64 << 20

var errCutShort = errors.New("a message is cut short")

type stored struct {
	broker.Message
	id, publishedAt int64
}

// A block is one row: messages of a lane that were published together.
type block struct {
	blockRef
	messages []stored
}

// A blockRef names a block as it was when it was read.
type blockRef struct {
	lane broker.Lane
	// id is that of the last message that the block began with.
	id    int64
	count int
}

// An encoder builds a block. Each message is its id, its time and the lengths of
// its three fields, as varints, and then those fields. The whole is compressed with S2.
type encoder struct {
	plain, compressed []byte
	count             int
	lastID            int64
}

func (e *encoder) add(m *stored) {
	for _, n := range [...]int64{m.id, m.publishedAt, int64(len(m.ID)), int64(len(m.CorrelationID)), int64(len(m.Body))} {
		e.plain = binary.AppendVarint(e.plain, n)
	}
	e.plain = append(e.plain, m.ID...)
	e.plain = append(e.plain, m.CorrelationID...)
	e.plain = append(e.plain, m.Body...)
	e.count, e.lastID = e.count+1, m.id
}

func (e *encoder) full() bool { return e.count >= maxBlockMessages || len(e.plain) >= maxBlockBytes }

// finish returns the block's data, which is valid until the next finish, and starts another block.
func (e *encoder) finish() []byte {
	e.compressed = s2.Encode(e.compressed[:cap(e.compressed)], e.plain)
	e.reset()
	return e.compressed
}

func (e *encoder) reset() { e.plain, e.count = e.plain[:0], 0 }

// A decoder reads blocks.
type decoder struct{ plain []byte }

// decode gives each message its own memory, so that a slow one does not keep its whole block there.
func (d *decoder) decode(data []byte) (messages []stored, err error) {
	if size, _ := s2.DecodedLen(data); size > maxDecodedBytes {
		return nil, s2.ErrTooLarge
	}
	if d.plain, err = s2.Decode(d.plain[:cap(d.plain)], data); err != nil {
		return nil, fmt.Errorf("decompress: %w", err)
	}
	for rest := d.plain; len(rest) > 0; {
		var head [5]int64
		for i := range head {
			n, size := binary.Varint(rest)
			if size <= 0 {
				return nil, errCutShort
			}
			head[i], rest = n, rest[size:]
		}
		var fields [3][]byte
		for i, length := range head[2:] {
			if length < 0 || length > int64(len(rest)) {
				return nil, errCutShort
			}
			fields[i], rest = rest[:length], rest[length:]
		}
		messages = append(messages, stored{id: head[0], publishedAt: head[1], Message: broker.Message{
			ID: string(fields[0]), CorrelationID: string(fields[1]), Body: bytes.Clone(fields[2]),
		}})
	}
	return messages, nil
}
