package journal

import (
	"context"

	"github.com/remessa/remessa/internal/payment"
)

// LastRail returns where the newest payment that was sent went, or nothing if none was.
func (j *Journal) LastRail(ctx context.Context) (payment.RailName, error) {
	return firstRow(queryColumn[payment.RailName](ctx, j,
		`SELECT COALESCE((SELECT sent_to FROM payments WHERE sent_at > 0 ORDER BY id DESC LIMIT 1), '')`))
}

// nameRail says where the payments went that an older format sent, and that may yet be asked
// about. Those formats did not record it, so it is taken to be the first rail that opens the journal.
func (t *tx) nameRail(rail payment.RailName) error {
	if rail == "" {
		return nil
	}
	for _, mayBeAsked := range []string{isSent, `state IN ('held', 'refused') AND ` + notPendingOrSettled + ` AND sent_at > 0`} {
		if err := t.exec(`UPDATE payments SET sent_to = ? WHERE sent_to = '' AND `+mayBeAsked, string(rail)); err != nil {
			return err
		}
	}
	return nil
}
