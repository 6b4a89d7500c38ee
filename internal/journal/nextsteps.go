package journal

import (
	"context"
	"database/sql"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// A Subtotal tallies the payments of one method and date.
type Subtotal struct {
	Method splitter.Method
	Date   splitter.Date
	payment.Tally
}

// subtotals takes a query for rows of method, date and cents.
func (j *Journal) subtotals(ctx context.Context, query string, args ...any) (list []Subtotal, err error) {
	err = j.Each(ctx, func(rows *sql.Rows) error {
		var s Subtotal
		err := rows.Scan(&s.Method, &s.Date, &s.Count, &s.Cents)
		list = append(list, s)
		return err
	}, `SELECT method, date, COUNT(*), CAST(SUM(cents) AS BIGINT) FROM (`+query+`) AS found GROUP BY date, method ORDER BY date, method`, args...)
	return list, err
}

// SubtotalsOfFile tallies a file by the dates that were written in it.
func (j *Journal) SubtotalsOfFile(ctx context.Context, id payment.FileID) ([]Subtotal, error) {
	return j.subtotals(ctx, `SELECT p.method, o.date, p.cents FROM bank_orders o JOIN payments p ON p.id = o.payment WHERE o.file = ?`, string(id))
}

// NotHandedOver tallies an account's payments that are dated up to a day, and wait for a file or in one that has not left.
// It leaves out those that were already put off to another day.
func (j *Journal) NotHandedOver(ctx context.Context, name account.Name, through splitter.Date) ([]Subtotal, error) {
	return j.subtotals(ctx, `
		SELECT method, date, cents FROM (SELECT first, total FROM batches WHERE `+isOpenAtAccount+`) b CROSS JOIN payments
		WHERE id BETWEEN b.first AND b.first + b.total - 1 AND NOT postponed AND `+isUnfiled+`
		UNION ALL
		SELECT p.method, o.date, p.cents FROM bank_files f JOIN bank_orders o ON o.file = f.id JOIN payments p ON p.id = o.payment
		WHERE f.state IN ('made', 'staged') AND o.date <= ? AND f.account = ?`,
		string(name), string(through), string(through), string(name))
}

// openInFiles has the payments that are in a file and have no outcome. Each half reads one partial index.
const openInFiles = `(
	SELECT bank_file, bank_codes, state, cents FROM payments WHERE ` + isSent + ` AND bank_file <> ''
	UNION ALL
	SELECT bank_file, bank_codes, state, cents FROM payments WHERE state <> 'pending' AND state <> 'settled' AND state = 'held' AND bank_file <> ''
) AS unsettled`

// OpenBankFiles lists an account's oldest files that have a payment with no outcome.
func (j *Journal) OpenBankFiles(ctx context.Context, name account.Name, limit int) (ids []payment.FileID, err error) {
	err = j.Each(ctx, func(rows *sql.Rows) error {
		var id payment.FileID
		err := rows.Scan(&id)
		ids = append(ids, id)
		return err
	}, `SELECT id FROM bank_files WHERE account = ? AND id IN (SELECT bank_file FROM `+openInFiles+`) ORDER BY created_at LIMIT ?`, string(name), limit)
	return ids, err
}

// OpenInFile tallies a file's payments that have no outcome: those that no retorno names, those that the bank has accepted, and the rest.
func (j *Journal) OpenInFile(ctx context.Context, id payment.FileID) (unanswered, accepted, held payment.Tally, err error) {
	err = j.Each(ctx, func(rows *sql.Rows) error {
		var (
			state    payment.State
			answered bool
			t        payment.Tally
		)
		err := rows.Scan(&state, &answered, &t.Count, &t.Cents)
		switch {
		case !answered:
			unanswered = unanswered.Plus(t)
		case state == payment.Pending:
			accepted = t
		default:
			held = t
		}
		return err
	}, `SELECT p.state, p.bank_codes <> '', COUNT(*), CAST(SUM(p.cents) AS BIGINT) FROM bank_orders o JOIN payments p ON p.id = o.payment
		WHERE o.file = ? AND p.bank_file = o.file AND p.state IN ('pending', 'held') GROUP BY 1, 2`, string(id))
	return unanswered, accepted, held, err
}
