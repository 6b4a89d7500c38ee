package journal

import (
	"context"

	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// LastRail returns the rail that the journal was last opened with. A restored journal keeps the
// rail of its backup. Older formats did not record one, so for their backups the result is empty.
func (j *Journal) LastRail(ctx context.Context) (payment.RailName, error) {
	return sqldb.Value[payment.RailName](ctx, j, `SELECT rail FROM journal`)
}

func (t *tx) recordLastRail(rail payment.RailName) error {
	if rail == "" || t.controls.Restoring() {
		return nil
	}
	return t.Exec(`UPDATE journal SET rail = ? WHERE NOT (paused AND paused_by = ?)`, string(rail), payment.ActorRestore)
}
