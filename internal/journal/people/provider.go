package people

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// UseInvitation edits a person who has proved who they are without their link, and ends that link.
// It returns [payment.ErrNotFound] if they have no link that still works.
func (s *Store) UseInvitation(ctx context.Context, id account.PersonID, now time.Time, edit Edit) error {
	return s.write(ctx, func(t *sqldb.Tx) (refusal, err error) {
		invited, err := sqldb.Value[bool](t.Ctx, t, `SELECT EXISTS (SELECT 1 FROM person_links WHERE person = ? AND expires_at > ?)`,
			string(id), sqldb.Millis(now))
		if err != nil || !invited {
			return payment.ErrNotFound, err
		}
		if refusal, err := change(t, id, edit); refusal != nil || err != nil {
			return refusal, err
		}
		return nil, dropLinksOf(t, id)
	})
}
