package operator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/calendar"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// A PausedPayer is one whose payments wait while the others' go on.
type PausedPayer struct {
	Payer    string                `json:"payer"`
	Customer splitter.CustomerName `json:"customer,omitzero"`
	Since    time.Time             `json:"since"`
	// Fault is what the rail met, and lifts by itself. If it is empty, the institution has paused the customer.
	Fault string `json:"fault,omitzero"`
	// Why is Fault before it is written out.
	Why reason.Reason `json:"-"`
}

// SetCustomerPaused pauses or resumes the sending of one customer's payments.
func (s *Service) SetCustomerPaused(ctx context.Context, actor auth.Actor, name splitter.CustomerName, paused bool, r *ActionInput) error {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return err
	}
	verb := payment.VerbResumeCustomer
	if paused {
		verb = payment.VerbPauseCustomer
	}
	return s.pauseOnce(ctx, actor, fmt.Sprint(verb, " ", name), r, func(cause payment.Cause) error {
		if !auth.NamePattern.MatchString(string(name)) {
			return ErrNoCustomer
		}
		return s.changeCustomer(ctx, actor, name, verb, message.New("%s: %s", name, cause.Reason), func(c *account.Customer) error {
			switch {
			case !c.Exists():
				return ErrNoCustomer
			case !paused:
				c.PausedAt = time.Time{}
			case c.PausedAt.IsZero():
				c.PausedAt = cause.At
			}
			return nil
		})
	})
}

// pausedPayers lists those in the actor's scope that have one of the faults, or whose customer is paused.
func (s *Service) pausedPayers(ctx context.Context, actor auth.Actor, faults map[string]account.Breaker) ([]PausedPayer, error) {
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	var paused []PausedPayer
	add := func(payer string, since time.Time, fault reason.Reason) {
		owner := directory.OwnerOf(payer)
		if actor.Authorize(auth.See, auth.OnPayer(owner, payer)) == nil && actor.Scope().Covers(owner, payer) {
			paused = append(paused, PausedPayer{payer, owner, since.In(calendar.SaoPaulo), fault.String(), fault})
		}
	}
	for payer, b := range faults {
		add(payer, b.FaultSince, b.Fault)
	}
	for _, c := range directory.All() {
		for _, payer := range c.Payers {
			if !c.PausedAt.IsZero() {
				add(payer, c.PausedAt, reason.Reason{})
			}
		}
	}
	slices.SortFunc(paused, func(a, b PausedPayer) int {
		return cmp.Or(cmp.Compare(a.Payer, b.Payer), cmp.Compare(a.Fault, b.Fault))
	})
	return paused, nil
}

// PayerNames returns the known names of the payers that are open to an actor, by CPF or CNPJ.
func (s *Service) PayerNames(ctx context.Context, actor auth.Actor) (map[string]string, error) {
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	names, err := s.journal.PayerNames(ctx)
	maps.DeleteFunc(names, func(payer, _ string) bool {
		return actor.Authorize(auth.See, auth.OnPayer(directory.OwnerOf(payer), payer)) != nil
	})
	return names, err
}
