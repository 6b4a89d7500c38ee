package mail

import (
	"context"
	"errors"
	"fmt"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/kit/loop"
	"github.com/remessa/remessa/internal/outbound"
	"github.com/remessa/remessa/internal/payment/calendar"
)

// WatchAccounts looks for files that are ready until ctx ends. No transaction could
// announce one, since a scheduled payment becomes ready for its file as the days pass.
func (s *Sender) WatchAccounts(ctx context.Context) {
	loop.Loop{Name: "look for bank files that are ready", Every: 5 * pollEvery, Log: s.Log}.Run(ctx, func(ctx context.Context) error {
		accounts, err := s.Journal.BankAccounts(ctx)
		for _, a := range accounts {
			if a.Channel == account.Download && !a.Paused {
				err = errors.Join(err, s.noticeReadyFile(ctx, a))
			}
		}
		return err
	})
}

// noticeReadyFile tells of an account's next file once, and again each day until someone makes it.
func (s *Sender) noticeReadyFile(ctx context.Context, a *account.Saved) error {
	now := s.Journal.Now()
	if ready, err := s.Journal.AnyAwaitsFile(ctx, a.Name, a.Through(s.Hours, now)); !ready || err != nil {
		return err
	}
	if more, err := s.Journal.AnyOnTheQueue(ctx, a.Name, now); more || err != nil {
		return err
	}
	occasion := fmt.Sprint(calendar.DateOf(now), " ", a.NextNSA, " ", a.NextPayrollNSA)
	return s.Journal.Notify(ctx, outbound.Notice{Kind: outbound.FileReady, Subject: string(a.Name), Occasion: occasion})
}
