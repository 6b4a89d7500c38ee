// Package tokens makes, lists and revokes the tokens of the institution and of its customers,
// and replaces a customer's webhook secret.
package tokens

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

const errInSettings = payment.StateError("a token of that name is in the daemon's settings, and can be changed only there")

// A Service does what an administrator asks about tokens.
type Service struct {
	operator *operator.Service
	journal  *journal.Journal
	// inSettings returns the tokens that this node's settings have.
	inSettings func() []auth.Token
	// now is the wall clock, since moving the sandbox's must not expire anything.
	now         func() time.Time
	add, revoke *controls.Kind[account.Token]
}

// New returns a Service, and tells the operator's gate about changes to tokens.
func New(op *operator.Service, j *journal.Journal, inSettings func() []auth.Token, now func() time.Time) *Service {
	s := &Service{operator: op, journal: j, inSettings: inSettings, now: now}
	s.add = controls.Define(op.Gate, controls.Kind[account.Token]{Action: "add a token", Plan: s.planToAdd,
		Issue: func(token *account.Token, secret account.SecretHash) { token.Hash = secret },
		Made: func(_ context.Context, directory *account.Directory, token account.Token) (bool, error) {
			_, made := directory.Token(token.Hash)
			return made, nil
		},
		Apply: func(ctx context.Context, author string, token account.Token) error {
			return s.logged("added", author, token, j.AddToken(ctx, token, author, op.Now()))
		}})
	s.revoke = controls.Define(op.Gate, controls.Kind[account.Token]{Action: "revoke a token", Plan: planToRevoke,
		Apply: func(ctx context.Context, author string, token account.Token) error {
			leavesEnough := func(directory *account.Directory) error { return op.RequireApproversWithout(directory, token) }
			return s.logged("revoked", author, token, j.DeleteToken(ctx, token, author, op.Now(), leavesEnough))
		}})
	return s
}

func (s *Service) logged(action, author string, token account.Token, err error) error {
	if err == nil {
		s.operator.Log.Info("a token was changed", "action", action, "token", token.FullName(), "role", token.Role, "actor", author)
	}
	return err
}

// directoryFor authorizes an actor to manage the tokens of a customer, or of the institution.
func (s *Service) directoryFor(ctx context.Context, actor auth.Actor, of splitter.CustomerName) (*account.Directory, error) {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return nil, err
	}
	s.journal.RefreshDirectory(ctx)
	directory, err := s.journal.Directory(ctx)
	if err == nil && of != account.Institution && directory.Customer(of) == nil {
		return nil, operator.ErrNoCustomer
	}
	return directory, err
}

// List returns the tokens of a customer, or of the institution, by name.
func (s *Service) List(ctx context.Context, actor auth.Actor, of splitter.CustomerName) ([]view.Token, error) {
	directory, err := s.directoryFor(ctx, actor, of)
	if err != nil {
		return nil, err
	}
	uses, err := s.journal.TokenUses(ctx)
	if err != nil {
		return nil, err
	}
	var list []view.Token
	for _, token := range directory.Tokens(of) {
		list = append(list, view.Token{
			Name: token.Name, Grant: token.Grant(), PersonName: directory.PersonName(string(token.Person)),
			Expired: token.Expired(s.now()), LastUsedAt: uses[token.FullName()],
		})
	}
	if of == account.Institution {
		for _, token := range s.inSettings() {
			list = append(list, view.Token{Name: token.Name, Grant: account.Grant{Role: string(token.Role)}, InSettings: true, LastUsedAt: uses[token.Name]})
		}
	}
	slices.SortStableFunc(list, func(a, b view.Token) int { return cmp.Compare(a.Name, b.Name) })
	return list, nil
}

// People lists those to whom a new token may belong.
func (s *Service) People(ctx context.Context, actor auth.Actor, of splitter.CustomerName) ([]*account.Person, error) {
	directory, err := s.directoryFor(ctx, actor, of)
	if err != nil {
		return nil, err
	}
	return directory.People(of), nil
}

// Add makes a token, and returns it with its secret. If it has a pending change instead, that issues the secret.
// Asking again with the same seed, which may be empty, returns the same token: see [auth.NewSecret].
func (s *Service) Add(ctx context.Context, actor auth.Actor, of splitter.CustomerName, request view.TokenRequest, seed string) (view.Token, error) {
	directory, err := s.directoryFor(ctx, actor, of)
	if err != nil {
		return view.Token{}, err
	}
	token, err := tokenOf(of, request)
	if err != nil {
		return view.Token{}, err
	}
	token.KnownTo = slices.Clone(actor.TokenKnownTo)
	if maker := directory.Person(account.PersonID(actor.Name)); maker != nil {
		token.KnownTo = append(token.KnownTo, maker.ID)
	}
	var secret string
	secret, token.Hash = auth.NewSecret(s.journal.ID(), seed)
	if made, repeated := directory.Token(token.Hash); repeated {
		return view.Token{Name: made.Name, Grant: made.Grant(), Secret: secret}, nil
	}
	waiting, err := s.add.Do(ctx, actor, token)
	if err != nil {
		return view.Token{}, err
	}
	if waiting != nil {
		secret = ""
	}
	return view.Token{Name: token.Name, Grant: token.Grant(), Secret: secret, PendingChange: waiting}, nil
}

func (s *Service) planToAdd(_ context.Context, directory *account.Directory, token account.Token) (controls.Plan, error) {
	holder, err := s.check(directory, token)
	if err != nil {
		return controls.Plan{}, err
	}
	changes, err := audit.Compare(account.Grant{}, token.Grant())
	return controls.Plan{Customer: token.Customer, Subject: token.FullName(), Changes: changes, AddsApprover: holder.May(auth.Approve), Issues: pending.Token}, err
}

// Revoke deletes a token, and so ends its sessions.
func (s *Service) Revoke(ctx context.Context, actor auth.Actor, of splitter.CustomerName, name string) error {
	directory, err := s.directoryFor(ctx, actor, of)
	if err != nil {
		return err
	}
	for _, token := range directory.Tokens(of) {
		if token.Name == name {
			_, err := s.revoke.Do(ctx, actor, token) // It never waits, since a token that leaked must stop now.
			return err
		}
	}
	if s.isInSettings(of, name) {
		return errInSettings
	}
	return operator.ErrNoToken
}

func planToRevoke(_ context.Context, _ *account.Directory, token account.Token) (controls.Plan, error) {
	return controls.Plan{Customer: token.Customer, Subject: token.FullName()}, nil
}

func (s *Service) isInSettings(of splitter.CustomerName, name string) bool {
	return of == account.Institution && slices.ContainsFunc(s.inSettings(), func(token auth.Token) bool { return token.Name == name })
}
