package journal

import (
	"context"
	"maps"
	"slices"

	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/migrate"
	"github.com/remessa/remessa/internal/journal/sqldb"
)

// Verify reads the payments and the stored files of every batch that is not past retention, and returns
// the ids of those with damage. It finds nothing in a journal from before there were checksums.
func Verify(ctx context.Context, at Location) (batchIDs []string, err error) {
	damaged := map[string]bool{}
	err = withMaintenanceConn(ctx, at, func(t *tx, found int) error {
		if found < migrate.Format {
			return nil
		}
		batches, err := sqldb.All(ctx, t, headerTargets, selectHeaders+`WHERE NOT purged`)
		if err != nil {
			return err
		}
		for _, b := range batches {
			for e, err := range t.pages(ctx, t, b.First, b.Last(), `state <> 'cancelled'`) {
				if err != nil {
					return err
				}
				if e.Damaged() {
					damaged[b.ID] = true
				}
			}
		}
		return blobs.Verify(ctx, t, damaged)
	})
	return slices.Sorted(maps.Keys(damaged)), err
}
