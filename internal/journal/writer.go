package journal

import (
	"context"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// writer is the one connection that writes, with a cache of what it last committed.
type writer struct {
	*sqldb.Conn
	// head is as the last transaction left it, or nil if the next must read it.
	head *head
	// calling holds the payments that this process has claimed, so that recording their responses reads nothing.
	calling map[int64]*payment.Entry
}

func (j *Journal) connectWriter(ctx context.Context) error {
	if j.writer != nil {
		return nil
	}
	conn, err := j.Connect(ctx)
	if err == nil {
		j.writer = &writer{Conn: conn, calling: map[int64]*payment.Entry{}}
	}
	return err
}

func (j *Journal) dropWriter() {
	if j.writer != nil {
		j.writer.Discard()
		j.writer = nil
	}
}

// remember caches what a transaction has committed.
func (w *writer) remember(t *tx) {
	w.head = &t.head
	for _, e := range t.claimed {
		if t.fetched[e.Number] == e {
			w.calling[e.Number] = e
		}
	}
}

func (w *writer) forget() {
	w.head = nil
	clear(w.calling)
}
