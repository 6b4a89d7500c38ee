package journal

import (
	"context"
	"errors"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/webhooks"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment"
)

// BankTrouble counts the payments of one account that someone must look for at its bank.
type BankTrouble struct {
	// Unanswered are held, since no retorno gave their outcome in time. Copies have a second order that the bank may yet pay.
	Unanswered, Copies int
}

// BankTrouble counts them.
func (j *Journal) BankTrouble(ctx context.Context, name account.Name) (BankTrouble, error) {
	unanswered, err := sqldb.Value[int](ctx, j, `SELECT COUNT(*) FROM (SELECT first, total FROM batches
		WHERE account = ? AND first IN (SELECT batch FROM tallies WHERE state = 'held' AND count > 0)) b CROSS JOIN payments
		WHERE id BETWEEN b.first AND b.first + b.total - 1 AND state = 'held' AND `+notPendingOrSettled+` AND holds & ? <> 0 AND code = ''`,
		string(name), int64(payment.HoldUnknown))
	copies, copiesErr := sqldb.Value[int](ctx, j, `SELECT COUNT(*) FROM payments WHERE attention <> '' AND attention = ?
		AND batch IN (SELECT first FROM batches WHERE account = ?)`, string(payment.CopyAtBank), string(name))
	return BankTrouble{unanswered, copies}, errors.Join(err, copiesErr)
}

// fileWaitsTooLong is how long a file may wait for its hand-over before it is announced.
const fileWaitsTooLong = 15 * time.Minute

// AnnounceWaitingFiles tells each customer's endpoint and people, once, of a file that was made a while ago and has never left.
func (j *Journal) AnnounceWaitingFiles(ctx context.Context, now time.Time) error {
	files, err := bankfiles.Where(ctx, j, bankfiles.IsWaiting+` AND f.hand_overs = 0 AND f.created_at <= ?
		AND NOT EXISTS (SELECT 1 FROM webhooks WHERE once <> '' AND once = f.id)`, sqldb.Millis(now.Add(-fileWaitsTooLong)))
	for _, f := range files {
		err = errors.Join(err, j.Notify(ctx, outbound.Notice{Kind: outbound.FileNotTaken, Subject: string(f.ID)}))
		wanted, failure := j.HasEndpoint(ctx, j, f.Customer)
		if wanted {
			failure = j.write(ctx, func(t *tx) error {
				return t.AddWebhook(t.Tx, webhooks.Event{Type: outbound.BankFileWaiting, At: now, Once: string(f.ID), Data: outbound.WebhookData{
					Customer: f.Customer, Account: f.Account, FileID: f.ID, Total: f.Total, AmountCents: f.AmountCents,
				}})
			})
		}
		err = errors.Join(err, failure)
	}
	return err
}
