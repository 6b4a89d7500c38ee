package operator

import (
	"context"
	"errors"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

// This file keeps customers apart. One batch or payment is reached through
// Sees, and every list through visible.

// What a request may be refused for.
var (
	ErrInstitutionOnly = errors.New("only the institution may do that")
	ErrNoCustomer      = errors.New("there is no such customer")
	ErrNoToken         = errors.New("the customer has no such token")
)

// Narrow returns the actor with the customer and the payer that a request
// names. Either may be empty. A customer's token can name only its own customer.
func (s *Service) Narrow(ctx context.Context, actor Actor, customer splitter.CustomerName, payer string) (Actor, error) {
	if payer != "" {
		var ok bool
		if actor.scope.Payer, ok = cnab.ParseTaxID(payer); !ok {
			return actor, &InputError{"payer", "expected a CPF or CNPJ with valid check digits"}
		}
	}
	if customer == account.Institution || customer == actor.Customer {
		return actor, nil
	}
	if !actor.IsInstitution() {
		return actor, ErrNoCustomer
	}
	actor.scope.Customer = customer
	_, err := s.Customer(ctx, actor, customer)
	return actor, err
}

// IsInstitution reports whether the actor is not a customer's.
func (a Actor) IsInstitution() bool { return a.Customer == account.Institution }

// Scope is what the actor's lists are narrowed to. Its customer is also whose
// batch ids the actor means, and for whom the actor submits.
func (a Actor) Scope() account.Scope { return a.scope }

// Sees reports whether the actor may see a batch.
func (a Actor) Sees(b *payment.BatchHeader) bool {
	return a.owns(b.Customer) && (a.May(RoleRead) || a.Name == b.Submitter)
}

func (a Actor) owns(customer splitter.CustomerName) bool {
	return a.IsInstitution() || a.Customer == customer
}

func (a Actor) requireInstitution() error {
	if !a.IsInstitution() {
		return ErrInstitutionOnly
	}
	return nil
}

func (s *Service) visible(actor Actor) journal.Scoped { return s.journal.Within(actor.scope) }
