// Package operator is what a person can see and do. The API and the console
// both call it.
package operator

import (
	"context"
	"log/slog"
	"time"

	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/internal/pipeline/receive"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/splitter"
)

// A Service does what operators ask. What an actor may not see is [payment.ErrNotFound].
type Service struct {
	Config
	// Gate keeps the changes that need signatures.
	Gate    *controls.Gate
	journal *journal.Journal
	balance *balanceCache

	policyChanges   *controls.Kind[policyChange]
	customerChanges *controls.Kind[customerChange]
}

// New returns a Service on a journal.
func New(j *journal.Journal, config Config) *Service {
	s := &Service{Config: config, journal: j, balance: &balanceCache{}}
	s.openGate()
	return s
}

// Config is what a Service needs beside the journal.
type Config struct {
	Rules   *payment.Rules
	Rail    string
	Sandbox bool
	// Language is that of the text that goes to the outbox.
	Language locale.Locale
	// OwnPayers are the institution's, and no customer may have one.
	OwnPayers []string
	// PaysByFile means that the rail pays only from a saved bank account.
	PaysByFile bool
	// OnePayer means that the rail pays from one account, whoever the payer is.
	OnePayer bool
	// HostActors, if set, lists those whose tokens are set on the host, and so are not in the journal.
	HostActors func() []auth.Actor
	// Provider is nil for a rail whose payments cannot be listed.
	Provider settlement.Provider
	Inquirer *pay.Inquirer
	Receiver *receive.Receiver
	// VoidFile ends a bank file that never left.
	VoidFile func(context.Context, *payment.BankFile, payment.Cause) error
	Now      func() time.Time
	Log      *slog.Logger
}

// withRulesOf returns the service with a customer's own rules.
func (s *Service) withRulesOf(ctx context.Context, name splitter.CustomerName) (*Service, error) {
	own := *s
	rules, err := s.journal.RulesFor(ctx, s.Rules, name)
	own.Rules = rules
	return &own, err
}

// An InputError is a request that makes no sense, whatever the state of things.
type InputError struct {
	Field string
	Cause message.Message
}

// Invalid returns an [InputError].
func Invalid(field, format string, values ...any) error {
	return &InputError{field, message.New(format, values...)}
}

func (e *InputError) Error() string { return e.Field + ": " + e.Cause.String() }

// Batch is [Service.BatchTotals] for a caller that goes on to the batch's payments or its files.
func (s *Service) Batch(ctx context.Context, actor auth.Actor, id string) (*payment.Batch, error) {
	b, err := s.BatchTotals(ctx, actor, id)
	if err == nil {
		err = actor.Authorize(auth.See, auth.OnBatch(&b.BatchHeader))
	}
	if err != nil {
		return nil, err
	}
	return b, nil
}

// BatchTotals returns a batch with its tallies, and those of the payments that its copies stand for.
// It may be a payroll whose payments the actor must not be shown.
func (s *Service) BatchTotals(ctx context.Context, actor auth.Actor, id string) (*payment.Batch, error) {
	b, err := s.AnyBatch(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	if !actor.MayOn(auth.SeeTotals, &b.BatchHeader) {
		return nil, payment.ErrNotFound
	}
	if !actor.MayOn(auth.See, &b.BatchHeader) {
		b.KeepOnlyTotals()
	}
	return b, s.journal.FillCopied(ctx, b)
}

// AnyBatch returns the batch that has taken an id at the actor's customer, whoever sent it. It is for
// telling a submitter that the id is taken, and not for showing the batch.
func (s *Service) AnyBatch(ctx context.Context, actor auth.Actor, id string) (*payment.Batch, error) {
	return s.journal.Batch(ctx, actor.Scope().Customer, id)
}

// CountFailing counts the payments whose last call to the rail ended in an error.
func (s *Service) CountFailing(ctx context.Context) (int, error) {
	return s.journal.Everything().CountFailing(ctx)
}

// Damage counts the payments and the stored files that are known to be damaged.
func (s *Service) Damage(ctx context.Context) (payments, files int, err error) {
	return s.journal.Damage(ctx)
}

// Payment returns the payment with an id.
func (s *Service) Payment(ctx context.Context, actor auth.Actor, id string) (*payment.Entry, error) {
	return s.paymentWith(ctx, actor, auth.See, id)
}

func (s *Service) paymentWith(ctx context.Context, actor auth.Actor, right auth.Right, id string) (*payment.Entry, error) {
	parsed, err := splitter.ParsePaymentID(id)
	if err != nil {
		return nil, payment.ErrNotFound
	}
	e, err := s.journal.EntryByID(ctx, parsed)
	if err == nil && !actor.MayOn(right, e.Batch) {
		return nil, payment.ErrNotFound
	}
	return e, err
}
