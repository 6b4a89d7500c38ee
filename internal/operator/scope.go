package operator

import (
	"context"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// This file keeps customers apart. One batch or payment is reached through
// auth.Actor.Authorize, and every list through visible.

// What a request may be refused for.
var (
	ErrNoCustomer = message.Errorf("there is no such customer")
	ErrNoToken    = message.Errorf("there is no such token")
)

// Narrow returns the actor with the customer and the payer that a request
// names. Either may be empty. A customer's token can name only its own customer.
func (s *Service) Narrow(ctx context.Context, actor auth.Actor, customer splitter.CustomerName, payer string) (auth.Actor, error) {
	scope := account.Scope{Customer: customer}
	if payer != "" {
		var ok bool
		if scope.Payer, ok = cnab.ParseTaxID(payer); !ok {
			return actor, Invalid("payer", "expected a CPF or CNPJ with valid check digits")
		}
	}
	if customer == account.Institution {
		return actor.Within(scope), nil
	}
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return actor, err
	}
	if c := directory.Customer(customer); c == nil || !knows(actor, c) {
		return actor, ErrNoCustomer
	}
	return actor.Within(scope), nil
}

// knows reports whether an actor is a customer's own, or sees any of its payers.
func knows(actor auth.Actor, c *account.Customer) bool {
	return actor.Customer == c.Name || actor.Authorize(auth.See, auth.OnCustomer(c.Name)) == nil ||
		slices.ContainsFunc(c.Payers, func(payer string) bool { return actor.Authorize(auth.See, auth.OnPayer(c.Name, payer)) == nil })
}

func (s *Service) visible(actor auth.Actor) journal.Scoped { return s.journal.Within(actor.Scope()) }
