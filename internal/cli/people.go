package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/auth/login"
	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator/people"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/splitter"
)

type peopleCommand struct {
	List   listPeopleCommand   `cmd:"" default:"withargs" help:"List the institution's people, or a customer's."`
	Invite invitePersonCommand `cmd:"" help:"Add a person, and print their one-time link."`
	Reset  resetPersonCommand  `cmd:"" help:"Take away a person's password and codes, and print a new link."`
}

func (peopleCommand) Help() string {
	return `It takes the same settings as "remessa serve", and works while the daemon runs. It needs
no token and no signature, and the audit trail records each change as the host's.
Day to day, manage people in the console.`
}

type listPeopleCommand struct {
	Customer splitter.CustomerName `help:"Whose people to list."`
}

func (l listPeopleCommand) Run(ctx context.Context, t *terminal) error {
	return editPeople(ctx, t, func(editor *people.Editor) error {
		directory, err := editor.Journal.Directory(ctx)
		if err != nil {
			return err
		}
		if l.Customer != account.Institution && directory.Customer(l.Customer) == nil {
			return fmt.Errorf("there is no customer %q", l.Customer)
		}
		for _, p := range directory.People(l.Customer) {
			t.printf("%s  %-7s  %-7s  %s <%s>\n", p.ID, p.Role, people.Show(p).Status, p.Name, p.Email)
		}
		return nil
	})
}

type invitePersonCommand struct {
	Email    string                `arg:"" help:"Their e-mail address."`
	Name     string                `required:"" help:"Their name."`
	Role     auth.Role             `required:"" help:"submit, read, approve or operate."`
	Customer splitter.CustomerName `help:"Whose person they are, if not the institution's."`
}

func (i invitePersonCommand) Run(ctx context.Context, t *terminal) error {
	return editPeople(ctx, t, func(editor *people.Editor) error {
		invited, err := editor.InviteFromHost(ctx, i.Customer, people.Settings{Identity: login.Identity{Name: i.Name, Email: i.Email}, Role: i.Role})
		if err == nil {
			t.printLink(invited.Name, invited.Link)
		}
		return err
	})
}

type resetPersonCommand struct {
	Email string `arg:"" help:"Their e-mail address."`
}

func (r resetPersonCommand) Run(ctx context.Context, t *terminal) error {
	return editPeople(ctx, t, func(editor *people.Editor) error {
		p, err := editor.Journal.PersonByEmail(ctx, strings.ToLower(r.Email))
		if errors.Is(err, payment.ErrNotFound) {
			return fmt.Errorf("nobody has the address %q: see remessa people list", r.Email)
		}
		if err != nil {
			return err
		}
		link, err := editor.ResetFromHost(ctx, p)
		if err == nil {
			t.printLink(p.Name, link)
		}
		return err
	})
}

func (t *terminal) printLink(name, link string) {
	t.printf("Give this link to %s. It works once, for three days:\n\n    %s\n", name, link)
}

func editPeople(ctx context.Context, t *terminal, edit func(*people.Editor) error) error {
	c := daemon.ReadConfig(t.environ)
	if err := c.Validate(); err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(t.err, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return withJournal(c, func(journal.Location) error { return c.EditPeople(ctx, log, edit) })
}
