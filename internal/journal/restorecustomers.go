package journal

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/journal/counters"
	"github.com/remessa/remessa/internal/journal/customers"
	"github.com/remessa/remessa/internal/journal/sqldb"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/payment/reason"
)

// A restore takes the customers back too. A [Note] holds only digests of them, since the sender can
// read and write the one in the outbox. So a note can vouch for what the journal has, but can grant nothing.

// vouchedCounter is the stamp of the newest note that the customers were checked against after the last restore.
const vouchedCounter = "customers checked until"

func (t *tx) digestCustomers() (string, error) {
	tokens, err := customers.AllTokens(t.Ctx, t)
	if err != nil {
		return "", err
	}
	all, err := customers.Read(t.Ctx, t, account.Institution)
	var digests strings.Builder
	for _, c := range all {
		digests.WriteString(settingsDigest(c))
	}
	for _, token := range tokens {
		digests.WriteString(digestLine(token.Hash))
	}
	if err != nil {
		return "", err
	}
	people, err := t.digestPeople()
	policy, policyErr := t.digestPolicy()
	return digests.String() + people + policy, cmp.Or(err, policyErr)
}

// settingsDigest covers the webhook secret, which keeps the rest from being guessed.
func settingsDigest(c *account.Customer) string {
	return digestLine(c.Name, c.Payers, c.Approval, c.HoldRepeats == nil, c.HoldRepeats, c.RepeatDays,
		c.WebhookURL, c.WebhookSecret, c.Disabled, c.PausedAt.IsZero())
}

func digestLine(values ...any) string {
	return fmt.Sprintf("%.12x\n", sha256.Sum256(fmt.Appendln(nil, values...)))
}

// checkCustomersAgainstLateNote is for a node that starts after another has recovered from a
// restore, and whose note from before the restore is newer than any that the other had.
func (t *tx) checkCustomersAgainstLateNote(notes []Note, options *Options) error {
	for _, note := range notes {
		late, err := sqldb.Value[bool](t.Ctx, t, `SELECT NOT EXISTS (SELECT 1 FROM stamps WHERE node = ?)
			AND EXISTS (SELECT 1 FROM counters WHERE name = ? AND value < ?)`, note.Node, vouchedCounter, note.Stamp)
		if err != nil {
			return err
		}
		if late {
			return t.checkCustomers(note, options)
		}
	}
	return nil
}

// checkCustomers revokes each token that the note lacks, and stops each customer whose
// settings differ from the note's. The zero Note vouches for nothing.
func (t *tx) checkCustomers(note Note, options *Options) error {
	all, err := customers.Read(t.Ctx, t, account.Institution)
	if err != nil {
		return err
	}
	vouched := map[string]bool{}
	for line := range strings.Lines(note.Customers) {
		vouched[line] = true
	}
	now := options.Now()
	record := func(verb payment.Verb, subject string) {
		t.addEvent(0, 0, payment.Event{Verb: verb, Cause: payment.Cause{At: now, Actor: payment.ActorRestore, Reason: reason.Subject.With(subject)}})
	}
	if err := t.revokeTokensNotIn(vouched, now); err != nil {
		return err
	}
	for _, c := range all {
		// It is paused as well as disabled, since saving its settings again must not lift a pause that was lost.
		if !vouched[settingsDigest(c)] {
			c.Disabled, c.PausedAt = true, cmp.Or(c.PausedAt, now)
			record(payment.VerbDisableCustomer, string(c.Name))
			options.Log.Warn("a customer may have changed since the backup, and is disabled and paused: check its settings", "customer", c.Name)
		}
		if err := customers.Save(t.Tx, c); err != nil {
			return err
		}
	}
	if err := t.checkPeople(vouched, options); err != nil {
		return err
	}
	if err := t.notePayersChanged(); err != nil {
		return err
	}
	if err := t.checkControls(note, options); err != nil {
		return err
	}
	return counters.Set(t.Tx, vouchedCounter, cmp.Or(note.Stamp, time.Now().UnixMicro()))
}
