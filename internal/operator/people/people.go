// Package people invites, changes, resets and removes the people who sign in to the console.
package people

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
	"github.com/remessa/remessa/splitter"
)

// ErrNoPerson is also the answer about someone whom the actor may not manage.
var ErrNoPerson = message.Errorf("there is no such person")

const errToken = auth.Refusal("a token has no password: sign in as a person")

// maxUnfinished bounds the batches that are listed with a person.
const maxUnfinished = 100

// An Editor makes changes to people. It asks for no right and no signature: a [Service] does.
type Editor struct {
	Journal *journal.Journal
	// BaseURL is what links start with.
	BaseURL string
	// Now is the wall clock, by which links expire.
	Now func() time.Time
	Log *slog.Logger
}

// A Service manages the people of the actor's scope: a customer's, or the institution's.
type Service struct {
	Editor
	invite *controls.Kind[invitation]
	change *controls.Kind[amendment]
	reset  *controls.Kind[reset]
	remove *controls.Kind[removal]
}

// New returns a service whose changes pass through a gate.
func New(editor Editor, gate *controls.Gate) *Service {
	s := &Service{Editor: editor}
	s.invite = controls.Define(gate, controls.Kind[invitation]{
		Action: "invite a person", Plan: s.planInvitation, Apply: s.applyInvitation, Made: isInvited,
		Issue: func(r *invitation, link account.SecretHash) { r.Link = link },
	})
	s.change = controls.Define(gate, controls.Kind[amendment]{
		Action: "change a person", Plan: s.planAmendment, Apply: s.applyAmendment, Made: isAmended,
		Issue: func(r *amendment, link account.SecretHash) { r.Link = &link },
	})
	s.reset = controls.Define(gate, controls.Kind[reset]{
		Action: "give a person a new link", Plan: s.planReset, Apply: s.applyReset, Made: s.isReset,
		Issue: func(r *reset, link account.SecretHash) { r.Link = link },
	})
	s.remove = controls.Define(gate, controls.Kind[removal]{Action: "remove a person", Plan: s.planRemoval, Apply: s.applyRemoval})
	return s
}

// Settings are what is chosen for a person by whoever manages them.
type Settings struct {
	login.Identity
	Role auth.Role `json:"role"`
	account.Limits
}

// A Status says whether a person can sign in.
type Status string

// The statuses.
const (
	Invited Status = "invited"
	Active  Status = "active"
	Removed Status = "removed"
)

// A Person is shown without what they sign in with.
type Person struct {
	ID       account.PersonID      `json:"id"`
	Customer splitter.CustomerName `json:"customer,omitzero"`
	Settings
	Status Status `json:"status"`
}

// Show returns a person as they are shown.
func Show(p *account.Person) Person {
	shown := Person{ID: p.ID, Customer: p.Customer, Status: Invited, Settings: Settings{
		Identity: login.Identity{Name: p.Name, Email: p.Email}, Role: auth.Role(p.Role), Limits: p.Limits,
	}}
	switch {
	case p.Removed:
		shown.Status = Removed
	case p.Enrolled():
		shown.Status = Active
	}
	return shown
}

func (s Settings) setOn(p *account.Person) {
	p.Name, p.Email, p.Role, p.Limits = s.Name, s.Email, string(s.Role), s.Limits
}

func (s Settings) equal(other Settings) bool {
	return s.Identity == other.Identity && s.Role == other.Role && s.HidePayroll == other.HidePayroll && slices.Equal(s.Payers, other.Payers)
}

func (s Settings) approves() bool { return auth.Actor{Role: s.Role}.May(auth.Approve) }

func (s *Settings) normalize() (err error) {
	if err := s.Normalize(); err != nil {
		field := "email"
		if errors.Is(err, login.ErrName) {
			field = "name"
		}
		return operator.Invalid(field, "%s", err)
	}
	if !slices.Contains(auth.Roles, s.Role) {
		return operator.Invalid("role", "expected one of %v", auth.Roles)
	}
	s.Payers, err = operator.ParsePayers(s.Payers)
	return err
}

// List returns the people who have not been removed, by name.
func (s *Service) List(ctx context.Context, actor auth.Actor) ([]Person, error) {
	if err := actor.Authorize(auth.ManagePeople, nil); err != nil {
		return nil, err
	}
	s.Journal.RefreshDirectory(ctx)
	directory, err := s.Journal.Directory(ctx)
	if err != nil {
		return nil, err
	}
	var people []Person
	for _, p := range directory.People(actor.Scope().Customer) {
		people = append(people, Show(p))
	}
	return people, nil
}

// Person returns one person, who may have been removed.
func (s *Service) Person(ctx context.Context, actor auth.Actor, id account.PersonID) (Person, error) {
	if err := actor.Authorize(auth.ManagePeople, nil); err != nil {
		return Person{}, err
	}
	p, err := s.Journal.Person(ctx, id)
	if err == nil {
		err = actor.Authorize(auth.ManagePeople, auth.OnCustomer(p.Customer))
	}
	if errors.Is(err, payment.ErrNotFound) {
		return Person{}, ErrNoPerson
	}
	if err != nil {
		return Person{}, err
	}
	return Show(p), nil
}

// Self returns the person who has signed in.
func (s *Service) Self(ctx context.Context, actor auth.Actor) (Person, error) {
	if !actor.InPerson() {
		return Person{}, errToken
	}
	p, err := s.Journal.Person(ctx, account.PersonID(actor.Name))
	if err != nil {
		return Person{}, err
	}
	return Show(p), nil
}

// Unfinished lists the newest batches that a person sent and that are still to be paid. Removing the person cancels none.
func (s *Service) Unfinished(ctx context.Context, actor auth.Actor, id account.PersonID) ([]*payment.Batch, error) {
	p, err := s.Person(ctx, actor, id)
	if err != nil {
		return nil, err
	}
	return s.Journal.Within(account.Scope{Customer: p.Customer}).UnfinishedBatches(ctx, string(id), maxUnfinished)
}
