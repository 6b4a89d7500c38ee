package journal

import (
	"context"
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/people"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/payment"
)

const removedByRestore audit.Action = "removed a person who may have changed since the backup"

// directoryDatabase is for a store whose rows a [Note] vouches for.
type directoryDatabase struct{ storeDatabase }

func (db directoryDatabase) Write(ctx context.Context, job func(*sqldb.Tx) error) error {
	return db.writeDirectory(ctx, func(t *tx) (refusal, err error) { return nil, job(t.Tx) })
}

func (t *tx) digestPeople() (string, error) {
	everyone, err := people.Read(t.Ctx, t)
	var digests strings.Builder
	for _, p := range everyone {
		if !p.Removed {
			digests.WriteString(personDigest(p))
		}
	}
	return digests.String(), err
}

// personDigest covers the random id and the secrets, which keep the rest from being guessed.
func personDigest(p *account.Person) string {
	return digestLine(p.ID, p.Customer, p.Email, p.Role, p.Limits, p.Login)
}

// checkPeople removes each person whom the note does not vouch for. Clearing a password would not
// do, since someone who was removed after the backup could come back through OpenID Connect.
func (t *tx) checkPeople(vouched map[string]bool, options *Options) error {
	everyone, err := people.Read(t.Ctx, t)
	if err != nil {
		return err
	}
	for _, p := range everyone {
		if p.Removed || vouched[personDigest(p)] {
			continue
		}
		p.Removed, p.Login = true, account.Login{}
		if err := people.Save(t.Tx, p); err != nil {
			return err
		}
		entry := audit.Entry{At: options.Now(), Actor: payment.ActorRestore, Customer: p.Customer, Action: removedByRestore, Subject: string(p.ID)}
		if err := trail.Add(t.Tx, entry); err != nil {
			return err
		}
		options.Log.Warn("a person may have changed since the backup, and is removed: invite them again", "person", p.ID, "customer", p.Customer)
	}
	return people.DropLinks(t.Tx) // Any of them may have been replaced.
}
