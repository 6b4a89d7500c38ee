package people

import (
	"context"
	"errors"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/splitter"
)

const (
	errSelf    = payment.StateError("nobody changes, resets or removes themselves: ask another administrator")
	errRemoved = payment.StateError("this person has been removed: invite them again")
	errFirst   = payment.StateError("the first person must be the institution's, with the role operate and no limits, since from then on everyone must sign in")
)

// A Result is a person after a request about them, or as they would be once it is signed.
type Result struct {
	Person
	// Link is where the person chooses a password. It cannot be shown again, and is not there for a change that waits.
	Link    string          `json:"link,omitzero"`
	Waiting *pending.Change `json:"pendingChange,omitzero"`
}

// unless returns the result with no link if a change waits, since that issues its own.
func (r Result) unless(waiting *pending.Change) Result {
	if waiting != nil {
		return Result{Person: r.Person, Waiting: waiting}
	}
	return r
}

// Invite adds a person to the actor's scope. Asking again with the same seed, which may be empty,
// returns the same invitation for as long as it is open: see [auth.NewSecret].
func (s *Service) Invite(ctx context.Context, actor auth.Actor, settings Settings, seed string) (Result, error) {
	if err := actor.Authorize(auth.ManagePeople, nil); err != nil {
		return Result{}, err
	}
	request, result, err := s.newInvitation(actor.Scope().Customer, settings, seed)
	if err != nil {
		return Result{}, err
	}
	if actor.Name == auth.Anonymous.Name && !auth.ActorOf(request.person()).May(auth.Administer) {
		return Result{}, errFirst
	}
	switch _, err := s.Journal.Person(ctx, result.ID); {
	case err == nil:
		_, err = s.Journal.Invited(ctx, request.Link, s.Now())
		return result, err
	case !errors.Is(err, payment.ErrNotFound):
		return Result{}, err
	}
	waiting, err := s.invite.Do(ctx, actor, request)
	return result.unless(waiting), err
}

func (s *Editor) newInvitation(customer splitter.CustomerName, settings Settings, seed string) (invitation, Result, error) {
	if err := settings.normalize(); err != nil {
		return invitation{}, Result{}, err
	}
	address, hash := login.NewLink(s.BaseURL, seed)
	invited := Person{ID: account.PersonIDOf(hash), Customer: customer, Settings: settings, Status: Invited}
	return invitation{Person: invited, Link: hash}, Result{Person: invited, Link: address}, nil
}

// Change replaces a person's settings.
func (s *Service) Change(ctx context.Context, actor auth.Actor, id account.PersonID, settings Settings) (Result, error) {
	p, err := s.another(ctx, actor, id)
	if err != nil {
		return Result{}, err
	}
	if err := settings.normalize(); err != nil || settings.equal(p.Settings) {
		return Result{Person: p}, err
	}
	waiting, err := s.change.Do(ctx, actor, amendment{Person: p, To: settings})
	p.Settings = settings
	return Result{Person: p, Waiting: waiting}, err
}

// Reset takes away all that a person signs in with, ends their sessions, and makes them a new link.
func (s *Service) Reset(ctx context.Context, actor auth.Actor, id account.PersonID) (Result, error) {
	p, err := s.another(ctx, actor, id)
	if err != nil {
		return Result{}, err
	}
	address, hash := login.NewLink(s.BaseURL, "")
	waiting, err := s.reset.Do(ctx, actor, reset{Person: p, Link: hash})
	p.Status = Invited
	return Result{Person: p, Link: address}.unless(waiting), err
}

// Remove ends a person's access for good. It never waits for a signature, even if too few approvers are left.
func (s *Service) Remove(ctx context.Context, actor auth.Actor, id account.PersonID) error {
	p, err := s.another(ctx, actor, id)
	if err != nil {
		return err
	}
	_, err = s.remove.Do(ctx, actor, removal{Person: p})
	return err
}

// another returns a person whom the actor may change. Leaving out the actor keeps the last administrator in place.
func (s *Service) another(ctx context.Context, actor auth.Actor, id account.PersonID) (Person, error) {
	p, err := s.Person(ctx, actor, id)
	switch {
	case err != nil:
		return p, err
	case actor.Name == string(id):
		return p, errSelf
	case p.Status == Removed:
		return p, errRemoved
	}
	return p, nil
}

// InviteFromHost is for whoever has the host, to recover from a lock-out. It waits for no signature, and the trail says so.
func (s *Editor) InviteFromHost(ctx context.Context, customer splitter.CustomerName, settings Settings) (Result, error) {
	request, result, err := s.newInvitation(customer, settings, "")
	if err != nil {
		return Result{}, err
	}
	directory, err := s.Journal.Directory(ctx)
	if err != nil {
		return Result{}, err
	}
	if _, err := s.planInvitation(ctx, directory, request); err != nil {
		return Result{}, err
	}
	return result, s.applyInvitation(ctx, pending.Host, request)
}

// ResetFromHost is to [Service.Reset] what [Editor.InviteFromHost] is to [Service.Invite].
func (s *Editor) ResetFromHost(ctx context.Context, p *account.Person) (link string, err error) {
	address, hash := login.NewLink(s.BaseURL, "")
	return address, s.applyReset(ctx, pending.Host, reset{Person: Show(p), Link: hash})
}
