package journal

import (
	"context"
	"errors"
	"iter"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/accounts"
	"github.com/remessa/remessa/internal/journal/bankfiles"
	"github.com/remessa/remessa/internal/journal/blobs"
	"github.com/remessa/remessa/internal/journal/retornos"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/splitter"
)

// isOpenAtAccount is true of the sealed batches of an account that have a pending or scheduled payment.
const isOpenAtAccount = `account = ? AND sealed AND first IN (SELECT batch FROM tallies WHERE state IN ('pending', 'scheduled') AND count > 0)`

const isUnfiled = `state IN ('pending', 'scheduled') AND sent_at = 0 AND NOT in_doubt AND date <= ?`

// Unfiled yields an account's payments that may go in a file, dated up to a day. Each is valid only until the next.
func (j *Journal) Unfiled(ctx context.Context, name account.Name, through splitter.Date) iter.Seq2[*payment.Entry, error] {
	return func(yield func(*payment.Entry, error) bool) {
		batches, err := sqldb.All(ctx, j, headerTargets, selectHeaders+`WHERE `+isOpenAtAccount+` ORDER BY first`, string(name))
		if err != nil {
			yield(nil, err)
			return
		}
		for _, b := range batches {
			for e, err := range j.stream(ctx, b.First, b.Last(), isUnfiled, string(through)) {
				if !yield(e, err) || err != nil {
					return
				}
			}
		}
	}
}

// CarryOverUnfiled applies the daily limit to the payments of an account that have waited for a file past their day.
func (j *Journal) CarryOverUnfiled(ctx context.Context, name account.Name, now time.Time) error {
	yesterday := string(calendar.AddDays(calendar.DateOf(now), -1))
	late, err := sqldb.Column[int64](ctx, j, `SELECT id FROM (SELECT first, total FROM batches WHERE `+isOpenAtAccount+` AND date <= ?) b
		CROSS JOIN payments WHERE id BETWEEN b.first AND b.first + b.total - 1 AND released_on <= ? AND `+isUnfiled+` ORDER BY id`,
		string(name), yesterday, yesterday, yesterday)
	if err != nil {
		return err
	}
	for numbers := range slices.Chunk(late, pageSize) {
		if err := j.write(ctx, func(t *tx) error { return t.carryOver(numbers, now) }); err != nil {
			return err
		}
	}
	return nil
}

// ReadyForFile tallies what [Journal.Unfiled] would yield.
func (j *Journal) ReadyForFile(ctx context.Context, name account.Name, through splitter.Date) (payment.Tally, error) {
	tally, err := sqldb.One(ctx, j, func(t *payment.Tally) []any { return []any{&t.Count, &t.Cents} },
		`SELECT COUNT(*), CAST(COALESCE(SUM(cents), 0) AS BIGINT) FROM (SELECT first, total FROM batches WHERE `+isOpenAtAccount+`) b
		CROSS JOIN payments WHERE id BETWEEN b.first AND b.first + b.total - 1 AND `+isUnfiled, string(name), string(through))
	if err != nil {
		return payment.Tally{}, err
	}
	return *tally, nil
}

// AnyAwaitsFile reports whether a payment of an account, dated up to a day, is scheduled or has been marked by a worker. It reads only indexes.
func (j *Journal) AnyAwaitsFile(ctx context.Context, name account.Name, through splitter.Date) (bool, error) {
	_, end := calendar.Days{From: through, To: through}.Span()
	return sqldb.Value[bool](ctx, j, `SELECT EXISTS (SELECT 1 FROM batches b WHERE `+isOpenAtAccount+` AND (
		EXISTS (SELECT 1 FROM payments WHERE awaits_file AND batch = b.first AND state = 'pending' AND date <= ?) OR
		EXISTS (SELECT 1 FROM payments WHERE parked = ? AND batch = b.first AND due_at > 0 AND due_at < ? AND state = 'scheduled')))`,
		string(name), string(through), false, sqldb.Millis(end))
}

