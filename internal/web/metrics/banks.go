package metrics

import (
	"context"
	"time"

	"github.com/remessa/remessa/internal/account"
)

// Every bank account has these series.
var (
	filesWaiting   = describe("bank_files_waiting", "Files that were made, and have not been handed over.", "account")
	oldestBankFile = describe("oldest_waiting_bank_file_age_seconds", "How long ago the oldest of them was made.", "account")
	unanswered     = describe("bank_payments_unanswered", "Payments that are held, since the bank gave no clear outcome.", "account")
	copiesAtBank   = describe("bank_copies", "Payments with a second order that the bank may yet pay.", "account")
	accountStopped = describe("bank_account_stopped", "Whether the account is paused, or waits for a person after a restore.", "account")
)

func (s *Sources) collectAccounts(ctx context.Context, g gauges) error {
	accounts, err := s.Journal.BankAccounts(ctx)
	for _, a := range accounts {
		if err := s.collectAccount(ctx, g, a); err != nil {
			return err
		}
	}
	return err
}

func (s *Sources) collectAccount(ctx context.Context, g gauges, a *account.Saved) error {
	waiting, err := s.Journal.WaitingFiles(ctx, a.Name)
	if err != nil {
		return err
	}
	trouble, err := s.Journal.BankTrouble(ctx, a.Name)
	if err != nil {
		return err
	}
	var since time.Time
	if len(waiting) > 0 {
		since = waiting[0].CreatedAt
	}
	name := string(a.Name)
	g.set(filesWaiting, float64(len(waiting)), name)
	g.age(oldestBankFile, since, s.Now(), name)
	g.set(unanswered, float64(trouble.Unanswered), name)
	g.set(copiesAtBank, float64(trouble.Copies), name)
	g.flag(accountStopped, a.Paused || a.Restoring(), name)
	return nil
}
