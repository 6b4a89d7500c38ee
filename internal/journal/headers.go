package journal

import (
	"context"
	"sync"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// Locate returns the number of the payment with an id.
func (j *Journal) Locate(ctx context.Context, id splitter.PaymentID) (int64, error) {
	return j.locate(ctx, j, id)
}

// BatchOf returns the batch of the payment with an id. It must not be changed.
func (j *Journal) BatchOf(ctx context.Context, id splitter.PaymentID) (*payment.BatchHeader, error) {
	return j.batchOf(ctx, j, id)
}

// EntryByID returns the payment with an id.
func (j *Journal) EntryByID(ctx context.Context, id splitter.PaymentID) (*payment.Entry, error) {
	number, err := j.Locate(ctx, id)
	if err != nil {
		return nil, err
	}
	return j.Entry(ctx, number)
}

func (j *Journal) locate(ctx context.Context, q sqldb.Querier, id splitter.PaymentID) (int64, error) {
	b, err := j.batchOf(ctx, q, id)
	if err != nil {
		return 0, err
	}
	return b.NumberOf(id), nil
}

func (j *Journal) batchOf(ctx context.Context, q sqldb.Querier, id splitter.PaymentID) (*payment.BatchHeader, error) {
	key, sequence := id.Locate()
	b := j.headers.get(key, 0)
	if b == nil {
		var err error
		if b, err = j.headers.load(ctx, q, `key = ?`, key[:]); err != nil {
			return nil, err
		}
	}
	if sequence < 1 || sequence > b.Total {
		return nil, payment.ErrNotFound
	}
	return b, nil
}

func (j *Journal) header(ctx context.Context, q sqldb.Querier, first int64) (*payment.BatchHeader, error) {
	if b := j.headers.get(splitter.Key{}, first); b != nil {
		return b, nil
	}
	return j.headers.load(ctx, q, `first = ?`, first)
}

// cacheHeaders reads in one statement the batches that are not cached, so that a page of
// payments from many batches does not cost a round trip for each.
func (j *Journal) cacheHeaders(ctx context.Context, q sqldb.Querier, firsts []int64) error {
	var missing []int64
	for i, first := range firsts {
		if (i == 0 || first != firsts[i-1]) && j.headers.get(splitter.Key{}, first) == nil {
			missing = append(missing, first)
		}
	}
	if len(missing) < 2 || len(missing) > maxCachedHeaders {
		return nil
	}
	_, err := j.headers.load(ctx, q, `first IN (`+j.SelectNumbers+`)`, sqldb.JSONArray(missing))
	return err
}

// headerCache finds a batch by its key or its first number. A header
// changes only when its payer moves, and [Journal.Directory] then clears the cache.
type headerCache struct {
	mu sync.Mutex
	// clears counts the calls to clear, so that what was read before one is not kept after it.
	clears  int
	byKey   map[splitter.Key]*payment.BatchHeader
	byFirst map[int64]*payment.BatchHeader
}

const maxCachedHeaders = 1024

func (c *headerCache) get(key splitter.Key, first int64) *payment.BatchHeader {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first != 0 {
		return c.byFirst[first]
	}
	return c.byKey[key]
}

// load caches the batches that meet a condition, and returns the first.
func (c *headerCache) load(ctx context.Context, q sqldb.Querier, where string, value any) (*payment.BatchHeader, error) {
	c.mu.Lock()
	clears := c.clears
	c.mu.Unlock()
	batches, err := sqldb.All(ctx, q, headerTargets, selectHeaders+`WHERE `+where, value)
	first, err := sqldb.First(batches, err)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if clears != c.clears {
		return first, nil
	}
	if c.byKey == nil || len(c.byKey)+len(batches) > maxCachedHeaders {
		c.byKey, c.byFirst = map[splitter.Key]*payment.BatchHeader{}, map[int64]*payment.BatchHeader{}
	}
	for _, b := range batches {
		c.byKey[b.Key], c.byFirst[b.First] = b, b
	}
	return first, nil
}

func (c *headerCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byKey, c.byFirst = nil, nil
	c.clears++
}
