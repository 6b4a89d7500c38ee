package people

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	store "github.com/remessa/remessa/internal/journal/people"
	"github.com/remessa/remessa/internal/operator"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
)

const (
	actionInvited audit.Action = "invited a person"
	actionChanged audit.Action = "changed a person"
	actionReset   audit.Action = "reset a person's sign-in"
	actionRemoved audit.Action = "removed a person"
)

const errChanged = payment.StateError("this person has been changed meanwhile: look again")

// The requests that may wait for signatures. Each has the person as its author saw them.
type (
	invitation struct {
		Person Person             `json:"person"`
		Link   account.SecretHash `json:"link"`
	}
	amendment struct {
		Person Person   `json:"person"`
		To     Settings `json:"to"`
		// Link, if set, resets the person too.
		Link *account.SecretHash `json:"-"`
	}
	reset   invitation
	removal struct {
		Person Person `json:"person"`
	}
)

func (r invitation) person() *account.Person {
	p := &account.Person{ID: r.Person.ID, Customer: r.Person.Customer}
	r.Person.setOn(p)
	return p
}

func (s *Editor) planInvitation(ctx context.Context, directory *account.Directory, r invitation) (controls.Plan, error) {
	if r.Person.Customer != account.Institution && directory.Customer(r.Person.Customer) == nil {
		return controls.Plan{}, operator.ErrNoCustomer
	}
	if err := s.checkSettings(ctx, directory, Person{ID: r.Person.ID, Customer: r.Person.Customer}, r.Person.Settings); err != nil {
		return controls.Plan{}, err
	}
	return planWithLink(r.Person, Settings{}, r.Person.Settings)
}

func isInvited(_ context.Context, directory *account.Directory, r invitation) (bool, error) {
	return directory.Person(r.Person.ID) != nil, nil
}

func (s *Editor) applyInvitation(ctx context.Context, author string, r invitation) error {
	changes, err := audit.Compare(Settings{}, r.Person.Settings)
	if err != nil {
		return err
	}
	entry := s.entry(author, actionInvited, r.Person, changes)
	return s.logged(entry, s.Journal.AddPerson(ctx, r.person(), s.link(r.Person, r.Link), entry))
}

// planAmendment counts a new address as a new approver, since OpenID Connect lets in whoever has the address.
// A promotion that is signed resets the person, since whoever invited or reset them before may be who signs in as them.
func (s *Editor) planAmendment(ctx context.Context, directory *account.Directory, r amendment) (controls.Plan, error) {
	if err := requireUnchanged(directory.Person(r.Person.ID), r.Person); err != nil {
		return controls.Plan{}, err
	}
	if err := s.checkSettings(ctx, directory, r.Person, r.To); err != nil {
		return controls.Plan{}, err
	}
	from := r.Person.Settings
	if r.To.approves() && !from.approves() {
		from.Email = "" // The signers must see where the link goes.
		return planWithLink(r.Person, from, r.To)
	}
	return planOf(r.Person, from, r.To, r.To.approves() && (r.To.Widens(from.Limits) || r.To.Email != from.Email))
}

func isAmended(_ context.Context, directory *account.Directory, r amendment) (bool, error) {
	p := directory.Person(r.Person.ID)
	return p != nil && Show(p).equal(r.To), nil
}

func (s *Editor) applyAmendment(ctx context.Context, author string, r amendment) error {
	changes, err := audit.Compare(r.Person.Settings, r.To)
	if err != nil {
		return err
	}
	entry := s.entry(author, actionChanged, r.Person, changes)
	if r.Link == nil {
		return s.logged(entry, s.Journal.ChangePerson(ctx, r.Person.ID, editOf(r.Person, entry, r.To.setOn)))
	}
	edit := editOf(r.Person, entry, func(p *account.Person) {
		r.To.setOn(p)
		p.Login = account.Login{}
	})
	return s.logged(entry, s.Journal.ResetPerson(ctx, s.link(r.Person, *r.Link), edit))
}

// planReset counts an approver's reset as a new approver, since whoever has the link becomes that approver.
func (s *Editor) planReset(_ context.Context, directory *account.Directory, r reset) (controls.Plan, error) {
	if err := requireUnchanged(directory.Person(r.Person.ID), r.Person); err != nil {
		return controls.Plan{}, err
	}
	return planWithLink(r.Person, Settings{}, r.Person.Settings)
}

func (s *Editor) isReset(ctx context.Context, _ *account.Directory, r reset) (bool, error) {
	_, err := s.Journal.Invited(ctx, r.Link, s.Now())
	if errors.Is(err, store.ErrNoLink) {
		return false, nil
	}
	return err == nil, err
}

