package journal

import (
	"cmp"
	"context"
	"errors"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/accounts"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
)

// BankAccount returns the account with a name.
func (j *Journal) BankAccount(ctx context.Context, name account.Name) (*account.Saved, error) {
	return accounts.Get(ctx, j, name)
}

// BankAccounts lists every account.
func (j *Journal) BankAccounts(ctx context.Context) (account.Accounts, error) {
	return accounts.All(ctx, j)
}

// SaveBankAccount adds an account, or replaces its settings.
func (j *Journal) SaveBankAccount(ctx context.Context, name account.Name, a account.BankAccount, cause payment.Cause) (created bool, err error) {
	err = j.writeOrRefuse(ctx, 0, func(t *tx) (refusal, err error) {
		all, err := accounts.All(ctx, t)
		if err != nil {
			return nil, err
		}
		created = all.Named(name) == nil
		if refusal, err := accounts.CheckChange(ctx, t, all, name, &a); refusal != nil || err != nil {
			return refusal, err
		}
		return nil, errors.Join(accounts.Save(t.Tx, name, a), t.findArchive(name, all.Named(name)), t.auditAccount(name, all.Named(name), cause))
	})
	return created, err
}

const saveAccount audit.Action = "saved an account"

// auditAccount records how an account that was just saved differs from the former one, which is nil for a new account.
func (t *tx) auditAccount(name account.Name, former *account.Saved, cause payment.Cause) error {
	saved, err := accounts.Get(t.Ctx, t, name)
	if err != nil {
		return err
	}
	changes, err := audit.Compare(cmp.Or(former, &account.Saved{}).BankAccount, saved.BankAccount)
	if err != nil {
		return err
	}
	return trail.Add(t.Tx, audit.Entry{At: cause.At, Actor: cause.Actor, Customer: saved.Customer, Action: saveAccount, Subject: string(name), Changes: changes})
}

// SetAccountPaused pauses or resumes one account, and records who did.
func (j *Journal) SetAccountPaused(ctx context.Context, name account.Name, paused bool, cause payment.Cause) error {
	return j.write(ctx, func(t *tx) error { return t.setAccountPaused(name, paused, cause) })
}

func (t *tx) setAccountPaused(name account.Name, paused bool, cause payment.Cause) error {
	changed, err := accounts.SetPaused(t.Tx, name, paused, account.Pause(cause))
	if !changed {
		return err
	}
	verb := payment.VerbResumeAccount
	if paused {
		verb = payment.VerbPauseAccount
	}
	cause.Reason = reason.Subject.With(message.New("%s: %s", name, cause.Reason))
	t.addEvent(0, 0, payment.Event{Cause: cause, Verb: verb})
	t.toSignal[due] = true
	return nil
}
