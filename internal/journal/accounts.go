package journal

import (
	"context"
	"errors"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/accounts"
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
		cause.Reason = reason.Subject.With(message.Verbatim(string(name)))
		t.addEvent(0, 0, payment.Event{Cause: cause, Verb: payment.VerbSaveAccount})
		return nil, errors.Join(accounts.Save(t.Tx, name, a), t.findArchive(name, all.Named(name)))
	})
	return created, err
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
