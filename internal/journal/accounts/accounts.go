// Package accounts stores the bank accounts that pay by file.
package accounts

import (
	"context"
	"database/sql"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
)

// selectAccounts finds an account's customer through its payer, so that it moves as the payer's batches do.
const selectAccounts = `SELECT name, settings, COALESCE(customer, ''), next_nsa, next_payroll_nsa, paused, paused_at, paused_by, pause_reason,
	archive_unread, nsa_unconfirmed
	FROM bank_accounts LEFT JOIN customer_payers USING (payer) `

// Get returns the account with a name, or [payment.ErrNotFound].
func Get(ctx context.Context, q sqldb.Querier, name account.Name) (*account.Saved, error) {
	return sqldb.First(read(ctx, q, `WHERE name = ?`, string(name)))
}

// All lists every account.
func All(ctx context.Context, q sqldb.Querier) (account.Accounts, error) {
	return read(ctx, q, `ORDER BY name`)
}

func read(ctx context.Context, q sqldb.Querier, clause string, args ...any) (all []*account.Saved, err error) {
	err = q.Each(ctx, func(rows *sql.Rows) error {
		s := &account.Saved{}
		var settings []byte
		var current account.BankAccount
		err := rows.Scan(&s.Name, &settings, &current.Customer, &current.NextNSA, &current.NextPayrollNSA,
			&s.Paused, (*sqldb.Time)(&s.Pause.At), &s.Pause.Actor, &s.Pause.Reason, &s.ArchiveUnread, &s.NSAUnconfirmed)
		err = errors.Join(err, json.Unmarshal(settings, &s.BankAccount))
		s.Customer, s.NextNSA, s.NextPayrollNSA = current.Customer, current.NextNSA, current.NextPayrollNSA
		all = append(all, s)
		return err
	}, selectAccounts+clause, args...)
	return all, err
}

// Save writes an account's settings and its next NSAs, which confirms them, and leaves its pause as it is.
func Save(t *sqldb.Tx, name account.Name, a account.BankAccount) error {
	nsa, payrollNSA := a.NextNSA, a.NextPayrollNSA
	a.Customer, a.NextNSA, a.NextPayrollNSA = account.Institution, 0, 0
	settings, err := json.Marshal(&a)
	if err != nil {
		return err
	}
	return t.Exec(`INSERT INTO bank_accounts (name, payer, settings, next_nsa, next_payroll_nsa) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET payer = excluded.payer, settings = excluded.settings,
		next_nsa = excluded.next_nsa, next_payroll_nsa = excluded.next_payroll_nsa, nsa_unconfirmed = FALSE`, string(name), a.Payer, string(settings), nsa, payrollNSA)
}

// TakeNSA returns the number of the next file of an account's agreement, or of its payroll agreement, and counts that file.
func TakeNSA(t *sqldb.Tx, name account.Name, payrollAgreement bool) (int, error) {
	column := "next_nsa"
	if payrollAgreement {
		column = "next_payroll_nsa"
	}
	nsa, err := sqldb.Value[int](t.Ctx, t, `UPDATE bank_accounts SET `+column+` = `+column+` + 1 WHERE name = ? RETURNING `+column+` - 1`, string(name))
	if err == nil && nsa > account.MaxNSA {
		return 0, payment.StateError("the agreement has used its last NSA: ask the bank to start it again, and save the account with the new number")
	}
	return nsa, err
}

// SetPaused pauses or resumes an account, and reports whether that changed anything.
func SetPaused(t *sqldb.Tx, name account.Name, paused bool, by account.Pause) (changed bool, err error) {
	return t.Affects(`UPDATE bank_accounts SET paused = ?, paused_at = ?, paused_by = ?, pause_reason = ? WHERE name = ? AND paused <> ?`,
		paused, sqldb.Millis(by.At), by.Actor, by.Reason.Stored(), string(name), paused)
}
