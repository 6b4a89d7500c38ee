package journal

import (
	"strings"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/audit"
	"github.com/remessa/remessa/internal/journal/changes"
	"github.com/remessa/remessa/internal/journal/customers"
	"github.com/remessa/remessa/internal/journal/trail"
	"github.com/remessa/remessa/internal/payment"
)

// policyMark starts the line of a [Note] that vouches for the institution's stored policy. With no policy there is no line.
const policyMark = "policy:"

const actionDoubtPolicy audit.Action = "found that the approval policy may have changed since the backup"

func (t *tx) digestPolicy() (string, error) {
	policy, err := customers.ReadPolicy(t.Ctx, t, account.Institution)
	if policy == (account.ApprovalPolicy{}) {
		return "", err
	}
	return policyMark + digestLine(policy), err
}

// checkControls voids every waiting change, since it may have been declined after the backup,
// and reports a policy of the institution's that differs from the note's.
func (t *tx) checkControls(note Note, options *Options) error {
	if err := changes.VoidAll(t.Tx, payment.ActorRestore, options.Now()); err != nil {
		return err
	}
	restored, err := t.digestPolicy()
	vouched := ""
	for line := range strings.Lines(note.Customers) {
		if strings.HasPrefix(line, policyMark) {
			vouched = line
		}
	}
	if err != nil || restored == vouched {
		return err
	}
	options.Log.Warn("the approval policy may have changed since the backup: check it before you resume")
	return trail.Add(t.Tx, audit.Entry{At: options.Now(), Actor: payment.ActorRestore, Action: actionDoubtPolicy})
}
