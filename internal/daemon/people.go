package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/operator/people"
)

// InviteFirstAdministrator prints a one-time link if nobody could sign in otherwise. Each boot prints a new one,
// until one is used. It is not logged, since it is a secret.
func (d *Daemon) InviteFirstAdministrator(ctx context.Context, to io.Writer) error {
	directory, err := d.Journal.Directory(ctx)
	if err != nil || len(d.config.latest().tokens) > 0 || len(directory.People(account.Institution)) > 0 || d.console.Guard.Auth.Open(ctx) {
		return err
	}
	link, err := d.console.Login.FirstLink(ctx, d.baseURL())
	if err != nil {
		return fmt.Errorf("make the first administrator's link: %w", err)
	}
	_, err = fmt.Fprintf(to, "Nobody can sign in yet. To become the first administrator, open this link within three days:\n\n    %s\n\n", link)
	return err
}

// EditPeople opens the journal beside any daemon that is running on it, for whoever has the host.
func (c *Config) EditPeople(ctx context.Context, log *slog.Logger, edit func(*people.Editor) error) error {
	options := c.journalOptions(time.Now, log)
	options.MustExist, options.Rail = true, "" // Only a daemon records which rail has paid.
	j, err := journal.Open(ctx, c.JournalLocation(), options)
	if err != nil {
		return err
	}
	return errors.Join(edit(&people.Editor{Journal: j, BaseURL: c.BaseURL(""), Now: time.Now, Log: log}), j.Close())
}
