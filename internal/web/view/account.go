package view

import (
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/message"
)

// BankAccount is an account that pays by file.
type BankAccount struct {
	Name account.Name `json:"name"`
	account.BankAccount
	Paused       bool            `json:"paused"`
	PausedAt     time.Time       `json:"pausedAt,omitzero"`
	PausedBy     string          `json:"pausedBy,omitzero"`
	PausedByName string          `json:"pausedByName,omitzero"`
	PauseReason  message.Message `json:"pauseReason,omitzero"`
	// Restored says what the account waits for since a restore.
	Restored message.Message `json:"restored,omitzero"`
}

// OfBankAccount shows an account.
func OfBankAccount(s *account.Saved, nameOf NameOf) BankAccount {
	shown := BankAccount{Name: s.Name, BankAccount: s.BankAccount, Paused: s.Paused, Restored: s.RestoreNotice()}
	if s.Paused {
		shown.PausedAt, shown.PausedBy, shown.PauseReason = s.Pause.At.In(calendar.SaoPaulo), s.Pause.Actor, s.Pause.Reason.Message()
		shown.PausedByName = nameOf(shown.PausedBy)
	}
	return shown
}