func (s *Editor) applyReset(ctx context.Context, author string, r reset) error {
	entry := s.entry(author, actionReset, r.Person, nil)
	edit := editOf(r.Person, entry, func(p *account.Person) { p.Login = account.Login{} })
	return s.logged(entry, s.Journal.ResetPerson(ctx, s.link(r.Person, r.Link), edit))
}

func (s *Editor) planRemoval(_ context.Context, _ *account.Directory, r removal) (controls.Plan, error) {
	return planOf(r.Person, r.Person.Settings, Settings{}, false)
}

func (s *Editor) applyRemoval(ctx context.Context, author string, r removal) error {
	changes, err := audit.Compare(r.Person.Settings, Settings{})
	if err != nil {
		return err
	}
	entry := s.entry(author, actionRemoved, r.Person, changes)
	edit := editOf(r.Person, entry, func(p *account.Person) { p.Removed, p.Login = true, account.Login{} })
	return s.logged(entry, s.Journal.ChangePerson(ctx, r.Person.ID, edit))
}

func planOf(p Person, from, to Settings, addsApprover bool) (controls.Plan, error) {
	changes, err := audit.Compare(from, to)
	return controls.Plan{Customer: p.Customer, Subject: string(p.ID), Changes: changes, AddsApprover: addsApprover}, err
}

func planWithLink(p Person, from, to Settings) (controls.Plan, error) {
	plan, err := planOf(p, from, to, to.approves())
	plan.Issues = pending.Link
	return plan, err
}

// checkSettings lets a person keep a payer that their customer has since lost.
func (s *Editor) checkSettings(ctx context.Context, directory *account.Directory, p Person, to Settings) error {
	for _, payer := range to.Payers {
		if p.Customer != account.Institution && directory.OwnerOf(payer) != p.Customer && !slices.Contains(p.Payers, payer) {
			return operator.Invalid("payers", "%v is not one of this customer's payers", payer)
		}
	}
	if to.approves() && !p.approves() {
		if kept := s.sendingTokensKnownTo(directory, p, to.Email); len(kept) > 0 {
			return payment.StateErrorf("an approver must not be able to send, and this person made tokens that can. "+
				"Have someone else replace them, and revoke these first: %s", strings.Join(kept, ", "))
		}
	}
	holder, err := s.Journal.PersonByEmail(ctx, to.Email)
	switch {
	case errors.Is(err, payment.ErrNotFound):
		return nil
	case err == nil && holder.ID != p.ID:
		return store.ErrEmailTaken
	}
	return err
}

// sendingTokensKnownTo names the tokens with which a person could send, under another name, what they would sign.
// Someone who was removed and is invited again has a new id, and is known by their address.
func (s *Editor) sendingTokensKnownTo(directory *account.Directory, p Person, email string) (names []string) {
	isThey := func(id account.PersonID) bool {
		maker := directory.Person(id)
		return id == p.ID || maker != nil && maker.Email == email
	}
	tokens := slices.Clone(directory.Tokens(p.Customer))
	if p.Customer == account.Institution {
		for _, c := range directory.All() {
			tokens = append(tokens, c.Tokens...)
		}
	}
	for _, token := range tokens {
		holder, err := auth.ActorOfToken(token, directory.Person(token.Person), s.Now())
		// A token that is their own stops with their role.
		if err == nil && holder.May(auth.Submit) && token.Person != p.ID && slices.ContainsFunc(token.KnownTo, isThey) {
			names = append(names, token.FullName())
		}
	}
	return names
}

// editOf checks again inside the transaction, or a reset could pass unsigned while its person is being made an approver.
func editOf(seen Person, entry audit.Entry, edit func(*account.Person)) store.Edit {
	return func(p *account.Person) (audit.Entry, error) {
		if err := requireUnchanged(p, seen); err != nil {
			return entry, err
		}
		edit(p)
		return entry, nil
	}
}

func requireUnchanged(p *account.Person, seen Person) error {
	if p == nil || p.Removed || !Show(p).equal(seen.Settings) {
		return errChanged
	}
	return nil
}

func (s *Editor) link(p Person, hash account.SecretHash) account.Link {
	return account.Link{Hash: hash, Person: p.ID, ExpiresAt: s.Now().Add(login.LinkLife)}
}

func (s *Editor) entry(author string, action audit.Action, p Person, changes []audit.Change) audit.Entry {
	return audit.Entry{At: s.Now(), Actor: author, Customer: p.Customer, Action: action, Subject: string(p.ID), Changes: changes}
}

func (s *Editor) logged(entry audit.Entry, err error) error {
	if err == nil {
		s.Log.Info("a person was changed", "action", entry.Action, "person", entry.Subject, "customer", entry.Customer, "actor", entry.Actor)
	}
	return err
}
