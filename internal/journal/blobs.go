package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/remessa/remessa/internal/payment"
)

const chunkBytes = 512 << 10

// StoreBlob keeps what produce writes, in bounded memory. The blob is removed
// after a while unless a batch or an answer comes to refer to it.
func (j *Journal) StoreBlob(ctx context.Context, produce func(io.Writer) error) (payment.BlobID, error) {
	// The time in front keeps the index of chunks growing at its end.
	id := payment.BlobID(fmt.Sprintf("%011x%s", time.Now().UnixMilli(), newID()[:13]))
	w := &blobWriter{stored: func() error { return nil }}
	w.store = func(position int, data []byte) func() error {
		return j.submit(ctx, func(t *tx) error {
			if position == 0 {
				if err := t.exec(`INSERT INTO loose_blobs VALUES (?, ?)`, string(id), millis(time.Now())); err != nil {
					return err
				}
			}
			return t.exec(`INSERT INTO chunks VALUES (?, ?, ?)`, string(id), position, data)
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

// keepBlob marks a blob as referred to, so that [Journal.DropLooseBlobs] leaves it.
func (t *tx) keepBlob(id payment.BlobID) error {
	loose, err := t.assume(`EXISTS (SELECT 1 FROM loose_blobs WHERE blob = ?)`, string(id))
	if !loose {
		return cmp.Or(err, errors.New("journal: the stored file has expired"))
	}
	return t.exec(`DELETE FROM loose_blobs WHERE blob = ?`, string(id))
}

// OpenBlob returns a reader that fetches one chunk at a time.
func (j *Journal) OpenBlob(ctx context.Context, id payment.BlobID) io.Reader {
	return openBlob(ctx, j, id)
}

func openBlob(ctx context.Context, q querier, id payment.BlobID) io.Reader {
	return &blobReader{fetch: func(position int) ([]byte, error) {
		return firstRow(queryColumn[[]byte](ctx, q, `SELECT data FROM chunks WHERE blob = ? AND position = ?`, string(id), position))
	}}
}

type blobReader struct {
	fetch         func(position int) ([]byte, error)
	position      int
	chunk, unread []byte
}

func (r *blobReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		// The last chunk is the one that is not full, even if that makes it empty.
		if r.position > 0 && len(r.chunk) < chunkBytes {
			return 0, io.EOF
		}
		data, err := r.fetch(r.position)
		if err == nil {
			r.chunk, err = s2.Decode(r.chunk[:cap(r.chunk)], data)
		}
		if err != nil {
			return 0, fmt.Errorf("read a stored file: %w", err)
		}
		r.unread = r.chunk
		r.position++
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// DropLooseBlobs removes the blobs created before a time that nothing refers to. Crashes
// and lost races leave those behind.
func (j *Journal) DropLooseBlobs(ctx context.Context, before time.Time) error {
	ids, err := queryColumn[string](ctx, j, `SELECT blob FROM loose_blobs WHERE created_at < ?`, millis(before))
	for _, id := range ids {
		err = errors.Join(err, j.write(ctx, func(t *tx) error {
			if loose, err := t.affects(`DELETE FROM loose_blobs WHERE blob = ?`, id); !loose {
				return err
			}
			return t.exec(`DELETE FROM chunks WHERE blob = ?`, id)
		}))
	}
	return err
}
