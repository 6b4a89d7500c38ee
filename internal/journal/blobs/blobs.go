// Package blobs stores files in the journal, in compressed chunks that each have a checksum.
package blobs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

const chunkBytes = 512 << 10

// A Store keeps the files that were received, and the answers to them.
type Store struct {
	db  sqldb.Database
	log *slog.Logger
}

// New returns the store of a database.
func New(db sqldb.Database, log *slog.Logger) *Store { return &Store{db, log} }

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum is a chunk's CRC-32C. It covers the chunk's place too, so that whole data in the wrong place fails.
func Checksum(id payment.BlobID, position int, data []byte) int64 {
	place := binary.AppendVarint([]byte(id), int64(position))
	return int64(crc32.Update(crc32.Checksum(place, castagnoli), castagnoli, data))
}

// StoreBlob keeps what produce writes, in bounded memory. The blob is removed
// after a while unless a batch or an answer comes to refer to it.
func (s *Store) StoreBlob(ctx context.Context, produce func(io.Writer) error) (payment.BlobID, error) {
	// The time in front keeps the index of chunks growing at its end.
	id := payment.BlobID(fmt.Sprintf("%011x%s", time.Now().UnixMilli(), strings.ToLower(rand.Text())[:13]))
	w := &blobWriter{stored: func() error { return nil }}
	w.store = func(position int, data []byte) func() error {
		sum := Checksum(id, position, data)
		return s.db.Submit(ctx, func(t *sqldb.Tx) error {
			if position == 0 {
				if err := t.Exec(`INSERT INTO loose_blobs VALUES (?, ?)`, string(id), sqldb.Millis(time.Now())); err != nil {
					return err
				}
			}
			return t.Exec(`INSERT INTO chunks VALUES (?, ?, ?, ?)`, string(id), position, data, sum)
		})
	}
	if err := produce(w); err != nil {
		return "", err
	}
	if err := w.flush(); err != nil {
		return "", err
	}
	return id, w.stored()
}

type blobWriter struct {
	store    func(position int, data []byte) (wait func() error)
	stored   func() error // waits for the last chunk, which is written while the next fills
	position int
	pending  []byte
	scratch  []byte
}

func (w *blobWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), chunkBytes-len(w.pending))
		w.pending, rest = append(w.pending, rest[:n]...), rest[n:]
		if len(w.pending) == chunkBytes {
			if err := w.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (w *blobWriter) flush() error {
	w.scratch = s2.Encode(w.scratch[:cap(w.scratch)], w.pending)
	if err := w.stored(); err != nil {
		w.stored = func() error { return err }
		return err
	}
	w.stored = w.store(w.position, bytes.Clone(w.scratch))
	w.position++
	w.pending = w.pending[:0]
	return nil
}

// Keep marks a blob as referred to, so that [Store.DropLooseBlobs] leaves it.
func Keep(t *sqldb.Tx, id payment.BlobID) error {
	loose, err := t.CheckAtCommit(`EXISTS (SELECT 1 FROM loose_blobs WHERE blob = ?)`, string(id))
	if !loose {
		return cmp.Or(err, errors.New("journal: the stored file has expired"))
	}
	return t.Exec(`DELETE FROM loose_blobs WHERE blob = ?`, string(id))
}

// OpenBlob returns a reader that fetches and verifies one chunk at a time. At a chunk that is
// damaged or missing, it fails with [payment.ErrDamaged], and puts the file on record as damaged.
func (s *Store) OpenBlob(ctx context.Context, id payment.BlobID) io.Reader {
	return openBlob(ctx, s.db, id, func() error { return s.recordDamagedFile(ctx, id) })
}

// Open is [Store.OpenBlob] through any querier, and puts no damage on record.
func Open(ctx context.Context, q sqldb.Querier, id payment.BlobID) io.Reader {
	return openBlob(ctx, q, id, nil)
}

// openBlob calls onDamage, unless it is nil, when it meets damage.
func openBlob(ctx context.Context, q sqldb.Querier, id payment.BlobID, onDamage func() error) io.Reader {
	return &blobReader{fetch: func(position int, buffer []byte) ([]byte, error) {
		plain, err := readChunk(ctx, q, id, position, buffer)
		if onDamage != nil && errors.Is(err, payment.ErrDamaged) {
			err = cmp.Or(onDamage(), err)
		}
		return plain, err
	}}
}

type storedChunk struct {
	data     []byte
	checksum int64
}

func readChunk(ctx context.Context, q sqldb.Querier, id payment.BlobID, position int, buffer []byte) ([]byte, error) {
	c, err := sqldb.One(ctx, q, func(c *storedChunk) []any { return []any{&c.data, &c.checksum} },
		`SELECT data, checksum FROM chunks WHERE blob = ? AND position = ?`, string(id), position)
	switch {
	case sqldb.IsNotFound(err) && position == 0:
		return nil, errors.Join(err, payment.ErrDamaged) // It may also have expired.
	case err != nil && !sqldb.IsNotFound(err):
		return nil, err
	case err == nil && c.checksum == Checksum(id, position, c.data):
		if size, _ := s2.DecodedLen(c.data); size > chunkBytes {
			break // Damage from before there were checksums may claim gigabytes.
		}
		if plain, err := s2.Decode(buffer[:cap(buffer)], c.data); err == nil {
			return plain, nil
		}
	}
	return nil, payment.ErrDamaged
}

type blobReader struct {
	fetch         func(position int, buffer []byte) ([]byte, error)
	position      int
	chunk, unread []byte
}

func (r *blobReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		// The last chunk is the one that is not full, even if that makes it empty.
		if r.position > 0 && len(r.chunk) < chunkBytes {
			return 0, io.EOF
		}
		chunk, err := r.fetch(r.position, r.chunk)
		if err != nil {
			return 0, fmt.Errorf("read a stored file: %w", err)
		}
		r.chunk, r.unread = chunk, chunk
		r.position++
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// DropLooseBlobs removes the blobs created before a time that nothing refers to. Crashes
// and lost races leave those behind.
func (s *Store) DropLooseBlobs(ctx context.Context, before time.Time) error {
	ids, err := sqldb.Column[string](ctx, s.db, `SELECT blob FROM loose_blobs WHERE created_at < ?`, sqldb.Millis(before))
	for _, id := range ids {
		err = errors.Join(err, s.db.Write(ctx, func(t *sqldb.Tx) error {
			if loose, err := t.Affects(`DELETE FROM loose_blobs WHERE blob = ?`, id); !loose {
				return err
			}
			return t.Exec(`DELETE FROM chunks WHERE blob = ?`, id)
		}))
	}
	return err
}
