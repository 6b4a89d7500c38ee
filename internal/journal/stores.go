package journal

import (
	"context"

	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// The stores of the tables that hold no payments. A [Journal] embeds each, and so has its methods.
type (
	blobStore = blobs.Store
)

func (j *Journal) openStores() {
	db := storeDatabase{j}
	j.blobStore = blobs.New(db, j.log)
}

// storeDatabase lets the stores share the journal's transactions.
type storeDatabase struct{ *Journal }

func (db storeDatabase) Submit(ctx context.Context, job func(*sqldb.Tx) error) (wait func() error) {
	return db.submit(ctx, func(t *tx) error { return job(t.Tx) })
}

func (db storeDatabase) Write(ctx context.Context, job func(*sqldb.Tx) error) error {
	return db.Submit(ctx, job)()
}
