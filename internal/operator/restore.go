package operator

import (
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/message"
)

const (
	mayBePaidUnderOtherIDs = "the rail shows none of this batch's payments as sent, but a file that was exported anew has new ids, " +
		"so all of them may have been paid since the backup: check the bank's statement first"
	mayHaveBeenRetried = "the rail cannot say whether this batch's refused payments were retried and paid since the backup, " +
		"and releasing reports them as refused: check the bank's statement"
	mayBeAtBank = "these payments may have gone to the bank since the backup, and it would pay them again: " +
		"check its statement and its scheduled payments first"
	mayBePaid = "the rail cannot say whether these payments were paid since the backup, and cancelling reports them as not paid: " +
		"check the bank's statement first"
)

// A restoreCheck finds out whether an action on a batch needs the bank's statement, because of a restore.
type restoreCheck struct {
	foundAtRail, liftsHold bool
	unverified             message.Message
}

// addAny takes every payment of the batch, and addSelected those that the action concerns.
func (c *restoreCheck) addAny(e *payment.Entry) { c.foundAtRail = c.foundAtRail || e.FoundAtRail() }

func (c *restoreCheck) addSelected(e *payment.Entry, decision *payment.Decision) {
	c.liftsHold = c.liftsHold || decision.LiftsRestore(e)
	switch {
	case decision.CancelsUnverified(e):
		c.unverified = message.New(mayBePaid)
	case decision.ReleasesUnverifiedToBank(e):
		c.unverified = message.New(mayBeAtBank)
	case decision.ConfirmsUnverifiedRefusal(e):
		c.unverified = message.New(mayHaveBeenRetried)
	}
}

// warning says why the statement must be checked first, or is zero.
func (c *restoreCheck) warning(b *payment.Batch) message.Message {
	if b.AfterRestore && c.liftsHold && !c.foundAtRail {
		return message.New(mayBePaidUnderOtherIDs)
	}
	return c.unverified
}

// setAsideWarning is for a batch that could not be staged. The lost journal may have staged and
// paid the batch, and cancelling it leaves no payments for a repeat to match.
func setAsideWarning(b *payment.Batch, decision *payment.Decision) message.Message {
	if b.AfterRestore && decision.Action == payment.Cancel {
		return message.New(mayBePaid)
	}
	return message.Message{}
}

func askToCheckStatement(warning message.Message) error {
	return payment.StateErrorf("%s, then ask again with statementChecked (--statement-checked)", warning)
}
