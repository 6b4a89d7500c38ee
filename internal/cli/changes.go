package cli

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/daemon"
	"github.com/remessa/remessa/internal/journal"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/locale"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pending"
	"github.com/remessa/remessa/internal/web/api"
	"github.com/remessa/remessa/internal/web/view"
)

type changesCommand struct {
	List     listChangesCommand   `cmd:"" default:"withargs" help:"List the changes that wait for signatures."`
	Approve  changeAction         `cmd:"" help:"Sign a change. The last signature makes it."`
	Decline  declineChangeCommand `cmd:"" help:"Refuse a change, and say why."`
	Withdraw changeAction         `cmd:"" help:"Take back a change that is no longer wanted."`
	Force    forceChangeCommand   `cmd:"" help:"On the daemon's machine, let a change through without its signatures."`
}

type listChangesCommand struct {
	remoteFlags
	outputFlags
}

func (l *listChangesCommand) Run(ctx context.Context, t *terminal) error {
	return getAndShow(ctx, t, l.outputFlags, "/changes", func(list *api.ChangeList) { t.printChanges(list.Changes...) })
}

func (t *terminal) printChanges(changes ...*controls.Shown) {
	if len(changes) == 0 {
		t.printf("No change waits for signatures.\n")
	}
	for _, c := range changes {
		state := string(c.State)
		if c.State == pending.Waiting {
			state += ", signatures missing: " + strconv.Itoa(c.Missing)
		}
		t.printChange(c, state)
		if c.FirstHalf != "" {
			t.printf("  %s\n", giveFirstHalf(&c.Change))
		}
		t.printIssued(c.Issued)
	}
}

func giveFirstHalf(c *pending.Change) string {
	return safe.Line("the last signer gets the second half of the " + string(c.Issues) + ". Give this first half only to its approver: " + c.FirstHalf)
}

func (t *terminal) printIssued(issued controls.Issued) {
	if issued.SecondHalf != "" {
		t.printf("Give this second half only to the approver, who gets the first from whoever asked for the change. It is shown only now:\n  %s\n",
			safe.Line(issued.SecondHalf))
	}
	if issued.LinkMailed {
		t.printf("Their link went to them by e-mail.\n")
	}
}

func (t *terminal) printChange(c *controls.Shown, state string) {
	asked := strings.TrimSuffix(string(c.Action)+": "+who(c.Subject, c.SubjectName), ": ")
	t.printf("%s  %s\n  %s asked to %s\n", c.ID, state, safe.Line(who(c.Author.Name, c.AuthorName)), safe.Line(asked))
	for _, change := range view.OfChanges(locale.English, c.Changes) {
		t.printf("  %s\n", safe.Line(change.Setting+": "+change.Old+" → "+change.New))
	}
}

// unfinishedIfWaiting says that what was asked for waits for signatures, if it does, and gives the exit status for that.
func (t *terminal) unfinishedIfWaiting(c *pending.Change) error {
	if c == nil {
		return nil
	}
	t.printError(errors.New("nothing has changed yet: an approver must run " + t.suggest("changes approve %s", c.ID)))
	if c.FirstHalf != "" {
		t.printError(errors.New(giveFirstHalf(c)))
	}
	return exitStatus(exitUnfinished)
}

// A changeAction is approve or withdraw.
type changeAction struct {
	remoteFlags
	outputFlags
	ID string `arg:"" help:"The change."`
}

func (a *changeAction) Run(ctx context.Context, t *terminal, action payment.Action) error {
	return a.post(ctx, t, action, api.ChangeRefusal{})
}

func (a *changeAction) post(ctx context.Context, t *terminal, action payment.Action, body api.ChangeRefusal) error {
	change, err := send[*controls.Shown](ctx, t.api, http.MethodPost, "/changes/"+url.PathEscape(a.ID)+"/"+string(action), body)
	if err != nil {
		return err
	}
	return show(t, a.outputFlags, change, func() { t.printChanges(change) })
}

type declineChangeCommand struct {
	changeAction
	Reason string `required:"" help:"Why. Its author sees it."`
}

func (d *declineChangeCommand) Run(ctx context.Context, t *terminal, action payment.Action) error {
	return d.post(ctx, t, action, api.ChangeRefusal{Reason: d.Reason})
}

type forceChangeCommand struct {
	ID     pending.ID `arg:"" help:"The change."`
	Reason string     `required:"" help:"Why, for the audit trail."`
}

func (forceChangeCommand) Help() string {
	return `It is the way out when too few approvers are left to sign. It takes no token, but
the same settings as "remessa serve", and writes to the journal itself.

Example:

	REMESSA_DATA=/var/lib/remessa/data remessa changes force chg-7KQ2M4XA5B --reason "our only approver left"`
}

func (f forceChangeCommand) Run(ctx context.Context, t *terminal) error {
	if strings.TrimSpace(f.Reason) == "" {
		return errors.New("--reason: say why; it is kept in the audit trail")
	}
	config := daemon.ReadConfig(t.environ)
	return withJournal(config, func(at journal.Location) error {
		var secondHalf string
		change, err := journal.ForceChange(ctx, at, f.ID, f.Reason, time.Now(), func(c *pending.Change, journalID string) (secret account.SecretHash) {
			secondHalf, secret = controls.Issue(c, journalID, "")
			return secret
		})
		if err == nil {
			t.printChange(&controls.Shown{Change: *change}, "forced")
			if secondHalf != "" {
				t.printf("Give this only to the approver. It is shown only now:\n  %s\n", safe.Line(change.FirstHalf+secondHalf))
			}
			t.printf("This is in the audit trail. A running daemon makes the change within seconds.\n")
		}
		return err
	})
}