// AnyOnTheQueue reports whether a payment of an account has yet to be published, or to reach a worker.
func (j *Journal) AnyOnTheQueue(ctx context.Context, name account.Name, now time.Time) (bool, error) {
	// Workers take a batch in order, so reading it backwards finds such a payment soonest.
	return sqldb.Value[bool](ctx, j, `SELECT EXISTS (SELECT 1 FROM batches b WHERE `+isOpenAtAccount+` AND (published < total OR
		(SELECT id FROM payments WHERE id BETWEEN b.first AND b.first + b.total - 1 AND state = 'pending' AND NOT awaits_file
		AND sent_at = 0 AND due_at <= ? ORDER BY id DESC LIMIT 1) IS NOT NULL))`, string(name), sqldb.Millis(now))
}

// A NewBankFile is a remessa whose bytes are stored, and that nothing refers to yet.
type NewBankFile struct {
	*payment.BankFile
	// From is the account as it was when the bytes were written.
	From    *account.Saved
	Filings []payment.Filing
	Sandbox bool
	Cause   payment.Cause
}

// MakeBankFile marks a file's payments sent, takes its NSA and keeps its bytes, all or nothing. It fails with
// [payment.ErrChanged] if the account or any of the payments is no longer as the bytes have it.
func (j *Journal) MakeBankFile(ctx context.Context, n *NewBankFile) error {
	return j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		a, facts, err := t.pausesOf(n.Account)
		switch {
		case err != nil:
			return nil, err
		case facts.Paused:
			return payment.ErrFilesPaused, nil
		case !reflect.DeepEqual(a.BankAccount, n.From.BankAccount): // It has the next NSA too.
			return payment.ErrChanged, nil
		}
		if stopped, err := t.stopByEarlierAttempts(n); stopped || err != nil {
			return payment.ErrChanged, err
		}
		if _, err := accounts.TakeNSA(t.Tx, a.Name, n.Agreement != a.Agreement); err != nil {
			return nil, err
		}
		for filings := range slices.Chunk(n.Filings, pageSize) {
			if err := t.putInFile(n, filings); err != nil {
				return nil, err
			}
		}
		return nil, errors.Join(blobs.Keep(t.Tx, n.Content), bankfiles.Insert(t.Tx, n.BankFile),
			t.addFileEvent(n.BankFile, payment.Event{Verb: payment.VerbMakeFile, Cause: n.Cause}))
	})
}

// stopByEarlierAttempts holds each retry of which the bank may still pay an earlier attempt, and reports whether it stopped any.
// The records may be older than the retry, as when a person found unpaid an order that the bank had accepted.
func (t *tx) stopByEarlierAttempts(n *NewBankFile) (stopped bool, err error) {
	for filings := range slices.Chunk(n.Filings, pageSize) {
		heard, err := retornos.Read(t.Ctx, t, t.SelectNumbers, payment.NumbersOf(filings))
		if err != nil {
			return false, err
		}
		if len(heard) == 0 {
			continue
		}
		numbers := slices.Sorted(maps.Keys(heard))
		err = t.edit(numbers, func(editor *Editor) error {
			return editor.Each(numbers, func(e *payment.Entry) error {
				if e.Fileable() {
					e.ApplyBankNews(heard[e.Number].Attempts, "", n.Cause.At)
				}
				stopped = stopped || !e.Fileable()
				return nil
			})
		})
		if err != nil {
			return false, err
		}
	}
	return stopped, nil
}

func (t *tx) putInFile(n *NewBankFile, filings []payment.Filing) error {
	entries := map[int64]*payment.Entry{}
	if err := t.fetchInto(t.Ctx, t, entries, payment.NumbersOf(filings), `TRUE`); err != nil {
		return err
	}
	var orders sqldb.RowSet
	for _, filing := range filings {
		e := entries[filing.Number]
		if !filing.Fits(e) {
			return payment.ErrChanged
		}
		was := *e
		e.PutInFile(n.BankFile, filing.PayDay.Date(), n.Cause.At)
		if err := t.save(e, &was); err != nil {
			return err
		}
		orders.Add(string(n.Account), e.SeuNumero(n.Sandbox), e.Number, int64(e.Attempt), string(n.ID), string(e.BankOrder.Date))
	}
	return t.ExecRows(`INSERT`+t.OrFail+` INTO bank_orders (account, seu_numero, payment, attempt, file, date) SELECT * FROM ROWS`, orders)
}
