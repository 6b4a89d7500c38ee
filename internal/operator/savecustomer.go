package operator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/web/view"
	"github.com/remessa/remessa/splitter"
)

const (
	saveCustomer    audit.Action = "save a customer"
	addedCustomer   audit.Action = "added a customer"
	changedCustomer audit.Action = "changed a customer"
)

// A customerChange replaces a customer's settings, if its payers and its policy are still the Former ones.
type customerChange struct {
	Name             splitter.CustomerName
	Former, Settings view.CustomerSettings
	// WebhookSecret is set for a new customer. The journal keeps it as it is in any case, to sign with.
	WebhookSecret string
}

// SaveCustomer makes a customer or replaces its settings. The result has the webhook secret only if
// the customer is new. If the change waits for signatures, the result has it, beside the settings that still hold.
func (s *Service) SaveCustomer(ctx context.Context, actor auth.Actor, name splitter.CustomerName, settings view.CustomerSettings) (saved view.Customer, err error) {
	if err := actor.Authorize(auth.Administer, nil); err != nil {
		return saved, err
	}
	if err := s.checkSettings(name, &settings); err != nil {
		return saved, err
	}
	s.journal.RefreshDirectory(ctx)
	directory, err := s.journal.Directory(ctx)
	if err != nil {
		return saved, err
	}
	c := customerOrNew(directory, name)
	change := customerChange{Name: name, Former: view.OfCustomer(c).CustomerSettings, Settings: settings}
	if !c.Exists() {
		change.WebhookSecret = auth.NewWebhookSecret("")
	}
	waiting, err := s.customerChanges.Do(ctx, actor, change)
	if err != nil {
		return saved, err
	}
	saved = view.OfCustomer(c)
	saved.WebhookSecret, saved.PendingChange = change.WebhookSecret, waiting
	if waiting == nil {
		saved.CustomerSettings = settings
	}
	return saved, nil
}

// customerOrNew returns a copy, whose settings may be replaced.
func customerOrNew(directory *account.Directory, name splitter.CustomerName) *account.Customer {
	return new(*cmp.Or(directory.Customer(name), &account.Customer{Name: name}))
}

func (s *Service) planCustomer(ctx context.Context, directory *account.Directory, change customerChange) (plan controls.Plan, err error) {
	c := customerOrNew(directory, change.Name)
	plan = controls.Plan{Customer: c.Name, Subject: string(c.Name)}
	if plan.Changes, err = change.applyTo(c); err != nil {
		return plan, err
	}
	if err := s.RequireApprovers(ctx, c); err != nil {
		return plan, err
	}
	// A payer that changes hands comes under other approvers, however strict its new owner's policy is.
	former := change.Former
	if c.Approval.Loosens(former.ApprovalPolicy) || hasOthers(former.Payers, c.Payers) {
		plan.Weakens = append(plan.Weakens, c.Name)
	}
	// Unless its own payers are listed, the institution pays as any payer that no customer has.
	if hasOthers(c.Payers, former.Payers) && len(s.OwnPayers) == 0 {
		plan.Weakens = append(plan.Weakens, account.Institution)
	}
	return plan, nil
}

// hasOthers reports whether a list has a payer that another lacks.
func hasOthers(payers, than []string) bool {
	return slices.ContainsFunc(payers, func(payer string) bool { return !slices.Contains(than, payer) })
}

func (s *Service) applyCustomer(ctx context.Context, author string, change customerChange) error {
	action := changedCustomer
	if change.WebhookSecret != "" {
		action = addedCustomer
	}
	err := s.journal.ReviseCustomer(ctx, change.Name, func(c *account.Customer) (audit.Entry, error) {
		changes, err := change.applyTo(c)
		return audit.Entry{At: s.Now(), Actor: author, Customer: c.Name, Action: action, Subject: string(c.Name), Changes: changes}, err
	})
	if err == nil {
		s.Log.Info("a customer was changed", "action", action, "customer", change.Name, "actor", author)
	}
	return err
}

// customerIsMade looks at the payers and the policy, since a change waits only if it alters one of them.
func customerIsMade(_ context.Context, directory *account.Directory, change customerChange) (bool, error) {
	c := directory.Customer(change.Name)
	return c != nil && c.Approval == change.Settings.ApprovalPolicy && slices.Equal(c.Payers, change.Settings.Payers), nil
}

// applyTo gives a customer the new settings, and returns how they differ.
func (change customerChange) applyTo(c *account.Customer) ([]audit.Change, error) {
	if c.Exists() != (change.WebhookSecret == "") || c.Approval != change.Former.ApprovalPolicy || !slices.Equal(c.Payers, change.Former.Payers) {
		return nil, errChangedMeanwhile
	}
	before, settings := view.OfCustomer(c).CustomerSettings, change.Settings
	c.Payers, c.Approval, c.WebhookURL, c.Disabled = settings.Payers, settings.ApprovalPolicy, settings.WebhookURL, settings.Disabled
	c.HoldRepeats, c.RepeatDays, c.WebhookSecret = settings.HoldRepeats, settings.RepeatDays, cmp.Or(c.WebhookSecret, change.WebhookSecret)
	before.WebhookURL, settings.WebhookURL = outline(before.WebhookURL), outline(settings.WebhookURL)
	return audit.Compare(before, settings)
}

// outline shows where a URL leads, and enough to tell it from another. The rest of it may be a secret.
func outline(address string) string {
	u, err := url.Parse(address)
	if err != nil || address == "" {
		return ""
	}
	return fmt.Sprintf("%s://%s/…#%.2x", u.Scheme, u.Host, sha256.Sum256([]byte(address)))
}

// A Move is a payer's batches going from one owner to another.
type Move struct {
	Payer   string
	From    splitter.CustomerName
	Batches int
}

// Moves lists the batches that a customer would take over, with their payers, if it were saved with some settings.
func (s *Service) Moves(ctx context.Context, actor auth.Actor, name splitter.CustomerName, settings view.CustomerSettings) (moves []Move, err error) {
	if err := cmp.Or(actor.Authorize(auth.Administer, nil), s.checkSettings(name, &settings)); err != nil {
		return nil, err
	}
	for _, payer := range settings.Payers {
		owner, batches, err := s.journal.PayerHistory(ctx, payer)
		if err != nil {
			return nil, err
		}
		if owner.Customer != name && owner.PayingCustomer() == account.Institution && batches > 0 {
			moves = append(moves, Move{payer, owner.Customer, batches})
		}
	}
	return moves, nil
}
