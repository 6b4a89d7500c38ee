package operator

import (
	"context"
	"slices"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

const maxRepeatDays = 366

// ErrName refuses a name that does not match [auth.NamePattern].
var ErrName = Invalid("name", "expected up to 32 lower-case letters, digits, dots, hyphens or underscores, starting with a letter or digit")

// Customers lists every customer.
func (s *Service) Customers(ctx context.Context, actor auth.Actor) ([]view.Customer, error) {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return nil, err
	}
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	var customers []view.Customer
	for _, c := range directory.All() {
		customers = append(customers, view.OfCustomer(c))
	}
	return customers, nil
}

// Customer returns one customer.
func (s *Service) Customer(ctx context.Context, actor auth.Actor, name splitter.CustomerName) (view.Customer, error) {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return view.Customer{}, err
	}
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return view.Customer{}, err
	}
	c := directory.Customer(name)
	if c == nil {
		return view.Customer{}, ErrNoCustomer
	}
	return view.OfCustomer(c), nil
}

// checkSettings also normalizes the payers.
func (s *Service) checkSettings(name splitter.CustomerName, settings *view.CustomerSettings) error {
	switch {
	case s.OnePayer:
		return payment.StateError("this rail pays from one payer's account, so it can have no customers")
	case !auth.NamePattern.MatchString(string(name)):
		return ErrName
	case len(settings.Payers) == 0 && !settings.Disabled:
		return Invalid("payers", "list the CNPJs or CPFs that this customer pays as; only a disabled customer may have none")
	case settings.RepeatDays < 0 || settings.RepeatDays > maxRepeatDays:
		return Invalid("repeatDays", "expected from 1 to %d", maxRepeatDays)
	case settings.WebhookURL != "" && !safe.IsHTTPURL(settings.WebhookURL):
		return Invalid("webhookUrl", "expected an http or https URL")
	}
	if err := CheckPolicy(settings.ApprovalPolicy); err != nil {
		return err
	}
	for _, rule := range settings.HoldRepeats {
		if !slices.Contains(account.HoldingRules, rule) {
			return Invalid("holdRepeats", "expected a list of %v, or an empty one", account.HoldingRules)
		}
	}
	payers, err := ParsePayers(settings.Payers)
	if i := slices.IndexFunc(payers, func(payer string) bool { return slices.Contains(s.OwnPayers, payer) }); i >= 0 {
		return payment.StateErrorf("payer %s is the institution's own: remove it from REMESSA_PAYERS first", payers[i])
	}
	settings.Payers = payers
	return err
}

// ParsePayers returns CPFs and CNPJs bare, in order, and each once.
func ParsePayers(written []string) (payers []string, err error) {
	for i, text := range written {
		payer, ok := cnab.ParseTaxID(text)
		if !ok {
			return nil, Invalid("payers", "entry %d is not a CPF or CNPJ with valid check digits", i+1)
		}
		payers = append(payers, payer)
	}
	slices.Sort(payers)
	return slices.Compact(payers), nil
}

func (s *Service) changeCustomer(
	ctx context.Context, actor auth.Actor, name splitter.CustomerName, verb payment.Verb, subject message.Message, change func(*account.Customer) error,
) error {
	event := payment.Event{Verb: verb, Cause: payment.Cause{At: s.Now(), Actor: actor.Name, Reason: reason.Subject.With(subject)}}
	err := s.journal.ChangeCustomer(ctx, name, event, change)
	if err == nil {
		s.Log.Info("a customer was changed", "action", verb, "customer", name, "actor", actor.Name)
	}
	return err
}
