package journal

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// Verify reads the payments and the stored files of every batch that is not past retention, and returns
// the ids of those with damage. It finds nothing in a journal from before there were checksums.
func Verify(ctx context.Context, at Location) (batchIDs []string, err error) {
	damaged := map[string]bool{}
	err = withMaintenanceConn(ctx, at, func(t *tx, found int) error {
		if found < format {
			return nil
		}
		batches, err := sqldb.All(ctx, t, headerTargets, `SELECT `+headerColumns+` FROM batches WHERE NOT purged`)
		if err != nil {
			return err
		}
		for _, b := range batches {
			for e, err := range t.pages(ctx, t, withDetails, b.First, b.Last(), `state <> 'cancelled'`) {
				if err != nil {
					return err
				}
				if e.Damaged() {
					damaged[b.ID] = true
				}
			}
		}
		return verifyFiles(ctx, t, damaged)
	})
	return slices.Sorted(maps.Keys(damaged)), err
}

func verifyFiles(ctx context.Context, q sqldb.Querier, damaged map[string]bool) error {
	type file struct {
		blob    payment.BlobID
		batchID string
	}
	files, err := sqldb.All(ctx, q, func(f *file) []any { return []any{&f.blob, &f.batchID} }, `SELECT * FROM (`+selectFiles+`) f WHERE id <> ''`)
	for _, f := range files {
		if _, err := io.Copy(io.Discard, openBlob(ctx, q, f.blob, nil)); errors.Is(err, payment.ErrDamaged) {
			damaged[f.batchID] = true
		} else if err != nil {
			return err
		}
	}
	return err
}
