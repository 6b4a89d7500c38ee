package journal

import (
	"context"
	"errors"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/retornos"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/bankrecord"
	"github.com/remessa/remessa/splitter"
)

// AddRetorno stores a retorno with the event that says who gave it, and reports false if it is there already.
func (j *Journal) AddRetorno(ctx context.Context, r *bankrecord.Retorno, content payment.BlobID, event payment.Event) (added bool, err error) {
	err = j.write(ctx, func(t *tx) (err error) {
		if added, err = retornos.Add(t.Tx, r, content); added {
			t.addEvent(0, 0, event)
		}
		return err
	})
	return added, err
}

// A Judged is what came of judging some payments.
type Judged struct {
	// Changed counts the payments that changed, by the state that they are now in.
	Changed map[payment.State]int
	// Paused means that the account was paused.
	Paused bool
}

// A Judge changes a payment by all that has been heard of it. It returns a cause if the payment's account must be paused.
type Judge func(*payment.Entry, retornos.Heard) (pause *payment.Cause)

// JudgeAgain judges payments of bank accounts by their records, in one transaction.
func (j *Journal) JudgeAgain(ctx context.Context, numbers []int64, judge Judge) (judged Judged, err error) {
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	err = j.write(ctx, func(t *tx) error {
		judged = Judged{Changed: map[payment.State]int{}}
		heard, err := retornos.Read(t.Ctx, t, t.SelectNumbers, numbers)
		if err != nil {
			return err
		}
		pauses := map[account.Name]*payment.Cause{}
		err = t.edit(numbers, func(editor *Editor) error {
			return editor.Each(numbers, func(e *payment.Entry) error {
				was := e.Status
				if pause := judge(e, heard[e.Number]); pause != nil {
					pauses[e.Batch.Account] = pause
				}
				if e.State != was.State || e.Reason != was.Reason || e.Attention != was.Attention {
					judged.Changed[e.State]++
				}
				return nil
			})
		})
		for name, cause := range pauses {
			err, judged.Paused = errors.Join(err, t.setAccountPaused(name, true, *cause)), true
		}
		return err
	})
	return judged, err
}

// awaitsBank is true of a payment that waits for its bank, or for the time to confirm a refusal. An index has the same condition.
const awaitsBank = `bank_file <> '' AND (state = 'pending' OR (state = 'held' AND code <> ''))`

// FilesAwaitingBank lists, oldest first, the files that have left and have a payment that awaits its bank.
func (j *Journal) FilesAwaitingBank(ctx context.Context) ([]payment.FileID, error) {
	return sqldb.Column[payment.FileID](ctx, j, `SELECT f.id FROM bank_files f WHERE f.hand_overs > 0
		AND EXISTS (SELECT 1 FROM payments WHERE bank_file = f.id AND `+awaitsBank+`) ORDER BY f.created_at`)
}

// AwaitingBank returns, in order, a file's payments after a number that are dated up to a day and await their bank.
func (j *Journal) AwaitingBank(ctx context.Context, file payment.FileID, through splitter.Date, after int64, limit int) ([]int64, error) {
	return sqldb.Column[int64](ctx, j, `SELECT id FROM payments WHERE bank_file = ? AND `+awaitsBank+` AND id > ? AND bank_date <= ?
		ORDER BY id LIMIT ?`, string(file), after, string(through), limit)
}
