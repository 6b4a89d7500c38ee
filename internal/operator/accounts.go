package operator

import (
	"context"
	"errors"
	"fmt"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement/bankfile"
)

// ErrNoAccount means that no account that the actor may see has that name.
var ErrNoAccount = message.Errorf("there is no such account")

// BankAccounts lists the accounts in the actor's scope. A submitter sees them too, to choose one.
func (s *Service) BankAccounts(ctx context.Context, actor auth.Actor) ([]view.BankAccount, error) {
	all, err := s.journal.BankAccounts(ctx)
	var shown []view.BankAccount
	for _, a := range all {
		if actor.Scope().Covers(a.Customer, a.Payer) && actor.Authorize(auth.See, auth.OnAccount(a)) == nil {
			shown = append(shown, view.OfBankAccount(a, s.NameOf))
		}
	}
	return shown, err
}

// BankAccount returns an account that the actor may see.
func (s *Service) BankAccount(ctx context.Context, actor auth.Actor, name account.Name) (*account.Saved, error) {
	if !auth.NamePattern.MatchString(string(name)) {
		return nil, ErrNoAccount
	}
	a, err := s.journal.BankAccount(ctx, name)
	if err == nil {
		err = actor.Authorize(auth.See, auth.OnAccount(a))
	}
	if errors.Is(err, payment.ErrNotFound) {
		return nil, ErrNoAccount
	}
	return a, err
}

// SaveBankAccount adds an account, or replaces its settings.
func (s *Service) SaveBankAccount(ctx context.Context, actor auth.Actor, name account.Name, a account.BankAccount) (_ view.BankAccount, created bool, err error) {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return view.BankAccount{}, false, err
	}
	if err := s.checkAccount(ctx, name, &a); err != nil {
		return view.BankAccount{}, false, err
	}
	if created, err = s.journal.SaveBankAccount(ctx, name, a, payment.Cause{At: s.Now(), Actor: actor.Name}); err != nil {
		return view.BankAccount{}, false, err
	}
	s.Log.Info("an account was saved", "name", name, "actor", actor.Name)
	saved, err := s.journal.BankAccount(ctx, name)
	if err != nil {
		return view.BankAccount{}, false, err
	}
	return view.OfBankAccount(saved, s.NameOf), created, nil
}

// checkAccount also normalizes the account.
func (s *Service) checkAccount(ctx context.Context, name account.Name, a *account.BankAccount) error {
	if !auth.NamePattern.MatchString(string(name)) {
		return ErrName
	}
	if err := a.Normalize(); err != nil {
		var fault *account.MemberError
		errors.As(err, &fault)
		return Invalid(fault.Member, "the account needs %s", fault.Expected)
	}
	if err := bankfile.Account(a).Validate(); err != nil {
		return &InputError{"account", message.Of(err)}
	}
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return err
	}
	if a.Customer != account.Institution && a.Customer != directory.OwnerOf(a.Payer) {
		return Invalid("customer", "expected the customer that has this payer: add the payer to the customer first")
	}
	return nil
}

// SetAccountPaused pauses or resumes the making and handing over of one account's files. Its retornos are still read.
func (s *Service) SetAccountPaused(ctx context.Context, actor auth.Actor, name account.Name, paused bool, r *ActionInput) error {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return err
	}
	if _, err := s.BankAccount(ctx, actor, name); err != nil {
		return err
	}
	return s.pauseOnce(ctx, actor, fmt.Sprint(payment.VerbPauseAccount, name, paused), r, func(cause payment.Cause) error {
		return s.journal.SetAccountPaused(ctx, name, paused, cause)
	})
}
