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

// nameRail says where the payments went that an older format sent, and that may yet be asked
// about. Those formats did not record it, so it is taken to be the first rail that opens the journal.
func (t *tx) nameRail(rail payment.RailName) error {
	if rail == "" {
		return nil
	}
	for _, mayBeAsked := range []string{isSent, `state IN ('held', 'refused') AND ` + notPendingOrSettled + ` AND sent_at > 0`} {
		if err := t.Exec(`UPDATE payments SET sent_to = ? WHERE sent_to = '' AND `+mayBeAsked, string(rail)); err != nil {
			return err
		}
	}
	return nil
}
